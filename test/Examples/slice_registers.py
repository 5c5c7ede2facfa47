# RUN: %python %s
"""The examples that slice a tile in registers, against NumPy."""

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    get_window,
    make_random,
)

ROWS, COLUMNS = 256, 128

for src_shape, dst_shape in [
    ((512, 128), (512, 128)),
    # The source ends within a slice, and the destination is larger than the tile.
    ((290, 80), (300, 144)),
    ((7, 128), (1, 48)),
    ((0, 128), (2, 128)),
]:
    src, dst = make_random(src_shape, np.int8), make_random(dst_shape, np.int8)
    quarters = np.hsplit(get_window(src, (0, 0), (len(dst), COLUMNS)), 4)
    expected = np.hstack([*reversed(quarters), dst[:, COLUMNS:]])[:, : dst_shape[1]]
    grid = (count_blocks(len(dst), ROWS),)
    for name in ["slice_registers", "slice_registers_32"]:
        for device in get_devices():
            _, out = device.run(get_example(name), src, dst, grid=grid)
            assert_equal(out, expected)
