# RUN: %python %s
"""Program order holds between TMA and threads. The simulator checks the fences."""

import numpy as np
from by_value import Array, assert_equal, get_devices, make_random
from inline_kernel import write_kernel

TYPES = {
    "array": "memref<64x32xi32>",
    "buffer": "!tile.shared<32x32xi32>",
    "piece": "tensor<32x32xi32>",
}
src = make_random((64, 32), np.int32)
top, bottom = src[:32], src[32:]


def check(body: str, trips: int, *expected: Array, attributes: str = "") -> None:
    for warps in 4, 8:
        kernel = write_kernel(
            "%src: !array, %dst: !array, %n: index",
            "%buffer = tile.alloc : !buffer" + body,
            f"tile.num_warps = {warps}{attributes}",
            **TYPES,
        )
        for device in get_devices(["sm_90a"]):
            _, dst = device.run(kernel, src, np.zeros_like(src), trips)
            assert_equal(dst, np.concatenate(expected))


# Threads fill a buffer, a loop with its own barriers may not run, TMA stores.
for trips in 0, 1:
    check(
        """
        %top = tile.load %src[%c0, %c0] : !array -> !piece
        tile.local_store %top, %buffer : !piece -> !buffer
        scf.for %i = %c0 to %n step %c1 {
          %early = tile.async_store %buffer, %dst[%c32, %c0] {via = "tma"} : !buffer -> !array
          tile.async_wait %early
        }
        %out = tile.async_store %buffer, %dst[%c0, %c0] {via = "tma"} : !buffer -> !array
        """,
        trips,
        top,
        top * np.int32(trips),
    )

# Threads read a buffer or a stage, and TMA refills it, from a producer warp too.
for stages, attributes in (1, ""), (2, ""), (2, ", tile.specialize_warps = true"):
    check(
        f"""
        scf.for %i = %c0 to %n step %c8 {{
          %stage = tile.alloc : !tile.shared<8x32xi32>
          %in = tile.async_copy %src[%i, %c0], %stage {{via = "tma"}}
              : !array -> !tile.shared<8x32xi32>
          tile.async_wait %in
          %tile = tile.local_load %stage : !tile.shared<8x32xi32> -> tensor<8x32xi32>
          tile.store %tile, %dst[%i, %c0] : tensor<8x32xi32> -> !array
        }} {{tile.stages = {stages}}}
        """,
        64,
        src,
        attributes=attributes,
    )

STORE = """
    %top = tile.load %src[%c0, %c0] : !array -> !piece
    tile.local_store %top, %buffer : !piece -> !buffer
    %out = tile.async_store %buffer, %dst[%c0, %c0] {via = "tma"} : !buffer -> !array
    tile.async_wait %out
"""

# After its wait, a store is seen by a load, also by one in a later loop.
check(
    STORE
    + """
    scf.for %i = %c0 to %n step %c1 {
      %again = tile.load %dst[%c0, %c0] : !array -> !piece
      tile.store %again, %dst[%c32, %c0] : !piece -> !array
    }
    """,
    1,
    top,
    top,
)

# A later store wins, whichever way it goes.
check(
    STORE
    + """
    %bottom = tile.load %src[%c32, %c0] : !array -> !piece
    tile.store %bottom, %dst[%n, %c0] : !piece -> !array
    """,
    16,
    top[:16],
    bottom,
    top[:16] * 0,
)
check(
    """
    scf.for %i = %c0 to %n step %c1 {
      %from = arith.muli %i, %c32 : index
      %to = arith.muli %i, %c16 : index
      %tile = tile.load %src[%from, %c0] : !array -> !piece
      tile.local_store %tile, %buffer : !piece -> !buffer
      %out = tile.async_store %buffer, %dst[%to, %c0] {via = "tma"} : !buffer -> !array
      tile.async_wait %out
    }
    """,
    2,
    top[:16],
    bottom,
    top[:16] * 0,
)
