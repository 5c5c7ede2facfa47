# RUN: %python %s
"""A pipelined loop fills what lies outside the array, in every stage."""

import numpy as np
from by_value import get_window
from case_check import check_kernel, make_numbers, make_small, to_array
from inline_kernel import write_kernel


def get_filled(array, start, shape, fill):
    is_inside = get_window(np.ones(array.shape, bool), start, shape)
    return np.where(is_inside, get_window(array, start, shape), fill)


# Of 64 elements, 50 are in bounds and the other 14 are 1.0.
kernel = write_kernel(
    "%src: memref<5x50xf32>, %dst: memref<5x64xf32>",
    """%one = arith.constant 1.0 : f32
    scf.for %i = %c0 to %c5 step %c1 {
      %row = tile.load %src[%i, %c0] fill %one : memref<5x50xf32> -> tensor<64xf32>
      tile.store %row, %dst[%i, %c0] : tensor<64xf32> -> memref<5x64xf32>
    } {tile.stages = 3}""",
)
src = make_numbers((5, 50), "f32").astype("f4")
for run in check_kernel(kernel, [src], [np.hstack([src, np.ones((5, 14), "f4")])]):
    assert run.count("cp.async") and "not pipelined" not in run.remarks, run

# Each trip has a fill of its own. The windows cross all four edges, and the last
# lies wholly outside.
for element, via in [("i4", "cp_async"), ("f16", "tma"), ("i64", "tma")]:
    kernel = write_kernel(
        "%src: !source, %fills: !fills, %dst: !target",
        f"""scf.for %i = %c0 to %c24 step %c4 {{
          %row = arith.subi %i, %c2 : index
          %fill = memref.load %fills[%i] : !fills
          %buffer = tile.alloc : !buffer
          %in = tile.async_copy %src[%row, %c-32], %buffer fill %fill {{via = "{via}"}}
              : !source -> !buffer
          tile.async_wait %in
          %tile = tile.local_load %buffer : !buffer -> !piece
          tile.store %tile, %dst[%i, %c0] : !piece -> !target
        }} {{tile.stages = 3}}""",
        source=f"memref<15x64x{element}>",
        fills=f"memref<24x{element}>",
        target=f"memref<24x128x{element}>",
        buffer=f"!tile.shared<4x128x{element}>",
        piece=f"tensor<4x128x{element}>",
    )
    src, fills = make_numbers((15, 64), element), make_numbers((24,), element)
    filled = get_filled(src, (-2, -32), (24, 128), fills[::4].repeat(4)[:, None])
    *inputs, output = (to_array(x, element) for x in (src, fills, filled))
    for run in check_kernel(kernel, inputs, [output], ["sm_90a"]):
        assert "not pipelined" not in run.remarks, run

# The hardware's zero is not -0, and the fill of an operand counts in its product.
for fill in -0.0, 2.0:
    kernel = write_kernel(
        "%a: !in, %b: !in, %seen: memref<64x192xi16>, %d: memref<64x64xf32>",
        f"""%fill = arith.constant {fill} : f16
        %zero = arith.constant dense<0.0> : !sum
        %total = scf.for %k = %c0 to %c192 step %c64 iter_args(%sum = %zero) -> !sum {{
          %left = tile.load %a[%c0, %k] fill %fill : !in -> !piece
          %buffer = tile.alloc : !buffer
          %in = tile.async_copy %b[%c0, %k], %buffer fill %fill {{via = "tma"}} : !in -> !buffer
          tile.async_wait %in
          %right = tile.local_load %buffer : !buffer -> !piece
          %both = arith.addf %left, %right : !piece
          %bits = arith.bitcast %both : !piece to tensor<64x64xi16>
          tile.store %bits, %seen[%c0, %k] : tensor<64x64xi16> -> memref<64x192xi16>
          %more = tile.dot %left, %right, %sum : !piece, !piece -> !sum
          scf.yield %more : !sum
        }}
        tile.store %total, %d[%c0, %c0] : !sum -> memref<64x64xf32>""",
        **{"in": "memref<64x136xf16>"},
        buffer="!tile.shared<64x64xf16>",
        piece="tensor<64x64xf16>",
        sum="tensor<64x64xf32>",
    )
    inputs = [make_small((64, 136)).astype("f2") for _ in range(2)]
    a, b = (get_filled(x, (0, 0), (64, 192), np.float16(fill)) for x in inputs)
    product = a.astype("f4") @ np.vstack(np.hsplit(b, 3))
    for run in check_kernel(kernel, inputs, [(a + b).view("u2"), product], ["sm_90a"]):
        assert run.count("cp.async.bulk") and run.count("wgmma"), run
