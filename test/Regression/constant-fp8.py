# RUN: %python %s
"""Words of fp8 that ptxas can find to be constants."""

import numpy as np
from by_value import assert_equal, get_devices
from inline_kernel import compile_kernel, write_kernel

ONE_E4M3, ONE_E5M2 = 0x38, 0x3C

# The first trip widens the constant.
loop = write_kernel(
    "%in: !array, %out: !array, %n: index",
    """%three = arith.constant dense<3.0> : !tile
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %three) -> !tile {
      %less = tile.load %in[%c0] : !array -> !tile
      %new = arith.subf %old, %less : !tile
      scf.yield %new : !tile
    }
    tile.store %last, %out[%c0] : !tile -> !array""",
    array="memref<1024xf8E4M3FN>",
    tile="tensor<1024xf8E4M3FN>",
)

# Most of the instruction's terms are zeros.
dot = write_kernel(
    "%in: memref<16x16xf8E5M2>, %out: memref<16x16xf32>",
    """%a = tile.load %in[%c0, %c0] : memref<16x16xf8E5M2> -> !a
    %b = tile.load %in[%c0, %c0] : memref<16x16xf8E5M2> -> !b
    %zero = arith.constant dense<0.0> : !sum
    %sum = tile.dot %a, %b, %zero {via = "mma_sync"} : !a, !b -> !sum
    tile.store %sum, %out[%c0, %c0] : !sum -> memref<16x16xf32>""",
    a="tensor<16x4xf8E5M2>",
    b="tensor<4x16xf8E5M2>",
    sum="tensor<16x16xf32>",
)

for kernel in (loop, dot):
    assert "xor.b32 hidden0" in compile_kernel(kernel).stdout
for device in get_devices(["sm_90a"]):
    ones = np.full(1024, ONE_E4M3, np.uint8)
    assert_equal(device.run(loop, ones, np.zeros_like(ones), 2)[1], ones)
    ones, fours = np.full((16, 16), ONE_E5M2, np.uint8), np.full((16, 16), 4, "f4")
    assert_equal(device.run(dot, ones, np.zeros_like(fours))[1], fours)
