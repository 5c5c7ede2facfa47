# RUN: %python %s
"""Slices and split dots of many shapes compute what the interpreter does.

`random-slices.py COUNT FIRST_SEED` runs more of them.
"""

import json
import re
import subprocess
import sys
import tempfile

from slice_kernels import Kernel, make_any_slices, make_equal_slices, make_split_dot

PASSES = ["--tile-split-dot", "--tile-legalize-slices", "--tile-remove-conversions"]


def call(command: list[str], text: str) -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, f"{' '.join(command)}\n{text}\n{result.stderr}"
    return result.stdout


def check(kernel: Kernel, *options: str) -> str:
    command = ["tile-run", "-", "--device", "sim", "--target", "sm_80", "--check"]
    return call([*command, *kernel.arguments, *options], str(kernel))


def check_no_conversions(seeds: range) -> None:
    """The repair keeps sizePerThread, leaves no conversion, and is then done."""
    cases = [make_equal_slices(seed) for seed in seeds]
    command = ["tile-opt", "--split-input-file", *PASSES]
    repaired = call(command, "// -----\n".join(str(case[0]) for case in cases))
    assert call(command, repaired) == repaired
    for (kernel, size, _), text in zip(cases, repaired.split("// -----"), strict=True):
        sizes = set(re.findall(r"sizePerThread = (\[.*?\])", text))
        assert "convert_layout" not in text, f"{kernel}\n{text}"
        assert sizes == {str(size)} and "linear" not in text, f"{kernel}\n{text}"


def check_read_once(seed: int) -> None:
    kernel, _, size = make_equal_slices(seed)
    output = check(kernel, "--stats=json")
    counts = json.JSONDecoder().raw_decode(output, output.index("{"))[0]["total"]
    reads = [
        (c["bytes"], c["global_bytes_read"]) for c in counts if c["global_bytes_read"]
    ]
    assert reads == [(16, size)], f"{kernel}\n{reads}"


def check_any_order(kernel: Kernel) -> None:
    """The passes keep the values when they run twice or out of order."""
    passes = kernel.rng.choices([*PASSES, "--tile-retarget-warps"], k=6)
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as source:
        print(kernel, file=source, flush=True)
        command = ["tile-run", "-", "--device", "ref", "--against", source.name]
        call([*command, *kernel.arguments], call(["tile-opt", *passes], str(kernel)))


if __name__ == "__main__":
    count, first = map(int, sys.argv[1:]) if sys.argv[1:] else (8, 0)
    check_no_conversions(range(first, first + 25 * count))
    for seed in range(first, first + count):
        check_read_once(seed)
        for kernel in (make_any_slices(seed), make_split_dot(seed)):
            check(kernel)
            check_any_order(kernel)
