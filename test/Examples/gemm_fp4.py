# RUN: %python %s
# RUN: tile-opt %examples/gemm_fp4.mlir --tile-decompose-ops --tile-split-dot \
# RUN:   --tile-legalize-slices --tile-remove-conversions 2>/dev/null | FileCheck %s

# CHECK: sizePerThread = [1, 16], threadsPerWarp = [32, 2], warpsPerCTA = [8, 1]
# CHECK-COUNT-4: tile.async_copy {{.*}} -> !tile.shared<256x32xi8>
# CHECK-COUNT-4: tile.dot {{.*}} : tensor<256x64xf16>, tensor<64x64xf16>
"""The fp4 GEMMs against NumPy, on numbers whose sums are exact."""

import numpy as np
from by_value import assert_equal, get_devices, get_example, make_random
from number_tables import decode, encode, unpack

FP4 = "f4E2M1FN"

m, n, k = 250, 20, 3 * 256 + 32
a, b = (make_random((rows, k // 2), np.uint8) for rows in (m, n))
product = decode(unpack(a, FP4), FP4) @ decode(unpack(b, FP4), FP4).T
for device in get_devices():
    c = np.zeros((m, n), np.float32)
    *_, c = device.run(get_example("gemm_fp4"), a, b, c)
    assert_equal(c, product.astype(np.float32))

m, n, k = 50, 144, 640
x, w = make_random((m, k), np.int8) >> 5, make_random((n, k // 2), np.uint8)
scales = make_random((k // 32, n), np.uint8) % 6 + 124
weights = decode(unpack(w, FP4), FP4) * decode(scales, "f8E8M0FNU").T.repeat(32, 1)
for device in get_devices():
    arrays = encode(x, "bf16"), w, scales, np.zeros((m, n), np.uint16)
    *_, y = device.run(get_example("gemm_mxfp4"), *arrays, grid=(2,))
    assert_equal(y, encode(x @ weights.T, "bf16"))
