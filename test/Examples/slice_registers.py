# RUN: %python %s
"""The quarters of each row come out in reverse order, in 64 lanes and in 32."""

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    get_window,
    make_random,
)

for name in ("slice_registers", "slice_registers_32"):
    for rows, columns in ((256, 128), (300, 112)):
        src = make_random((rows, columns), np.int8)
        quarters = np.hsplit(get_window(src, (0, 0), (rows, 128)), 4)
        expected = np.hstack(quarters[::-1])[:, :columns]
        for device in get_devices():
            grid = (count_blocks(rows, 256),)
            _, dst = device.run(get_example(name), src, np.ones_like(src), grid=grid)
            assert_equal(dst, expected)
