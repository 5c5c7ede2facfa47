# RUN: %python %s
"""Each block of a cluster fetches a share of a tile, or else all of it."""

import numpy as np
from by_value import assert_equal, get_devices, make_random
from inline_kernel import compile_kernel, write_kernel

a = (make_random((64, 200), np.int8) // 32).astype(np.float16)
b = (make_random((200, 32), np.int8) // 32).astype(np.float16)

for blocks, first in (2, 0), (3, 0), (4, 0), (4, -1):
    # A start of -1 is not aligned, so every block falls back.
    kernel = write_kernel(
        "%a: !array {tile.align = 16}, %b: !array {tile.align = 16}, "
        "%c: memref<?x64x32xf32>, %first: index",
        """
        %zero = arith.constant dense<0.0> : !sum
        %total = scf.for %k = %first to %c200 step %c32 iter_args(%sum = %zero) -> !sum {
          %left = tile.alloc : !left
          %right = tile.alloc : !right
          %l = tile.async_copy %a[%c0, %k], %left {via = "tma"} : !array -> !left
          %r = tile.async_copy %b[%k, %c0], %right {via = "tma"} : !array -> !right
          tile.async_wait %l, %r
          %more = tile.dot %left, %right, %sum : !left, !right -> !sum
          scf.yield %more : !sum
        } {tile.stages = 3}
        %block = gpu.block_id x
        tile.store %total, %c[%block, %c0, %c0] : !sum -> memref<?x64x32xf32>
        """,
        f"known_cluster_size = array<i32: {blocks}, 1, 1>",
        array="memref<?x?xf16>",
        left="!tile.shared<64x32xf16>",
        right="!tile.shared<32x32xf16>",
        sum="tensor<64x32xf32>",
    )
    assert compile_kernel(kernel).stdout.count("multicast") == (0 if blocks == 3 else 2)
    expected = np.stack([a.astype(np.float32) @ b] * blocks)
    for device in get_devices(["sm_90a"]):
        *_, c = device.run(kernel, a, b, np.zeros_like(expected), first, grid=(blocks,))
        assert_equal(c, expected)
