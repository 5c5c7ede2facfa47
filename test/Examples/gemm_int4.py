# RUN: %python %s
"""The int4 GEMMs against NumPy, on numbers whose sums are exact."""

import numpy as np
from by_value import assert_equal, count_blocks, get_devices, get_example, make_random
from number_tables import encode, pack, round_to

n, k = 72, 9 * 128
weights = make_random((n, k), np.int8) >> 4
scales = (make_random((k // 128, n), np.uint8) | 128) / 64
shuffled = weights.reshape(n, -1, 4, 8).swapaxes(2, 3).reshape(n, k)
scaled = round_to(weights * scales.T.repeat(128, 1), "bf16")

for name, m in [("gemm_int4", 50), ("gemm_int4_decode", 5)]:
    x = make_random((m, k), np.int8) >> 6
    arrays = (
        encode(x, "bf16"),
        pack(encode(shuffled, "i4"), "i4"),
        encode(scales, "bf16"),
    )
    for device in get_devices():
        y = np.zeros((m, n), np.uint16)
        grid = (count_blocks(n, 64),)
        *_, y = device.run(get_example(name), *arrays, y, grid=grid)
        assert_equal(y, encode(x @ scaled.T, "bf16"))
