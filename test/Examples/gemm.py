# RUN: %python %s
"""The GEMM examples against NumPy."""

import numpy as np
from by_value import (
    Array,
    Device,
    assert_equal,
    count_blocks,
    from_bf16,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)

RUNS = [
    *(("gemm", device) for device in get_devices()),
    *(("gemm_cp_async", device) for device in get_devices()),
    *(("gemm_tma", device) for device in get_devices(["sm_90a"])),
]


def multiply(name: str, device: Device, a: Array, b: Array) -> Array:
    c = make_random((len(a), len(b)), np.uint16)
    rows = count_blocks(len(a), 128)
    grid = (
        (2, count_blocks(len(b), 256), count_blocks(rows, 2))
        if name == "gemm"
        else (rows, count_blocks(len(b), 128), 1)
    )
    *_, out = device.run(get_example(name), to_bf16(a), to_bf16(b), c, grid=grid)
    return from_bf16(out)


# Sums of small integers are exact in any order. K makes 0 trips of the loop, 1, 2,
# a turn of the ring, and two turns with a ragged end.
for m, n, k in [(9, 8, 0), (1, 8, 8), (257, 264, 128), (256, 128, 192), (77, 72, 552)]:
    a = make_random((m, k), np.int8) >> 4
    b = make_random((n, k), np.int8) >> 4
    expected = from_bf16(to_bf16(a.astype(np.int64) @ b.T))
    for name, device in RUNS:
        assert_equal(multiply(name, device, a, b), expected)

# Other numbers are within the rounding of the result and of 200 f32 additions.
a, b = (from_bf16(to_bf16(make_random((128, 200), np.float32))) for _ in range(2))
exact = a.astype(np.float64) @ b.T
bound = 2**-8 * np.abs(exact) + 200 * 2**-23 * (np.abs(a) @ np.abs(b).T)
for name, device in RUNS:
    np.testing.assert_array_less(np.abs(multiply(name, device, a, b) - exact), bound)
