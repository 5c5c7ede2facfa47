# RUN: %python %s
"""The transpose, on whole, ragged, unaligned and tiny matrices."""

import numpy as np
from by_value import assert_equal, count_blocks, get_devices, get_example, make_random

for rows, columns in [(128, 192), (100, 72), (67, 131), (1, 1)]:
    source = make_random((rows, columns), np.float32)
    for device in get_devices():
        _, result = device.run(
            get_example("transpose"),
            source,
            np.zeros((columns, rows), np.float32),
            grid=(count_blocks(columns, 64), count_blocks(rows, 64)),
        )
        assert_equal(result, source.T)
