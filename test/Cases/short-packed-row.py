# RUN: %python %s
"""Dots on sub-byte operands whose rows are shorter than a vector."""

from case_check import check_kernel, make_numbers, to_array
from inline_kernel import write_kernel
from layout_text import Dims, memref, shared, tensor
from number_tables import get_width

LOAD = "%y = tile.load %b[%c0, %c0] : !b -> !y"
COPY = """%y = tile.alloc : !y
    %copied = tile.async_copy %b[%c0, %c0], %y : !b -> !y
    tile.async_wait %copied"""


def check(extents: Dims, element: str, read: str, warps: int = 4) -> None:
    m, n, k = extents
    a, b = make_numbers([m, k], element), make_numbers([k, n], element)
    kernel = write_kernel(
        "%a: !a, %b: !b, %out: !out",
        f"""
        %x = tile.load %a[%c0, %c0] : !a -> !x
        {read}
        %zero = arith.constant dense<0> : !sum
        %sum = tile.dot %x, %y, %zero : !x, !y -> !sum
        tile.store %sum, %out[%c0, %c0] : !sum -> !out
        """,
        f"tile.num_warps = {warps}",
        a=memref(a.shape, element),
        b=memref(b.shape, element),
        x=tensor(a.shape, element),
        y=(shared if read == COPY else tensor)(b.shape, element),
        sum=tensor([m, n], "i32"),
        out=memref([m, n], "i32"),
    )
    inputs = [to_array(a, element), to_array(b, element)]
    for run in check_kernel(kernel, inputs, [to_array(a @ b, "i32")]):
        widest = max(run.get_widths("ld.global", "cp.async"))
        assert widest <= max(n, k) * get_width(element) // 8, run


check([1, 16, 16], "i4", COPY)
check([1, 16, 16], "i4", LOAD)
check([3, 6, 8], "i4", COPY, warps=1)
check([2, 16, 16], "i2", COPY, warps=2)
