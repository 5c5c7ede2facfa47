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

# Some trips fall back or skip the one load that the blocks share, and a ring of
# two stages comes round often. The rows past the 72nd hold the fill.
left = (make_random((128, 640), np.int8) // 32).astype(np.float16)
right = np.vstack([b[:72], np.ones((568, 32), np.float16)])
for options, skipped in ("fill %one", None), ("if %is_taken fill %one", 1):
    kernel = write_kernel(
        "%a: !array {tile.align = 16}, %b: !array {tile.align = 16}, "
        "%c: memref<?x32xf32>",
        f"""
        %zero = arith.constant dense<0.0> : !sum
        %one = arith.constant 1.0 : f16
        %always = arith.constant {"true" if skipped is None else "false"}
        %block = gpu.block_id x
        %row = arith.muli %block, %c64 : index
        %total = scf.for %k = %c0 to %c640 step %c32 iter_args(%sum = %zero) -> !sum {{
          %place = arith.remui %k, %c96 : index
          %is_taken = arith.cmpi ne, %place, %c32 : index
          %left = tile.load %a[%row, %k] : !array -> tensor<64x32xf16>
          %right = tile.alloc : !right
          %r = tile.async_copy %b[%k, %c0], %right {options} {{via = "tma"}}
              : !array -> !right
          tile.async_wait %r
          %is_read = arith.ori %is_taken, %always : i1
          %more = scf.if %is_read -> !sum {{
            %new = tile.dot %left, %right, %sum : tensor<64x32xf16>, !right -> !sum
            scf.yield %new : !sum
          }} else {{
            scf.yield %sum : !sum
          }}
          scf.yield %more : !sum
        }} {{tile.stages = 2}}
        tile.store %total, %c[%row, %c0] : !sum -> memref<?x32xf32>
        """,
        "known_cluster_size = array<i32: 2, 1, 1>",
        array="memref<?x?xf16>",
        right="!tile.shared<32x32xf16>",
        sum="tensor<64x32xf32>",
    )
    assert ("multicast" in compile_kernel(kernel).stdout) == (skipped is None)
    is_read = np.arange(640) // 32 % 3 != skipped
    expected = (left.astype(np.float32) * is_read) @ right
    for device in get_devices(["sm_90a"]):
        *_, c = device.run(kernel, left, b[:72], np.zeros_like(expected), grid=(2,))
        assert_equal(c, expected)
