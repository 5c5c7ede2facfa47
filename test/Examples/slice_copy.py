# RUN: %python %s
"""A dot whose cp.async copies are cut along K, in 64 lanes and in 32."""

import numpy as np
from by_value import assert_equal, count_blocks, get_devices, get_example, make_random

for name in ("slice_copy", "slice_copy_32"):
    for m, n, k in ((256, 32, 128), (300, 27, 80)):
        a, b = make_random((m, k), np.int8), make_random((n, k), np.int8)
        expected = a.astype(np.int32) @ b.astype(np.int32).T
        for device in get_devices():
            grid = (count_blocks(m, 256),)
            *_, c = device.run(
                get_example(name), a, b, np.ones_like(expected), grid=grid
            )
            assert_equal(c, expected)
