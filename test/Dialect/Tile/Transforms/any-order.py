# RUN: %python %s %S/Inputs/odd-functions.mlir %S/reserved-bytes.mlir
"""Each pass that tile-opt lists gives valid IR or a proper error.

The inputs are the given files, and what each start of the pipeline makes of
them. `tile-fuzz --shuffle-passes` tries longer orders, and checks values.
"""

import re
import subprocess
import sys
from pathlib import Path

SPLIT = "// -----\n"


def opt(options: list[str], text: str) -> subprocess.CompletedProcess[str]:
    quiet = ["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"]
    command = ["tile-opt", *quiet, *options]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, timeout=300
    )


def run(options: list[str], modules: list[str]) -> list[str]:
    """The distinct results for the modules that `options` do not refuse."""
    if not modules:
        return []
    result = opt(["--split-input-file", *options], SPLIT.join(modules))
    assert result.returncode in (0, 1), f"{options} crashed:\n{result.stderr[-3000:]}"
    for error in re.findall(r"^.*error: .*(?:\n(?!.*error: ).*)*", result.stderr, re.M):
        assert "; " in error and not re.search(
            r"^<unknown>|' op |to legalize", error
        ), f"{options} lacks a location, a cause or a remedy:\n{error}"
    return [text for text in dict.fromkeys(result.stdout.split(SPLIT)) if text.strip()]


def find_names(option: str) -> list[str]:
    result = opt([option, "--tile-lower-to-nvvm", "--dump-pass-pipeline"], "")
    pattern = r"^(?:  | {6}--)((?:convert-[a-z-]*)?tile[a-z-]*)(?![a-z-]* k.mlir)\b"
    return re.findall(pattern, result.stdout + result.stderr, re.M)


passes, pipeline = find_names("--help"), find_names("-")
assert {"convert-to-tile", "tile-lower-to-nvvm", *pipeline} <= set(passes)
assert "tile-insert-barriers" in pipeline

stage = [Path(name).read_text() for name in sys.argv[1:]]
stage = run(["--tile-set-target=target=sm_90a"], stage)
inputs = dict.fromkeys(stage)
for name in pipeline:
    stage = run([f"--{name}"], stage)
    inputs |= dict.fromkeys(stage)

for name in passes:
    # The second run parses and verifies what the first has printed.
    changed = [text for text in run([f"--{name}"], list(inputs)) if text not in inputs]
    run([f"--{name}"], changed)
