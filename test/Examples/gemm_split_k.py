# RUN: %python %s
"""The split-K GEMM against NumPy, on integers so that it is exact."""

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)

# Parts with no trip, and parts with unequal numbers of them.
for m, n, k, parts in [(9, 4, 72, 4), (130, 76, 584, 3)]:
    a, b = (make_random((rows, k), np.int8) >> 4 for rows in (m, n))
    c = make_random((m, n), np.int8).astype(np.float32)
    grid = count_blocks(m, 128), count_blocks(n, 128), parts
    for device in get_devices():
        *_, out = device.run(
            get_example("gemm_split_k"), to_bf16(a), to_bf16(b), c, grid=grid
        )
        assert_equal(out, c + (a.astype(np.int64) @ b.T).astype(np.float32))
