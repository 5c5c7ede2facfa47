# RUN: %python %s
"""A scan or a reduction across warps does not need room for its whole tile."""

import numpy as np
from by_value import make_random
from case_check import check_kernel
from inline_kernel import write_kernel
from layout_text import blocked


def check(op, shape, warps, layout=""):
    tile = f"tensor<{shape[0]}x{shape[1]}xi32{layout and ', ' + layout}>"
    kernel = write_kernel(
        "%src: !array, %dst: !array",
        f"""%t = tile.load %src[%c0, %c0] {{tile.keep}} : !array -> !tile
        %r = tile.{op} %t along 0 : !tile -> !result {{
        ^bb0(%x: i32, %y: i32):
          %sum = arith.addi %x, %y : i32
          tile.yield %sum : i32
        }}
        tile.store %r, %dst[%c0, %c0] : !result -> !array""",
        f"tile.num_warps = {warps}",
        array="memref<?x?xi32>",
        tile=tile,
        result=tile if op == "scan" else f"tensor<{shape[1]}xi32>",
    )
    src = make_random(shape, np.int32)
    sums = src.cumsum(0, dtype=np.int32)
    check_kernel(kernel, [src], [sums if op == "scan" else sums[-1:]], ["sm_86"])


check("scan", (256, 128), 8)
check("scan", (200, 128), 8, blocked([1, 4], [1, 32], [8, 1], [1, 0]))
check("reduce", (4, 8192), 4, blocked([1, 1], [1, 32], [4, 1], [1, 0]))
