# RUN: %python %s
"""Dots whose narrow operand B is contiguous along N, which ldmatrix cannot turn."""

from case_check import check_kernel, make_numbers, to_array
from inline_kernel import write_kernel
from layout_text import Dims, memref, shared, tensor

LOADS = """
    %x = tile.load %a[%c0, %c0] : !a -> !x
    %y = tile.load %b[%c0, %c0] : !b -> !y
"""
COPIES = """
    %x = tile.alloc : !x
    %y = tile.alloc : !y
    %first = tile.async_copy %a[%c0, %c0], %x : !a -> !x
    %second = tile.async_copy %b[%c0, %c0], %y : !b -> !y
    tile.async_wait %first, %second
"""


def check(
    extents: Dims, element: str, reads: str, strided: str = "B", warps: int = 4
) -> None:
    """`strided` names the operands that are not contiguous along K."""
    m, n, k = extents
    a, b = make_numbers([m, k], element), make_numbers([k, n], element)
    local = shared if reads == COPIES else tensor
    kernel = write_kernel(
        "%a: !a, %b: !b, %out: !out",
        f"""{reads}
        %zero = arith.constant dense<0> : !sum
        %sum = tile.dot %x, %y, %zero : !x, !y -> !sum
        tile.store %sum, %out[%c0, %c0] : !sum -> !out
        """,
        f"tile.num_warps = {warps}",
        a=memref(a.shape, element, [1, m] if "A" in strided else []),
        b=memref(b.shape, element, [] if "B" in strided else [1, k]),
        x=local(a.shape, element),
        y=local(b.shape, element),
        sum=tensor([m, n], "i32"),
        out=memref([m, n], "i32"),
    )
    inputs = [to_array(a, element), to_array(b, element)]
    for run in check_kernel(kernel, inputs, [to_array(a @ b, "i32")]):
        assert run.count("mma", "wgmma"), run
        for name in "AB":
            remark = f"remark: operand {name} takes a slower path"
            assert (remark in run.remarks) == (name in strided), run


for element in "i8", "i4":
    check([64, 64, 64], element, COPIES)
    check([64, 64, 64], element, LOADS)
check([64, 32, 64], "i8", COPIES, strided="A")
check([64, 32, 64], "i8", COPIES, strided="")
