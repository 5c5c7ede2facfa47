# RUN: %python %s
"""The TMA copy, on whole, ragged and empty tiles."""

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    make_random,
    round_up,
)

for device in get_devices(targets=["sm_90a"]):
    for rows, columns in [(128, 256), (100, 200), (65, 131), (1, 8)]:
        src = make_random((rows, columns), np.float16)
        pitch = round_up(columns, 8)
        _, dst = device.run(
            get_example("tma_copy"),
            src,
            np.zeros_like(src),
            grid=(count_blocks(rows, 64) + 1, count_blocks(columns, 128)),
            pitch={0: pitch, 1: pitch + 8},
        )
        assert_equal(dst, src)
