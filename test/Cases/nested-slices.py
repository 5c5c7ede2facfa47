# RUN: %python %s
"""Reductions one after another, whose layouts are slices of slices."""

from case_check import check_kernel, make_small, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, blocked, memref, sliced, tensor


def check(
    shape: Dims,
    element: str,
    layout: str,
    dims: Dims,
    last_layout: str,
    warps: int = 1,
    writes_slices: bool = True,
    keep: str = "{tile.keep}",
) -> None:
    """Sums along each of `dims` in turn, and converts the sums."""
    values = sums = make_small(shape)
    add = "arith.addi" if element[0] == "i" else "arith.addf"
    tile = tensor(shape, element, layout)
    body = f"%t0 = tile.load %in[{get_indices([0] * len(shape))}] {keep} : !array -> {tile}"
    for step, dim in enumerate(dims):
        sums = sums.sum(dim)
        layout = sliced(dim, layout) if writes_slices else ""
        source, tile = tile, tensor(sums.shape, element, layout)
        body += f"""
            %t{step + 1} = tile.reduce %t{step} along {dim} {keep} : {source} -> {tile} {{
            ^bb0(%a: {element}, %b: {element}):
              %sum = {add} %a, %b : {element}
              tile.yield %sum : {element}
            }}"""
    kernel = write_kernel(
        "%in: !array, %out: !out",
        f"""{body}
        %last = tile.convert_layout %t{len(dims)} {keep} : {tile} -> !last
        tile.store %last, %out[{get_indices([0] * sums.ndim)}] {keep} : !last -> !out
        """,
        f"tile.num_warps = {warps}",
        last=tensor(sums.shape, element, last_layout),
        out=memref(sums.shape, element),
        array=memref(shape, element),
    )
    check_kernel(kernel, [to_array(values, element)], [to_array(sums, element)])


cube = blocked([1, 1, 4], [2, 2, 8], [1, 1, 1], [2, 0, 1])
line = blocked([1], [32], [1], [0])
check([2, 2, 32], "f32", cube, [2, 1], line)
check([2, 2, 32], "f32", cube, [2, 1], line, writes_slices=False, keep="")

# Across warps, from the outside in, and with extents that leave excess.
line = blocked([2], [32], [4], [0])
cube = blocked([2, 1, 2], [4, 4, 2], [2, 1, 2], [0, 2, 1])
check([12, 5, 6], "f16", cube, [0, 0], line, warps=4)
four = blocked([1, 2, 1, 1], [2, 2, 4, 2], [1, 2, 1, 2], [1, 3, 0, 2])
check([2, 8, 4, 4], "i32", four, [3, 0, 1], line, warps=4)
