"""Kernels that a test writes as text."""

import itertools
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from by_value import find_tool

_folder = tempfile.TemporaryDirectory()
_numbers = itertools.count()


def format_kernel(
    parameters: str, body: str, attributes: str = "", **types: str
) -> str:
    """Each keyword is a type alias. `%c7` and `%c-7` are constant indices."""
    constants = sorted(set(re.findall(r"%c(-?\d+)\b", body)))
    lines = [
        *(f"!{name} = {text}" for name, text in types.items()),
        "gpu.module @kernels {",
        f"gpu.func @kernel({parameters}) kernel attributes {{{attributes}}} {{",
        *(f"%c{number} = arith.constant {number} : index" for number in constants),
        body,
        "gpu.return } }\n",
    ]
    return "\n".join(lines)


def write_kernel(
    parameters: str, body: str, attributes: str = "", **types: str
) -> Path:
    """A file with what `format_kernel` gives. It lasts as long as the test."""
    path = Path(_folder.name, f"kernel{next(_numbers)}.mlir")
    path.write_text(format_kernel(parameters, body, attributes, **types))
    return path


def get_indices(start: Sequence[int]) -> str:
    """The constant indices of an access, for the body of `write_kernel`."""
    return ", ".join(f"%c{index}" for index in start)


def compile_kernel(kernel: Path, *options: str) -> subprocess.CompletedProcess[str]:
    """Compiles for sm_90a, by default to PTX."""
    command = [find_tool("tile-compile"), str(kernel), "--target", "sm_90a"]
    command += options or ["--emit", "ptx", "-o", "-"]
    return subprocess.run(command, capture_output=True, text=True)
