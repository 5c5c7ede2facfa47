# RUN: %python %s %t.mlir
"""The report's wavefronts are those that the simulator counts."""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from by_value import get_example
from case_check import check_kernel
from inline_kernel import write_kernel
from layout_text import blocked, mma, operand
from layout_tool import ask
from report_check import EXAMPLE_SHAPES, count_wavefronts

MMA = mma([2, 2])
THREADS = [
    MMA,
    operand(0, MMA, 2),
    operand(1, MMA, 2),
    blocked([1, 8], [8, 4], [4, 1], [1, 0]),
    blocked([1, 2], [16, 2], [4, 1], [0, 1]),
    blocked([4, 1], [4, 8], [4, 1], [0, 1]),
]
BUFFERS = [
    "(64,64):(64,1)",
    "(64,64):(1,64)",
    "(64,64):(72,1)",
    "Sw<2,3,3> o (8,32):(32,1)",
    "Sw<3,3,3> o (64,8):(1,64)",
]
KERNEL = """
!array = memref<64x64x{type}>
!buffer = !tile.shared<64x64x{type}, #tile.cute<"{buffer}">>
!first = tensor<64x64x{type}, {first}>
!second = tensor<64x64x{type}, {second}>
gpu.module @kernels {{
  gpu.func @shuttle(%a: !array {{tile.align = 16}}) kernel
      attributes {{tile.num_warps = 4}} {{
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !buffer
    %copied = tile.async_copy %a[%c0, %c0], %buffer {options} : !array -> !buffer
    tile.async_wait %copied
    %first = tile.local_load %buffer {{tile.keep}} : !buffer -> !first
    %second = tile.convert_layout %first {{tile.keep}} : !first -> !second
    tile.local_store %second, %buffer {{tile.keep}} : !second -> !buffer
    %again = tile.local_load %buffer {{tile.keep}} : !buffer -> !first
    tile.store %again, %a[%c0, %c0] : !first -> !array
    gpu.return
  }}
}}
"""


def check(kernel: Path, target: str, shapes: Sequence[str]) -> set[str]:
    counts = count_wavefronts(kernel, target, shapes)
    for count in counts:
        assert count.reported == count.simulated, (count, target, kernel.read_text())
    return {count.family for count in counts}


families = set()
for name, shapes in EXAMPLE_SHAPES.items():
    families |= check(get_example(name), "sm_90a", shapes)

check(Path(__file__).with_name("combining.mlir"), "sm_80", ["16x64", "16x64", "8x96"])

generator = random.Random(0)
kernel = Path(sys.argv[1])
for buffer in 2 * BUFFERS:
    first, second = generator.sample(THREADS, 2)
    element = generator.choice(["i8", "f16", "f16", "f32"])
    # A column-major buffer takes a plain copy.
    options = '{cache = "ca"}' if buffer.endswith(",1)") else ""
    fields = {"first": first, "second": second, "options": options}
    kernel.write_text(KERNEL.format(type=element, buffer=buffer, **fields))
    families |= check(kernel, generator.choice(["sm_80", "sm_90a"]), ["64x64"])
for buffer, element in zip(BUFFERS, ["i4", "i2", "i4", "i2", "i4"], strict=True):
    first, second = generator.sample(THREADS, 2)
    fields = {"first": first, "second": second, "options": ""}
    kernel.write_text(KERNEL.format(type=element, buffer=buffer, **fields))
    families |= check(kernel, "sm_80", ["64x64"])
assert len(families) == 7, families

# tile-layout counts the same where lanes lie past an odd extent.
ROWS = blocked([1, 8], [16, 2], [1, 1], [1, 0])
UNSWIZZLED = (
    "#tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>"
)
kernel = write_kernel(
    "%a: !array",
    """%buffer = tile.alloc : !buffer
    %ones = arith.constant dense<1.0> : !rows
    tile.local_store %ones, %buffer : !rows -> !buffer
    %rows = tile.local_load %buffer {tile.keep} : !buffer -> !rows
    tile.store %rows, %a[%c0, %c0] : !rows -> !array""",
    "tile.num_warps = 1",
    array="memref<16x24xf16>",
    buffer=f"!tile.shared<16x24xf16, {UNSWIZZLED}>",
    rows=f"tensor<16x24xf16, {ROWS}>",
)
(run,) = check_kernel(kernel, [], [np.ones((16, 24), "f2")], ["sm_80"])
answer = ask("wavefronts", ROWS, UNSWIZZLED, "--shape=16x24")
assert answer["total_wavefronts"] == run.count("ld.shared", key="wavefronts"), answer
