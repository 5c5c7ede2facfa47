# RUN: %python %s
"""A view's addresses follow the swizzle of its allocation, wherever it starts."""

from by_value import get_window
from case_check import Run, check_kernel, make_numbers, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, memref, mma, nvmma, operand, shared, swizzled, tensor


def check(
    shape: Dims,
    element: str,
    layout: str,
    start: Dims,
    window: Dims,
    at_run_time: bool = False,
    threads: str = "",
    warps: int = 4,
) -> list[Run]:
    """Reads the view, then overwrites it and reads the whole buffer."""
    zeros = get_indices([0] * len(shape))
    names = [f"%i{dim}" for dim in range(len(shape))]
    offsets = ", ".join(names if at_run_time else map(str, start))
    kernel = write_kernel(
        "".join(f"{name}: index, " for name in names)
        + "%in: !array, %new: !part, %seen: !part, %out: !array",
        f"""
        %buffer = tile.alloc {{tile.keep}} : !buffer
        %copied = tile.async_copy %in[{zeros}], %buffer : !array -> !buffer
        tile.async_wait %copied
        %view = tile.subview %buffer[{offsets}] : !buffer -> !view
        %old = tile.local_load %view {{tile.keep}} : !view -> !tile
        tile.store %old, %seen[{zeros}] : !tile -> !part
        %t = tile.load %new[{zeros}] : !part -> !tile
        tile.local_store %t, %view {{tile.keep}} : !tile -> !view
        %stored = tile.async_store %buffer, %out[{zeros}] : !buffer -> !array
        tile.async_wait %stored
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        part=memref(window, element),
        buffer=shared(shape, element, layout),
        view=shared(window, element),
        tile=tensor(window, element, threads),
    )
    values, new = make_numbers(shape, element), make_numbers(window, element)
    after = values.copy()
    after[tuple(slice(i, i + n) for i, n in zip(start, window, strict=True))] = new
    inputs = [to_array(x, element) for x in (values, new)]
    outputs = [to_array(x, element) for x in (get_window(values, start, window), after)]
    return check_kernel(kernel, [*start, *inputs], outputs)


# Half of each row, and half of a buffer of rank 1.
rows = swizzled(8, 1, 8, [1, 0])
for column in 0, 32:
    for run in check([16, 64], "f16", rows, [0, column], [16, 32]):
        assert min(run.get_widths("ld.shared", "ldmatrix")) >= 8, run
line = "#tile.shared_linear<{offset = [[1], [2], [4], [8], [16], [40]]}>"
check([64], "f32", line, [32], [32], warps=1)
check([64, 32], "i8", swizzled(16, 2, 4, [0, 1]), [24, 3], [32, 20])

# From a row that only the launch gives.
for run in check([32, 64], "f16", nvmma(128, 16), [1, 0], [16, 64], at_run_time=True):
    assert not run.has_conflicts(), run
fragments = operand(0, mma([1, 4]), 2)
check([32, 64], "f16", rows, [1, 0], [16, 64], at_run_time=True, threads=fragments)
check([32, 64], "f32", "", [7, 13], [8, 32], at_run_time=True)
