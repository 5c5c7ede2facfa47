"""Sets tile-compile's report beside the simulator's counts."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from by_value import find_tool

SHARED_FAMILY = re.compile(r"(ld|st|red)\.shared|(ld|st)matrix|cp\.async\.c[ag]")

# Arrays for one block of each example, in which every window lies whole. The
# report is of that path. A scalar is written "=VALUE".
EXAMPLE_SHAPES = {
    "attention": [*["1x128x128"] * 4, "=0.1", "=1"],
    "gemm": ["128x256", "256x256", "128x256"],
    "gemm_bias_relu": ["64x128", "128x64", "64", "64x64"],
    "gemm_cp_async": ["128x256", "128x256", "128x128"],
    "gemm_fp4": ["256x1024", "64x1024", "256x64"],
    "gemm_int4": ["128x1024", "64x1024", "8x64", "128x64"],
    "gemm_int4_decode": ["16x4096", "64x4096", "32x64", "16x64"],
    "gemm_mxfp4": ["64x1024", "128x1024", "32x128", "64x128"],
    "gemm_split_k": ["128x256", "128x256", "128x128"],
    "gemm_strided_store": ["128x256", "128x256", "8x2x8x128"],
    "gemm_tma": ["128x256", "128x256", "128x128"],
    "layer_norm": ["1x4096"] * 4,
    "ldmatrix": ["16x16", "16x16"],
    "slice_copy": ["256x128", "32x128", "256x32"],
    "slice_copy_32": ["256x128", "32x128", "256x32"],
    "slice_registers": ["256x128", "256x128"],
    "slice_registers_32": ["256x128", "256x128"],
    "softmax": ["1x4096", "1x4096"],
    "strided_store": ["4x4", "4x4"],
    "transpose": ["64x64", "64x64"],
    "wavefronts": ["64x256", "64x256", "64x64"],
}


@dataclass(frozen=True)
class Count:
    """The wavefronts of a whole run, for one family of instructions on one line."""

    line: int
    family: str
    simulated: int
    # The report's wavefronts for each instruction, times the instructions run.
    reported: Fraction | None


def _ask(*command: str) -> Any:
    return json.loads(subprocess.check_output(command))


def get_report(kernel: Path, target: str) -> Any:
    options = ["--target", target, "--report", "json", "--no-remarks"]
    return _ask(find_tool("tile-compile"), str(kernel), *options)


def get_run_command(
    kernel: Path, target: str, shapes: Sequence[str], folder: Path
) -> list[str]:
    """Lowers `kernel` first, or tile-run would add promises that the report lacks."""
    lowered = folder / f"{kernel.stem}.lowered.mlir"
    options = [f"--tile-lower-to-nvvm=target={target}", "--mlir-print-debuginfo"]
    command = [find_tool("tile-opt"), str(kernel), *options, "-o", str(lowered)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    arguments = [f"--arg{s}" if s[0] == "=" else f"--arg=random:{s}" for s in shapes]
    return [find_tool("tile-run"), str(lowered), "--target", target, *arguments]


def count_wavefronts(kernel: Path, target: str, shapes: Sequence[str]) -> list[Count]:
    planned: Counter[tuple[int, str]] = Counter()
    wavefronts: Counter[tuple[int, str]] = Counter()
    for step in get_report(kernel, target)["steps"]:
        if family := SHARED_FAMILY.match(step["instruction"]):
            planned[step["line"], family[0]] += step["count"]
            wavefronts[step["line"], family[0]] += step["wavefronts"]

    run: Counter[tuple[int, str]] = Counter()
    simulated: Counter[tuple[int, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        command = get_run_command(kernel, target, shapes, Path(folder))
        statistics = _ask(*command, "--device=sim", "--stats=json")
    for line in statistics["lines"]:
        for row in line["counts"]:
            if SHARED_FAMILY.fullmatch(row["family"]):
                run[line["line"], row["family"]] += row["instructions"]
                simulated[line["line"], row["family"]] += row["wavefronts"]

    assert planned.keys() <= run.keys(), f"never run: {planned.keys() - run.keys()}"
    return [
        Count(
            *key,
            simulated[key],
            Fraction(wavefronts[key] * run[key], planned[key])
            if planned[key]
            else None,
        )
        for key in sorted(run)
    ]
