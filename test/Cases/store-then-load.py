# RUN: %python %s
"""A read sees the writes before it, however early the compiler would start it."""

import numpy as np
from by_value import make_random
from case_check import CP_ASYNC, check_arrays, make_small
from inline_kernel import write_kernel
from numpy.lib.stride_tricks import sliding_window_view

TYPES = {
    "array": "memref<?x128xi32>",
    "buffer": "!tile.shared<128xi32>",
    "row": "tensor<128xi32>",
}
OLD = make_random((8, 128), np.int32)


def check(body, expected, targets=("sm_80", "sm_90a")):
    """Runs `body` on `%io`, with `%n` as 4."""
    body = "%buffer = tile.alloc : !buffer\n" + body
    kernel = write_kernel("%n: index, %io: !array", body, **TYPES)
    return check_arrays(kernel, [4, OLD], [expected], targets)


# A TMA store, its wait, and each kind of read of the same window.
STORE = """%old = tile.load %io[%c7, %c0] : !array -> !row
  tile.local_store %old, %buffer : !row -> !buffer
  %out = tile.async_store %buffer, %io[%c1, %c0] {via = "tma"} : !buffer -> !array
  tile.async_wait %out
"""
COPY = """%other = tile.alloc : !buffer
  %in = tile.async_copy %io[%c1, %c0], %other {{via = "{}"}} : !array -> !buffer
  tile.async_wait %in
  %new = tile.local_load %other : !buffer -> !row"""
for read, columns in [
    ("%new = tile.load %io[%c1, %c0] : !array -> !row", slice(None)),
    (COPY.format("cp_async"), slice(None)),
    (COPY.format("tma"), slice(None)),
    (
        """%view = memref.subview %io[1, 0] [1, 128] [1, 1]
            : !array to memref<128xi32, strided<[1], offset: 128>>
        %last = memref.load %view[%c127] : memref<128xi32, strided<[1], offset: 128>>
        %new = tensor.splat %last : !row""",
        [127],
    ),
]:
    expected = OLD.copy()
    expected[1], expected[2] = OLD[7], OLD[7, columns]
    body = f"{STORE}{read}\ntile.store %new, %io[%c2, %c0] : !row -> !array"
    check(body, expected, ["sm_90a"])

# The wait stands in the first trip of a loop that asks for stages.
expected = OLD.copy()
expected[1] = OLD[7]
expected[4:] = expected[:4]
check(
    STORE.replace('{via = "tma"}', "").replace("tile.async_wait %out", "")
    + """scf.for %i = %c0 to %n step %c1 iter_args(%pending = %out) -> !tile.token {
      tile.async_wait %pending
      %row = tile.load %io[%i, %c0] : !array -> !row
      %low = arith.addi %i, %n : index
      tile.store %row, %io[%low, %c0] : !row -> !array
      %none = tile.no_token
      scf.yield %none : !tile.token
    } {tile.stages = 3}""",
    expected,
)

# Each trip stores behind the reads, but its last store is still in flight when the
# loop runs again, and reads that row in its second trip.
expected = OLD.copy()
for _ in range(2):
    expected[:2] *= 2
check(
    """%none = tile.no_token
    %last = scf.for %run = %c0 to %n step %c2 iter_args(%outer = %none) -> !tile.token {
      %left = scf.for %i = %c0 to %c2 step %c1 iter_args(%pending = %outer) -> !tile.token {
        tile.async_wait %pending
        %row = tile.load %io[%i, %c0] : !array -> !row
        %twice = arith.addi %row, %row : !row
        tile.local_store %twice, %buffer : !row -> !buffer
        %out = tile.async_store %buffer, %io[%i, %c0] : !buffer -> !array
        scf.yield %out : !tile.token
      } {tile.stages = 3}
      scf.yield %left : !tile.token
    }
    tile.async_wait %last""",
    expected,
)

# The rows of 32-bit arithmetic that wraps around repeat after four trips. If it
# cannot wrap, the loop keeps its stages.
INDEXED = """%first = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %thirty = arith.constant 30 : i32
  %large = arith.constant 1073741824 : i32
  %half = arith.index_cast %n : index to i32
  %end = arith.addi %half, %half : i32
  scf.for %i = %first to %end step %one iter_args(%carried = %first) -> i32 : i32 {{
    {}
    %index = arith.index_cast %number : i32 to index
    %row = tile.load %io[%index, %c0] : !array -> !row
    %twice = arith.addi %row, %row : !row
    tile.store %twice, %io[%index, %c0] : !row -> !array
    %next = arith.addi %carried, %large : i32
    scf.yield %next : i32
  }} {{tile.stages = 6}}"""
for high in (
    "arith.muli %i, %large",
    "arith.shli %i, %thirty",
    "arith.addi %carried, %first",
):
    index = f"%high = {high} : i32\n%number = arith.shrui %high, %thirty : i32"
    check(INDEXED.format(index), np.vstack([4 * OLD[:4], OLD[4:]]), ["sm_80"])
index = """%high = arith.shli %i, %one overflow<nsw> : i32
  %number = arith.shrsi %high, %one : i32"""
for run in check(INDEXED.format(index), 2 * OLD, ["sm_80"]):
    assert run.count(*CP_ASYNC), run

# Rows that overlap, by the argument's strides or by a view's.
flat = OLD.reshape(-1)[:256]
expected = flat * np.int32([2, 4, 4, 2]).repeat(64)
for parameter, view in [
    ("%rows: !rows", ""),
    (
        "%flat: memref<256xi32>",
        """%rows = memref.reinterpret_cast %flat to offset: [0], sizes: [3, 128],
            strides: [64, 1] : memref<256xi32> to !rows""",
    ),
]:
    kernel = write_kernel(
        parameter,
        view
        + """
        scf.for %i = %c0 to %c3 step %c1 {
          %row = tile.load %rows[%i, %c0] : !rows -> !row
          %twice = arith.addi %row, %row : !row
          tile.store %twice, %rows[%i, %c0] : !row -> !rows
        } {tile.stages = 3}""",
        rows="memref<3x128xi32, strided<[64, 1]>>",
        **TYPES,
    )
    if view:
        check_arrays(kernel, [flat], [expected], ["sm_80"])
        continue
    before, after = (sliding_window_view(x, 128)[::64] for x in (flat, expected))
    check_arrays(kernel, [before], [after], ["sm_80"])

# No producer warp may load an operand that an earlier tile's dot has stored.
kernel = write_kernel(
    "%a: !array, %io: !array",
    """%zero = arith.constant dense<0.0> : !piece
    scf.for %tile = %c0 to %c2 step %c1 {
      %total = scf.for %k = %c0 to %c128 step %c64 iter_args(%sum = %zero) -> !piece {
        %left = tile.load %a[%c0, %k] : !array -> !piece
        %right = tile.load %io[%k, %c0] : !array -> !piece
        %more = tile.dot %left, %right, %sum : !piece, !piece -> !piece
        scf.yield %more : !piece
      }
      tile.store %total, %io[%c64, %c0] : !piece -> !array
    }""",
    array="memref<?x?xf16>",
    piece="tensor<64x64xf16>",
)
a = np.hstack([np.eye(64)[::-1], 2 * np.eye(64)]).astype("f2")
io = make_small((128, 64)).astype("f2")
expected = io.copy()
for _ in range(2):
    expected[64:] = a @ expected
check_arrays(kernel, [a, io], [expected])
