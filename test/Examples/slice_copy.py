# RUN: %python %s
"""The examples that split a dot and the copy that feeds it, against NumPy."""

import numpy as np
from by_value import assert_equal, count_blocks, get_devices, get_example, make_random

ROWS = 256

# Whole tiles; K ends within a piece and C's rows are odd; tiny; no K at all.
for m, n, k in [(512, 32, 128), (300, 27, 80), (1, 1, 16), (3, 8, 0)]:
    a, b = make_random((m, k), np.int8), make_random((n, k), np.int8)
    c = make_random((m, n), np.int32)
    grid = (count_blocks(m, ROWS),)
    for name in ["slice_copy", "slice_copy_32"]:
        for device in get_devices():
            *_, out = device.run(get_example(name), a, b, c, grid=grid)
            assert_equal(out, a.astype(np.int32) @ b.T)
