# RUN: %python %s
"""Staged stores keep their order, even where the windows of a loop overlap."""

import numpy as np
from by_value import assert_equal, get_devices, make_random
from inline_kernel import compile_kernel, write_kernel

M, N, K, TRIPS = 128, 128, 32, 3
STORE = "tile.store %sum, %c[%row, %c0] : !sum -> !out"
ZERO = "%old = arith.constant dense<0.0> : !sum"
OLD = "%old = tile.load %c[%row, %c0] : !out -> !sum"

a = (make_random((TRIPS * M, K), np.int8) // 32).astype(np.float16)
b = (make_random((K, N), np.int8) // 32).astype(np.float16)
products = (a.astype(np.float32) @ b).reshape(TRIPS, M, N)

for start, store, strides, warps, columns in [
    (ZERO, STORE, "?, 1", 8, N),
    # The second half of each tile falls back.
    (ZERO, STORE, "?, 1", 8, 99),
    (ZERO, STORE, "1, 256", 4, N),
    (OLD, STORE, "?, 1", 8, N),
    (ZERO, STORE.replace("store", "atomic_add"), "?, 1", 8, 99),
]:
    kernel = write_kernel(
        "%a: !array {tile.align = 16}, %b: !array {tile.align = 16}, "
        "%c: !out {tile.align = 16}",
        f"""
        scf.for %i = %c0 to %c{TRIPS} step %c1 {{
          %m = arith.muli %i, %c{M} : index
          %row = arith.muli %i, %c40 : index
          {start}
          %left = tile.load %a[%m, %c0] : !array -> !left
          %right = tile.load %b[%c0, %c0] : !array -> !right
          %sum = tile.dot %left, %right, %old : !left, !right -> !sum
          {store}
        }}
        """,
        f"tile.num_warps = {warps}",
        array="memref<?x?xf16>",
        out=f"memref<?x?xf32, strided<[{strides}]>>",
        left=f"tensor<{M}x{K}xf16>",
        right=f"tensor<{K}x{N}xf16>",
        sum=f"tensor<{M}x{N}xf32>",
    )
    ptx = compile_kernel(kernel).stdout
    assert "async.bulk.tensor.2d.global" in ptx and "wait_group.read" in ptx

    old = make_random((200, columns), np.int8).astype(np.float32)
    expected = old.copy()
    for trip, product in enumerate(products):
        window = expected[40 * trip :][:M]
        kept = 0 if (start, store) == (ZERO, STORE) else window
        window[...] = kept + product[: len(window), :columns]
    pitch = {2: N} if strides[0] == "?" else None
    for device in get_devices(["sm_90a"]):
        assert_equal(device.run(kernel, a, b, old, pitch=pitch)[2], expected)
