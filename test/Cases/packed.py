# RUN: %python %s
"""Packed unsigned integers are loaded, widened, passed through a buffer and stored."""

import numpy as np
from by_value import Array
from case_check import check_kernel, make_numbers, to_array
from inline_kernel import write_kernel
from layout_text import blocked, memref, shared, tensor


def check(
    values: Array, element: str, wide: str = "i8", layout: str = "", warps: int = 4
) -> None:
    """Stores the wide elements, and those packed again."""
    kernel = write_kernel(
        "%in: !array, %wide: !wide_array, %out: !array",
        """
        %t = tile.load %in[%c0, %c0] : !array -> !tile
        %w = arith.extui %t : !tile to !wide
        %buffer = tile.alloc {tile.keep} : !buffer
        tile.local_store %w, %buffer {tile.keep} : !wide -> !buffer
        %back = tile.local_load %buffer {tile.keep} : !buffer -> !wide
        tile.store %back, %wide[%c0, %c0] : !wide -> !wide_array
        %narrow = arith.trunci %back : !wide to !tile
        tile.store %narrow, %out[%c0, %c0] : !tile -> !array
        """,
        f"tile.num_warps = {warps}",
        array=memref(values.shape, element),
        tile=tensor(values.shape, element, layout),
        wide=tensor(values.shape, wide, layout),
        buffer=shared(values.shape, wide),
        wide_array=memref(values.shape, wide),
    )
    packed = to_array(values, element)
    check_kernel(kernel, [packed], [to_array(values, wide), packed])


counting = np.arange(64).reshape(8, 8) % 16
assert to_array(counting, "i4")[0].tolist() == [0x10, 0x32, 0x54, 0x76]
check(counting, "i4")
check(counting, "i4", "i32", blocked([2, 1], [4, 8], [1, 1], [0, 1]), warps=1)
check(make_numbers([5, 12], "u2"), "i2", "i16")
