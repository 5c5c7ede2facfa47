# RUN: %python %s
"""Buffers that are shorter than their swizzle's period, and padded ones."""

from case_check import Run, check_kernel, make_numbers, to_array
from inline_kernel import write_kernel
from layout_text import Dims, blocked, memref, nvmma, padded, shared, swizzled, tensor

THREADS = """
    %t = tile.load %in[%c0, %c0] : !array -> !writers
    tile.local_store %t, %buffer {tile.keep} : !writers -> !buffer
    %back = tile.local_load %buffer {tile.keep} : !buffer -> !readers
    tile.store %back, %out[%c0, %c0] : !readers -> !array
"""
COPY_IN = """
    %copied = tile.async_copy %in[%c0, %c0], %buffer : !array -> !buffer
    tile.async_wait %copied
    %back = tile.local_load %buffer {tile.keep} : !buffer -> !readers
    tile.store %back, %out[%c0, %c0] : !readers -> !array
"""
COPY_OUT = """
    %t = tile.load %in[%c0, %c0] : !array -> !writers
    tile.local_store %t, %buffer {tile.keep} : !writers -> !buffer
    %stored = tile.async_store %buffer, %out[%c0, %c0] : !buffer -> !array
    tile.async_wait %stored
"""


def check(
    shape: Dims,
    element: str,
    layout: str,
    path: str,
    writers: str = "",
    readers: str = "",
    warps: int = 4,
) -> list[Run]:
    kernel = write_kernel(
        "%in: !array, %out: !array",
        "%buffer = tile.alloc {tile.keep} : !buffer" + path,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        buffer=shared(shape, element, layout),
        writers=tensor(shape, element, writers),
        readers=tensor(shape, element, readers),
    )
    array = to_array(make_numbers(shape, element), element)
    return check_kernel(kernel, [array], [array])


# The period of these swizzles is 8 rows.
for path in THREADS, COPY_IN, COPY_OUT:
    check([4, 128], "f32", nvmma(128, 32), path)
check([4, 128], "f32", swizzled(4, 1, 8, [1, 0]), COPY_IN)
check([4, 128], "f32", '#tile.cute<"Sw<3,2,3> o (8,32):(32,1)">', COPY_IN)
check([3, 64], "f16", nvmma(64, 16), COPY_OUT)

# Each thread holds 8 neighbours along one dimension.
along = [
    blocked([8, 1], [4, 8], [1, 2], [0, 1]),
    blocked([1, 8], [16, 2], [2, 1], [1, 0]),
]
for dim in 0, 1:
    layout = padded(32, 8, [dim, 1 - dim], [32, 16])
    for writers, readers in (0, 1), (1, 0):
        for run in check(
            [32, 16], "f16", layout, THREADS, along[writers], along[readers], 2
        ):
            for family, held in ("st.shared", writers), ("ld.shared", readers):
                # Across the order, only a transposing ldmatrix or stmatrix is wide.
                widths = run.get_widths(family)
                assert widths == {16} if held == dim else widths <= {2}, run
    check([32, 16], "f16", layout, COPY_IN)
