# RUN: %python %s %S/Inputs/schedules.mlir
"""Converted linalg ops against NumPy."""

import sys

import numpy as np
from by_value import assert_equal, make_random
from layout_text import shaped
from upstream_kernels import (
    format_element,
    format_map,
    run,
)


def make(shape, dtype):
    """Small integers, whose sums are exact in any order."""
    return (make_random(shape, np.int8) >> 5).astype(dtype)


def run_on_tensors(body, *arrays):
    """Argument N is the tensor %tN of type !tN, and %result replaces the last."""
    head = ""
    for i, array in enumerate(arrays):
        head += f"""
          !t{i} = {shaped("tensor", array.shape, format_element(array.dtype))}
          %t{i} = bufferization.to_tensor %arg{i} restrict : !arg{i} to !t{i}\n"""
    tail = f"""
      bufferization.materialize_in_destination %result in writable %arg{i}
        : (!t{i}, !arg{i}) -> ()"""
    return run(head + body + tail, *arrays)[-1]


def check_product(op, formula, shapes, narrow=np.float16, wide=np.float32):
    arrays = list(map(make, shapes, [narrow, narrow, wide]))
    body = f"%result = {op} ins(%t0, %t1 : !t0, !t1) outs(%t2 : !t2) -> !t2"
    a, b, c = (array.astype(wide) for array in arrays)
    assert_equal(run_on_tensors(body, *arrays), c + np.einsum(formula, a, b))


def with_maps(op, loops, *words):
    return f"{op} indexing_maps = [{', '.join(format_map(loops, w) for w in words)}]"


PLAIN = [(48, 40), (40, 24), (48, 24)]
check_product("linalg.matmul", "mk,kn->mn", PLAIN)
check_product("linalg.matmul", "mk,kn->mn", PLAIN, np.int8, np.int32)
unsigned = "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}"
check_product(unsigned, "mk,kn->mn", PLAIN, np.uint8, np.int32)
check_product(
    with_maps("linalg.matmul", "mnk", "km", "nk", "mn"),
    "km,nk->mn",
    [(32, 16), (24, 32), (16, 24)],
)
check_product(
    with_maps("linalg.matmul", "mnk", "k", "kn", "mn"),
    "k,kn->n",
    [(8,), (8, 24), (6, 24)],
)
check_product(
    "linalg.batch_matmul", "bmk,bkn->bmn", [(2, 16, 8), (2, 8, 8), (2, 16, 8)]
)
check_product(
    "linalg.batch_reduce_matmul", "bmk,bkn->mn", [(3, 16, 8), (3, 8, 8), (16, 8)]
)

# A loop over windows of arrays that are no tiles, and an epilogue.
a, b, bias = make((32, 72), "f2"), make((72, 16), "f2"), make((16,), "f4")
_, _, _, out = run(
    f"""
    !sum = tensor<32x16xf32>
    !turned = tensor<16x32xf32>
    %zero = arith.constant 0.0 : f32
    %a = bufferization.to_tensor %arg0 restrict : !arg0 to tensor<32x72xf16>
    %b = bufferization.to_tensor %arg1 restrict : !arg1 to tensor<72x16xf16>
    %depth = tensor.dim %a, %c1 : tensor<32x72xf16>
    %empty = tensor.empty() : !sum
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : !sum) -> !sum
    %product = scf.for %k = %c0 to %depth step %c24 iter_args(%sum = %zeros) -> !sum {{
      %p = tensor.extract_slice %a[0, %k] [32, 24] [1, 1]
        : tensor<32x72xf16> to tensor<32x24xf16>
      %q = tensor.extract_slice %b[%k, 0] [24, 16] [1, 1]
        : tensor<72x16xf16> to tensor<24x16xf16>
      %more = linalg.matmul ins(%p, %q : tensor<32x24xf16>, tensor<24x16xf16>)
        outs(%sum : !sum) -> !sum
      scf.yield %more : !sum
    }}
    %bias = tile.load %arg2[%c0] : !arg2 -> tensor<16xf32>
    %rows = linalg.broadcast ins(%bias : tensor<16xf32>) outs(%empty : !sum)
      dimensions = [0]
    %biased = linalg.add ins(%product, %rows : !sum, !sum) outs(%empty : !sum) -> !sum
    %sizes = linalg.map {{ math.absf }} ins(%biased : !sum) outs(%empty : !sum)
    %room = tensor.empty() : !turned
    %turned = linalg.transpose ins(%sizes : !sum) outs(%room : !turned)
      permutation = [1, 0]
    %result = linalg.generic {{
      indexing_maps = [{format_map("ij", "ij")}], iterator_types = ["parallel", "parallel"]
    }} outs(%turned : !turned) {{
    ^bb0(%x: f32):
      %i = linalg.index 0 : index
      %j = linalg.index 1 : index
      %is_below = arith.cmpi sgt, %i, %j : index
      %y = arith.select %is_below, %zero, %x : f32
      linalg.yield %y : f32
    }} -> !turned
    tile.store %result, %arg3[%c0, %c0] : !turned -> !arg3""",
    a,
    b,
    bias,
    np.zeros((16, 32), "f4"),
)
assert_equal(out, np.triu(abs(a.astype("f4") @ b + bias).T))

# A reduction of a reshaped window.
x, floor = make((12, 20), "i4"), make((3,), "i4")
body = """
  %part = tensor.extract_slice %t0[1, 2] [6, 8] [2, 1] : !t0 to tensor<6x8xi32>
  %cube = tensor.expand_shape %part [[0, 1], [2]] output_shape [2, 3, 8]
    : tensor<6x8xi32> into tensor<2x3x8xi32>
  %result = linalg.reduce { arith.addi } ins(%cube : tensor<2x3x8xi32>) outs(%t1 : !t1)
    dimensions = [0, 2]"""
expected = floor + x[1::2, 2:10].reshape(2, 3, 8).sum((0, 2), "i4")
assert_equal(run_on_tensors(body, x, floor), expected)

# On memrefs, an op loads and stores. Its result may be a scalar.
a, b, c = (make(shape, "f4") for shape in [(40,), (40,), (1,)])
body = """
  !scalar = memref<f32, strided<[]>>
  %sum = memref.subview %arg2[0] [1] [1] : !arg2 to !scalar
  linalg.dot ins(%arg0, %arg1 : !arg0, !arg1) outs(%sum : !scalar)"""
assert_equal(run(body, a, b, c)[2], c + a @ b)

# What upstream's own tiling and vectorisation make of one large product.
a, b, c = make((128, 96), "f2"), make((96, 64), "f2"), make((128, 64), "f4")
body = "linalg.matmul ins(%arg0, %arg1 : !arg0, !arg1) outs(%arg2 : !arg2)"
for entry in ["tiled", "vectorized"]:
    passes = [
        f"--transform-preload-library=transform-library-paths={sys.argv[1]}",
        f"--transform-interpreter=entry-point={entry}",
    ]
    *_, out = run(body, a, b, c, passes=passes)
    assert_equal(out, c + a.astype("f4") @ b)
