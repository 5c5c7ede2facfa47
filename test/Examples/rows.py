# RUN: %python %s
"""The softmax and layer norm examples against NumPy."""

import numpy as np
from by_value import get_devices, get_example, make_random

# One unit in the last place of f16, and its least number.
TOLERANCE = {"rtol": 2**-10, "atol": 2**-24}

for device in get_devices():
    for rows, columns in [(1, 8), (3, 1000), (2, 4096)]:
        src, dst = (make_random((rows, columns), np.float16) for _ in range(2))
        x = src.astype(np.float64)

        powers = np.exp(x - x.max(1, keepdims=True))
        _, out = device.run(get_example("softmax"), src, dst, grid=(rows,))
        np.testing.assert_allclose(out, powers / powers.sum(1)[:, None], **TOLERANCE)

        weight, bias = make_random((2, 1, columns), np.float16)
        normal = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5)
        *_, out = device.run(
            get_example("layer_norm"), src, weight, bias, dst, grid=(rows,)
        )
        np.testing.assert_allclose(out, normal * weight + bias, 2**-10, 1e-5)
