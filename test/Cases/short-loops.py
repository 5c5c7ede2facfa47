# RUN: %python %s
"""Each trip of a pipelined loop runs exactly once, however few there are.

An outer loop tries one set of bounds after another, so rings start anew too.
"""

import numpy as np
from by_value import make_random
from case_check import CP_ASYNC, check_kernel, make_small
from inline_kernel import write_kernel

SHORT = [(0, 0, 1), (0, 1, 1), (0, 2, 1), (3, 4, 2), (5, 2, 1), (3, 12, 2)]
SIGNED = [
    *SHORT,
    (-7, 13, 3),
    # The counter would overflow two trips after the last, and so would the loop's
    # length as a signed number.
    (2147483640, 2147483645, 3),
    (-2000000001, 1000000007, 1000000003),
    # The counter would overflow right after the last trip.
    (0, 2147483647, 1073741827),
    (-2147483648, 2147483647, 2147483647),
]
UNSIGNED = [*SHORT, (100, 200, 27), (10, 250, 50), (0, 255, 255), (3, 255, 131)]


def write_loops(bounds, counter, start, trip, target, loop="", **keywords):
    """`trip` makes `%new` of `%old` and `%index`, the counter's low four bits."""
    return write_kernel(
        "%src: !array, %bounds: !bounds, %dst: !target",
        f"""%start = arith.constant dense<{start}> : !state
        %mask = arith.constant 15 : {counter}
        scf.for %case = %c0 to %c{len(bounds)} step %c1 {{
          %first = memref.load %bounds[%case, %c0] : !bounds
          %end = memref.load %bounds[%case, %c1] : !bounds
          %step = memref.load %bounds[%case, %c2] : !bounds
          %last = scf.for {loop} %i = %first to %end step %step
              iter_args(%old = %start) -> !state : {counter} {{
            %low = arith.andi %i, %mask : {counter}
            %index = arith.index_cast %low : {counter} to index
            {trip}
            scf.yield %new : !state
          }} {{tile.stages = 3}}
          tile.store %last, %dst[%case, %c0, %c0] : !state -> !target
        }}""",
        bounds=f"memref<{len(bounds)}x3x{counter}>",
        target=f"memref<{len(bounds)}x{target}>",
        **keywords,
    )


# Every trip triples the sum before it adds its row, so order and count both show.
ROW = """%buffer = tile.alloc : !buffer
  %token = tile.async_copy %src[%index, %c0], %buffer {{via = "{via}"}} : !array -> !buffer
  tile.async_wait %token
  %row = tile.local_load %buffer : !buffer -> !state
  %tripled = arith.muli %old, %start : !state
  %new = arith.addi %tripled, %row : !state"""
src = make_random((16, 128), np.int32)


def sum_rows(first, end, step):
    total = np.full((1, 128), 3, np.int32)
    for counter in range(first, end, step):
        total = 3 * total + src[counter & 15]
    return total


for bounds, dtype, via, target in [
    (SIGNED, np.int32, "cp_async", "sm_80"),
    (SIGNED, np.int32, "tma", "sm_90a"),
    (UNSIGNED, np.uint8, "cp_async", "sm_90a"),
]:
    kernel = write_loops(
        bounds,
        "i32" if bounds is SIGNED else "i8",
        3,
        ROW.format(via=via),
        "1x128xi32",
        "" if bounds is SIGNED else "unsigned",
        array="memref<16x128xi32>",
        buffer="!tile.shared<1x128xi32>",
        state="tensor<1x128xi32>",
    )
    expected = np.stack([sum_rows(*each) for each in bounds])
    for run in check_kernel(
        kernel, [src, np.array(bounds, dtype)], [expected], [target]
    ):
        assert "not pipelined" not in run.remarks, run

# A dot by mma.sync ends a trip late, and one by wgmma gives its stage back so.
DOT = """%tile = tile.load %src[%index, %c0, %c0] : !array -> !operand
  %new = tile.dot %tile, %tile, %old : !operand, !operand -> !state"""
tiles = make_small((16, 64, 64)).astype("f4")
squares = tiles @ tiles
expected = np.stack([1 + squares[np.arange(*each) & 15].sum(0) for each in SHORT])
for attributes, target in [
    ("", "sm_80"),
    ("", "sm_90a"),
    ("tile.specialize_warps = false", "sm_90a"),
]:
    kernel = write_loops(
        SHORT,
        "i64",
        1.0,
        DOT,
        "64x64xf32",
        attributes=attributes,
        array="memref<16x64x64xf16>",
        operand="tensor<64x64xf16>",
        state="tensor<64x64xf32>",
    )
    inputs = [tiles.astype("f2"), np.array(SHORT)]
    for run in check_kernel(kernel, inputs, [expected], [target]):
        assert "not pipelined" not in run.remarks, run

# The same bounds as constants, in one loop after another.
kernel = write_kernel(
    "%src: !array, %dst: !array",
    "%start = arith.constant dense<3> : !state"
    + "".join(
        f"""
        %last{case} = scf.for %index = %c{first} to %c{end} step %c{step}
            iter_args(%old = %start) -> !state {{
          {ROW.format(via="cp_async")}
          scf.yield %new : !state
        }} {{tile.stages = 3}}
        tile.store %last{case}, %dst[%c{case}, %c0] : !state -> !array"""
        for case, (first, end, step) in enumerate(SHORT)
    ),
    array="memref<?x128xi32>",
    buffer="!tile.shared<1x128xi32>",
    state="tensor<1x128xi32>",
)
expected = np.vstack([sum_rows(*each) for each in SHORT])
for run in check_kernel(kernel, [src], [expected], ["sm_80"]):
    trips = sum(len(range(*each)) for each in SHORT)
    assert run.count(*CP_ASYNC, key="global_bytes_read") == 512 * trips, run

# Plain loops whose counters would overflow, with bounds that are constants or not.
for loop, counter, bounds in [
    ("", "i8", (-128, 127, 100)),
    ("unsigned", "i16", (5, 65535, 30000)),
    ("", "i64", (2**63 - 9, 2**63 - 1, 5)),
    ("", "index", (2**63 - 9, 2**63 - 1, 5)),
    ("", "index", (1, 5, 2**63 - 1)),
    ("unsigned", "index", (1, 5, 2**63 - 1)),
]:
    first, end, step = bounds
    widen = "arith.index_castui" if loop else "arith.index_cast"
    wide = f"{widen} %i : {counter} to index"
    if counter == "index":
        wide = "arith.addi %i, %c0 : index"
    for upper in "%end", "%given":
        kernel = write_kernel(
            f"%given: {counter}, %dst: memref<2xi64>",
            f"""%first = arith.constant {first} : {counter}
            %end = arith.constant {end} : {counter}
            %step = arith.constant {step} : {counter}
            %r:2 = scf.for {loop} %i = %first to {upper} step %step
                iter_args(%trips = %c0, %last = %c0) -> (index, index) : {counter} {{
              %more = arith.addi %trips, %c1 : index
              %wide = {wide}
              scf.yield %more, %wide : index, index
            }}
            %trips = arith.index_cast %r#0 : index to i64
            %last = arith.index_cast %r#1 : index to i64
            memref.store %trips, %dst[%c0] : memref<2xi64>
            memref.store %last, %dst[%c1] : memref<2xi64>""",
        )
        trips = range(*bounds)
        expected = np.array([len(trips), trips[-1]])
        check_kernel(kernel, [end], [expected], ["sm_80"])

# A pipelined loop over `index`, with all bounds given.
kernel = write_kernel(
    "%src: !array, %first: index, %end: index, %step: index, %dst: !array",
    f"""%start = arith.constant dense<3> : !state
    %last = scf.for %i = %first to %end step %step iter_args(%old = %start) -> !state {{
      %index = arith.andi %i, %c15 : index
      {ROW.format(via="cp_async")}
      scf.yield %new : !state
    }} {{tile.stages = 3}}
    tile.store %last, %dst[%c0, %c0] : !state -> !array""",
    array="memref<?x128xi32>",
    buffer="!tile.shared<1x128xi32>",
    state="tensor<1x128xi32>",
)
for bounds in (1, 5, 2**63 - 1), (2**63 - 101, 2**63 - 1, 33), (-(2**63), 9, 2**62 + 1):
    check_kernel(kernel, [src, *bounds], [sum_rows(*bounds)], ["sm_80"])

# An index comes from a scalar loop that would never end for a trip past the last.
kernel = write_kernel(
    "%src: !array, %n: index, %dst: !array",
    """scf.for %i = %c0 to %n step %c1 {
      %left = arith.subi %n, %i : index
      %index = scf.for unsigned %j = %c0 to %left step %c1 iter_args(%old = %c0) -> index {
        %new = arith.addi %old, %j : index
        scf.yield %new : index
      }
      %row = tile.load %src[%index, %c0] : !array -> tensor<128xi32>
      tile.store %row, %dst[%i, %c0] : tensor<128xi32> -> !array
    } {tile.stages = 4}""",
    array="memref<?x128xi32>",
)
for run in check_kernel(kernel, [src, 5], [src[[10, 6, 3, 1, 0]]], ["sm_80"]):
    assert run.count(*CP_ASYNC), run
