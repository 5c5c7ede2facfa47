# RUN: %python %s
"""A reduction counts a replicated element once, and every replica gets the result."""

from case_check import check_kernel, make_small, to_array
from inline_kernel import write_kernel
from layout_text import Dims, blocked, memref, mma, sliced, tensor


def check(
    shape: Dims,
    element: str,
    layout: str,
    dim: int = 1,
    warps: int = 4,
    keep: str = "{tile.keep}",
) -> None:
    """A broadcast that is wider than the block shows each thread's copy of a sum."""
    values = make_small(shape) + 1
    sums = values.sum(dim, keepdims=True)
    spread = sums.repeat(64 * warps, dim)
    kernel = write_kernel(
        "%in: !array, %out: !out",
        f"""
        %t = tile.load %in[%c0, %c0] {keep} : !array -> !tile
        %sums = tile.reduce %t along {dim} {keep} : !tile -> !sums {{
        ^bb0(%a: {element}, %b: {element}):
          %sum = arith.add{"i" if element[0] == "i" else "f"} %a, %b : {element}
          tile.yield %sum : {element}
        }}
        %line = tile.expand_dims %sums along {dim} {keep} : !sums -> !line
        %spread = tile.broadcast %line {keep} : !line -> !spread
        tile.store %spread, %out[%c0, %c0] {keep} : !spread -> !out
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        tile=tensor(shape, element, layout),
        sums=tensor([shape[1 - dim]], element, layout and sliced(dim, layout)),
        line=tensor(sums.shape, element, layout),
        spread=tensor(spread.shape, element, layout),
        out=memref(spread.shape, element),
    )
    check_kernel(kernel, [to_array(values, element)], [to_array(spread, element)])


check([1, 32], "f32", "", keep="")
check([1, 32], "f32", blocked([1, 1], [1, 32], [1, 4], [1, 0]))
check([1, 32], "i32", blocked([1, 4], [2, 16], [2, 2], [1, 0]))
check([5, 1], "f16", blocked([2, 1], [32, 1], [8, 1], [0, 1]), dim=0, warps=8)
check([2, 12], "f32", mma([1, 4]))
