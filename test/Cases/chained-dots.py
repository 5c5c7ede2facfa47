# RUN: %python %s
"""A dot's result, narrowed, is an operand of the next, whose fragments differ."""

from case_check import Run, check_kernel, make_numbers, make_small, to_array
from inline_kernel import write_kernel
from layout_text import Dims, memref, mma, operand, tensor
from number_tables import round_to


def check(
    extents: Dims,
    element: str = "i8",
    warps: int = 4,
    layouts: tuple[str, str] = ("", ""),
    keep: str = "",
) -> list[Run]:
    """(a @ b) @ c. `layouts` are those of the sums and of the second dot's A."""
    m, k, n, p = extents
    is_integer = element[0] == "i"
    wide, zero = ("i32", "0") if is_integer else ("f32", "0.0")
    a, b, c = (
        make_numbers(shape, element) if is_integer else make_small(shape)
        for shape in [(m, k), (k, n), (n, p)]
    )
    kernel = write_kernel(
        f"%a: {memref(a.shape, element)}, %b: {memref(b.shape, element)}, "
        f"%c: {memref(c.shape, element)}, %out: !out",
        f"""
        %x = tile.load %a[%c0, %c0] : {memref(a.shape, element)} -> !x
        %y = tile.load %b[%c0, %c0] : {memref(b.shape, element)} -> !y
        %z = tile.load %c[%c0, %c0] : {memref(c.shape, element)} -> !z
        %zero = arith.constant dense<{zero}> : !first
        %first = tile.dot %x, %y, %zero {keep} : !x, !y -> !first
        %narrow = arith.trunc{element[0] if is_integer else "f"} %first : !first to !narrow
        %next = tile.convert_layout %narrow {keep} : !narrow -> !next
        %none = arith.constant dense<{zero}> : !second
        %second = tile.dot %next, %z, %none {keep} : !next, !z -> !second
        tile.store %second, %out[%c0, %c0] : !second -> !out
        """,
        f"tile.num_warps = {warps}",
        x=tensor(a.shape, element),
        y=tensor(b.shape, element),
        z=tensor(c.shape, element),
        first=tensor([m, n], wide, layouts[0]),
        narrow=tensor([m, n], element, layouts[0]),
        next=tensor([m, n], element, layouts[1]),
        second=tensor([m, p], wide, layouts[0]),
        out=memref([m, p], wide),
    )
    product = round_to(a @ b, element) @ c
    inputs = [to_array(x, element) for x in (a, b, c)]
    runs = check_kernel(kernel, inputs, [to_array(product, wide)])
    for run in runs:
        assert run.count("mma", "wgmma"), run
    return runs


check([64, 64, 64, 64])
check(
    [64, 32, 64, 32],
    layouts=(mma([4, 1]), operand(0, mma([4, 1]), 4)),
    keep="{tile.keep}",
)
check([32, 32, 64, 16], layouts=(mma([2, 2]), operand(0, mma([2, 2]), 4)))
check([16, 32, 24, 8], warps=1)
check([64, 32, 32, 32], "f8E4M3FN")
