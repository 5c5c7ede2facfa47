# RUN: %python %s
"""The TMA copy example against NumPy."""

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    get_window,
    make_random,
    round_up,
)

ROWS, COLUMNS = 64, 128
ALIGNED_ELEMENTS = 8

for src_shape, dst_shape in [
    ((128, 256), (128, 256)),
    ((100, 136), (100, 136)),
    # Rows that end within a 16-byte unit, whose rest must stay as it is.
    ((65, 131), (65, 131)),
    ((1, 1), (1, 1)),
    # What the source lacks arrives as zeros, and what it has too much is dropped.
    ((40, 200), (70, 150)),
    ((0, 8), (3, 8)),
]:
    src, dst = make_random(src_shape, np.float16), make_random(dst_shape, np.float16)
    grid = count_blocks(dst_shape[0], ROWS), count_blocks(dst_shape[1], COLUMNS)
    pitch = {
        index: round_up(array.shape[1], ALIGNED_ELEMENTS)
        for index, array in enumerate([src, dst])
    }
    for device in get_devices(["sm_90a"]):
        _, out = device.run(get_example("tma_copy"), src, dst, grid=grid, pitch=pitch)
        assert_equal(out, get_window(src, (0, 0), dst_shape))
