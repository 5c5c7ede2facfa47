# RUN: %python %s
"""The tutorial's kernels against NumPy, on arrays that their tiles do not divide."""

import numpy as np
from by_value import (
    assert_equal,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)

matrix = make_random((104, 200), np.float16)
# Sums of small integers are exact in any order.
a, b = (make_random((rows, 200), np.int8) >> 4 for rows in (100, 72))
product = to_bf16(a.astype(np.int64) @ b.T)

for name, inputs, grid, expected in [
    ("copy", [matrix], (2, 4), matrix),
    ("transpose", [matrix], (4, 2), matrix.T),
    ("gemm", [to_bf16(a), to_bf16(b)], (2, 2), product),
]:
    for device in get_devices():
        out = make_random(expected.shape, expected.dtype)
        *_, out = device.run(get_example(f"tutorial/{name}"), *inputs, out, grid=grid)
        assert_equal(out, expected)
