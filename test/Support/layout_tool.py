"""Runs tile-layout, and reads the answers that other tools gave."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any


def run(*arguments: object, stdin: str | None = None) -> str:
    command = ["tile-layout", *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, (command, result.stderr)
    return result.stdout


def ask(*arguments: object, stdin: str | None = None) -> Any:
    return json.loads(run(*arguments, "--format", "json", stdin=stdin))


def spell(shape: list[int]) -> str:
    return "x".join(map(str, shape))


def get_reference(name: str) -> Path:
    return Path(os.environ["TILE_REFERENCE_DIR"]) / name


def read_cases(name: str) -> list[Any]:
    cases = [json.loads(line) for line in get_reference(name).read_text().splitlines()]
    assert cases
    return cases
