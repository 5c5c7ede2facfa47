# RUN: %python %s
"""Threads share each byte of a buffer and of the output, and do not race."""

from case_check import check_kernel, make_numbers, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, blocked, memref, shared, tensor


def check(shape: Dims, element: str, layout: str, warps: int = 4) -> None:
    zeros = get_indices([0] * len(shape))
    kernel = write_kernel(
        "%in: !array, %out: !array",
        f"""
        %t = tile.load %in[{zeros}] {{tile.keep}} : !array -> !tile
        %buffer = tile.alloc {{tile.keep}} : !buffer
        tile.local_store %t, %buffer {{tile.keep}} : !tile -> !buffer
        %back = tile.local_load %buffer {{tile.keep}} : !buffer -> !tile
        tile.store %back, %out[{zeros}] {{tile.keep}} : !tile -> !array
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        tile=tensor(shape, element, layout),
        buffer=shared(shape, element),
    )
    packed = to_array(make_numbers(shape, element), element)
    for run in check_kernel(kernel, [packed], [packed]):
        assert not run.count("st.global", "st.shared"), run
        assert run.remarks.count("each element is stored with two atomics") == 2, run


for element in "i4", "i2", "f4E2M1FN":
    check([128], element, blocked([1], [32], [4], [0]))
# The halves of a byte are in different warps.
check([32, 4], "i4", blocked([1, 1], [32, 1], [1, 4], [0, 1]))
