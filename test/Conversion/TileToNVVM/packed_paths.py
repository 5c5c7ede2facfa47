# RUN: %python %s %t.mlir
"""An aligned packed tile takes the instructions and the bytes that its bytes would."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from by_value import find_tool
from report_check import get_report

kernel = Path(sys.argv[1])


def describe(element: str, per_byte: int) -> list[Any]:
    shape = f"64x{128 * per_byte}x{element}"
    kernel.write_text(f"""
#mma = #tile.nvidia_mma<{{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1],
                          instrShape = [16, 8]}}>
#operand = #tile.dot_op<{{opIdx = 0, parent = #mma, kWidth = {4 * per_byte}}}>
#rows = #tile.blocked<{{sizePerThread = [1, {16 * per_byte}], threadsPerWarp = [4, 8],
                        warpsPerCTA = [4, 1], order = [1, 0]}}>
!array = memref<{shape}>
!buffer = !tile.shared<{shape}>
!operand = tensor<{shape}, #operand>
!rows = tensor<{shape}, #rows>
gpu.module @kernels {{
  gpu.func @k(%in: !array {{tile.align = 16}}, %out: !array {{tile.align = 16}}) kernel {{
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !buffer
    %copied = tile.async_copy %in[%c0, %c0], %b {{via = "cp_async"}} : !array -> !buffer
    tile.async_wait %copied
    %a = tile.local_load %b {{tile.keep}} : !buffer -> !operand
    %r = tile.convert_layout %a {{tile.keep}} : !operand -> !rows
    tile.store %r, %out[%c0, %c0] : !rows -> !array
    gpu.return
  }}
}}
""")
    check = [find_tool("tile-run"), str(kernel), "--target=sm_90a", "--check"]
    subprocess.run([*check, "--arg=random", "--arg=zeros"], check=True)
    report = get_report(kernel, "sm_90a")
    keys = "instruction", "bytes", "count", "wavefronts"
    return [report["shared_bytes"]] + [
        [step.get(key) for key in keys] for step in report["steps"]
    ]


of_bytes = describe("i8", 1)
assert [step[0] for step in of_bytes[1:3]] == ["cp.async.cg", "ldmatrix.x4"], of_bytes
for element, per_byte in ("i4", 2), ("i2", 4), ("f4E2M1FN", 2), ("f8E4M3FN", 1):
    assert (plan := describe(element, per_byte)) == of_bytes, (plan, of_bytes)
