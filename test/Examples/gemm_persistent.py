# RUN: %python %s
"""The persistent GEMM against NumPy, on integers so that it is exact."""

import numpy as np
from by_value import assert_equal, get_devices, get_example, make_random, to_bf16

# No trip along K; clusters with no job; jobs that end at every place in the ring;
# and a second band of rows, which is short.
for m, n, k, blocks in [
    (9, 8, 0, 2),
    (129, 72, 328, 6),
    (300, 264, 136, 2),
    (2100, 8, 8, 4),
]:
    a, b = (make_random((rows, k), np.int8) >> 4 for rows in (m, n))
    arrays = to_bf16(a), to_bf16(b), make_random((m, n), np.uint16)
    for device in get_devices(["sm_90a"]):
        *_, out = device.run(get_example("gemm_persistent"), *arrays, grid=(blocks,))
        assert_equal(out, to_bf16(a.astype(np.int64) @ b.T))
