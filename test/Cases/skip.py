# RUN: %python %s
"""A copy whose predicate is false leaves its destination as it was."""

import numpy as np
from by_value import make_random
from case_check import check_arrays, check_kernel, make_small
from inline_kernel import write_kernel

TYPES = {
    "array": "memref<?x?xi16>",
    "buffer": "!tile.shared<8x64xi16>",
    "piece": "tensor<8x64xi16>",
}
WAYS = [("", "sm_80"), ('{via = "tma"}', "sm_90a")]

# Rows of 61 leave threads no cp.async, and an odd start leaves TMA its fallback.
for (via, target), columns, first in [
    (WAYS[0], 64, 0),
    (WAYS[0], 61, 0),
    (WAYS[1], 64, 0),
    (WAYS[1], 64, 3),
]:
    # Bit i of %taken says whether trip i copies in, and bit i + 1 whether out.
    kernel = write_kernel(
        "%src: !array, %first: index, %taken: index, %seen: !array, %dst: !array",
        f"""%seven = arith.constant 7 : i16
        %old = arith.constant dense<-1> : !piece
        %buffer = tile.alloc : !buffer
        tile.local_store %old, %buffer : !piece -> !buffer
        scf.for %i = %c0 to %c6 step %c1 {{
          %row = arith.muli %i, %c8 : index
          %bits = arith.shrui %taken, %i : index
          %low = arith.andi %bits, %c1 : index
          %high = arith.andi %bits, %c2 : index
          %goes_in = arith.cmpi ne, %low, %c0 : index
          %goes_out = arith.cmpi ne, %high, %c0 : index
          %in = tile.async_copy %src[%row, %first], %buffer fill %seven if %goes_in {via}
              : !array -> !buffer
          tile.async_wait %in
          %tile = tile.local_load %buffer : !buffer -> !piece
          tile.store %tile, %seen[%row, %c0] : !piece -> !array
          %out = tile.async_store %buffer, %dst[%row, %c0] if %goes_out {via} : !buffer -> !array
          tile.async_wait %out
        }} {{tile.stages = 3}}""",
        **TYPES,
    )
    taken = 0b1010010
    src, dst = make_random((44, columns), np.int16), make_random((48, 64), np.int16)
    filled = np.full((48, 67), 7, np.int16)
    filled[:44, :columns] = src
    held, seen, stored = np.full((8, 64), -1), np.zeros_like(dst), dst.copy()
    for trip in range(6):
        rows = slice(8 * trip, 8 * trip + 8)
        held = filled[rows, first : first + 64] if taken >> trip & 1 else held
        seen[rows] = held
        stored[rows] = held if taken >> trip & 2 else dst[rows]
    arguments = [src, first, taken, np.zeros_like(dst), dst]
    check_arrays(kernel, arguments, [seen, stored], [target])

# Of two copies into one stage of a ring, each trip skips one.
for attributes, target in [
    ("", "sm_80"),
    ("", "sm_90a"),
    ("tile.specialize_warps = false", "sm_90a"),
]:
    kernel = write_kernel(
        "%a: !in, %b: !in, %d: memref<64x64xf32>",
        """%zero = arith.constant dense<0.0> : !sum
        %total = scf.for %k = %c0 to %c320 step %c64 iter_args(%sum = %zero) -> !sum {
          %bit = arith.andi %k, %c64 : index
          %is_even = arith.cmpi eq, %bit, %c0 : index
          %is_odd = arith.cmpi ne, %bit, %c0 : index
          %buffer = tile.alloc : !buffer
          %even = tile.async_copy %a[%c0, %k], %buffer if %is_even : !in -> !buffer
          %odd = tile.async_copy %b[%c0, %k], %buffer if %is_odd : !in -> !buffer
          tile.async_wait %even, %odd
          %more = tile.dot %buffer, %buffer, %sum : !buffer, !buffer -> !sum
          scf.yield %more : !sum
        } {tile.stages = 3}
        tile.store %total, %d[%c0, %c0] : !sum -> memref<64x64xf32>""",
        attributes,
        **{"in": "memref<64x320xf16>"},
        buffer="!tile.shared<64x64xf16>",
        sum="tensor<64x64xf32>",
    )
    inputs = [make_small((64, 320)).astype("f2") for _ in range(2)]
    tiles = [np.hsplit(inputs[trip % 2], 5)[trip].astype("f4") for trip in range(5)]
    for run in check_kernel(kernel, inputs, [sum(x @ x for x in tiles)], [target]):
        assert "not pipelined" not in run.remarks, run
