# RUN: %python %s
"""The GEMM with excess wavefronts: its values, its report, and its cures."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    from_bf16,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)
from report_check import get_report

EXAMPLE = get_example("wavefronts")


def check_values(kernel: Path, m: int, n: int, k: int) -> None:
    # Sums of small integers are exact in any order.
    a = make_random((m, k), np.int8) >> 4
    b = make_random((n, k), np.int8) >> 4
    c = make_random((m, n), np.uint16)
    grid = count_blocks(m, 64), count_blocks(n, 64)
    for device in get_devices():
        *_, out = device.run(kernel, to_bf16(a), to_bf16(b), c, grid=grid)
        assert_equal(from_bf16(out), from_bf16(to_bf16(a.astype(np.int64) @ b.T)))


def check_cured(source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder) / "cured.mlir"
        kernel.write_text(source)
        for target in ["sm_80", "sm_90a"]:
            for step in get_report(kernel, target)["steps"]:
                assert step["wavefronts"] == step["ideal_wavefronts"], step
        check_values(kernel, 64, 64, 320)


def redefine(source: str, alias: str, layout: str) -> str:
    (line,) = (line for line in source.splitlines() if line.startswith(alias))
    return source.replace(line, f"{alias} = {layout}")


def get_first_cure() -> Any:
    steps = get_report(EXAMPLE, "sm_90a")["steps"]
    costly = [step for step in steps if step["diagnosis"]]
    assert [step["instruction"] for step in costly] == 8 * ["cp.async.ca"]
    for diagnosis in (step["diagnosis"] for step in costly):
        assert (diagnosis["wavefronts"], diagnosis["ideal_wavefronts"]) == (8, 4)
        assert diagnosis["side"] == "global"
        layouts, pitch, cache = diagnosis["cures"]
        assert layouts["changes"] == ["threads", "swizzle"]
        assert (pitch["pitch"], cache["changes"]) == (4160, ["cache"])
    return layouts


check_values(EXAMPLE, 77, 72, 424)

source, cure = EXAMPLE.read_text(), get_first_cure()
check_cured(
    redefine(redefine(source, "#threads", cure["threads"]), "#atom", cure["buffer"])
)
check_cured(
    source.replace(", #atom>", ">").replace('{cache = "ca", layout = #threads}', "")
)
