# RUN: %python %s
"""The GEMM with an epilogue against NumPy, on integers so that it is exact."""

import numpy as np
from by_value import assert_equal, count_blocks, get_devices, get_example, make_random

for m, n, k in [(64, 64, 64), (100, 80, 200), (7, 136, 8)]:
    a, b, bias = (make_random(shape, np.int8) >> 5 for shape in [(m, k), (k, n), (n,)])
    expected = np.maximum(a.astype(np.int32) @ b + bias, 0).astype(np.float16)
    inputs = a.astype(np.float16), b.astype(np.float16), bias.astype(np.float32)
    for device in get_devices():
        *_, out = device.run(
            get_example("gemm_bias_relu"),
            *inputs,
            make_random((m, n), np.float16),
            grid=(count_blocks(m, 64), count_blocks(n, 64)),
        )
        assert_equal(out, expected)
