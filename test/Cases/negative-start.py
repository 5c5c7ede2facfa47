# RUN: %python %s
"""A window that starts before a row does not reach into the row above."""

import numpy as np
from by_value import get_window
from case_check import check_arrays, make_small, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, memref, shared, tensor

# Each makes `%t` of the window of `%in`.
READS = {
    "load": "%t = tile.load %in[{at}] : !array -> !tile",
    "masked": "%t = tile.masked_load %in[{at}] mask(%all : !mask) : !array -> !tile",
    "rows": "%t = tile.gather %in[{at}] rows(%rows : !rows) : !array -> !tile",
    "copy": """%from = tile.alloc : !buffer
        %copied = tile.async_copy %in[{at}], %from {via} : !array -> !buffer
        tile.async_wait %copied
        %t = tile.local_load %from : !buffer -> !tile""",
}
# Each writes `%u` to the window of `%out`.
WRITES = {
    "store": "tile.store %u, %out[{at}] : !tile -> !array",
    "masked": "tile.masked_store %u, %out[{at}] mask(%all : !mask) : !tile -> !array",
    "rows": "tile.scatter %u, %out[{at}] rows(%rows : !rows) : !tile -> !array",
    "atomic": "tile.atomic_add %u, %out[{at}] : !tile -> !array",
    "copy": """%to = tile.alloc : !buffer
        tile.local_store %u, %to : !tile -> !buffer
        %stored = tile.async_store %to, %out[{at}] {via} : !buffer -> !array
        tile.async_wait %stored""",
}


def check(
    read: str,
    write: str,
    start: Dims = (1, -2),
    window: Dims = (1, 4),
    shape: Dims = (4, 8),
    element: str = "f32",
    at_run_time: bool = False,
    vias: tuple[str, str] = ("", ""),
    warps: int = 4,
) -> None:
    at = "%i, %j" if at_run_time else get_indices(start)
    read_via, write_via = (via and f'{{via = "{via}"}}' for via in vias)
    kernel = write_kernel(
        "%i: index, %j: index, %in: !array, %new: !part, %seen: !part, %out: !array",
        f"""
        %all = arith.constant dense<true> : !mask
        %rows = tile.iota along 0 : !rows
        {READS[read].format(at=at, via=read_via)}
        tile.store %t, %seen[%c0, %c0] : !tile -> !part
        %u = tile.load %new[%c0, %c0] : !part -> !tile
        {WRITES[write].format(at=at, via=write_via)}
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        part=memref(window, element),
        tile=tensor(window, element),
        buffer=shared(window, element),
        mask=tensor(window, "i1"),
        rows=tensor(window[:1], "i32"),
    )
    # Only an element outside the array is zero, and every write shows.
    values, new = make_small(shape) + 3, make_small(window) - 2
    written = get_window(new, np.negative(start), shape)
    after = (
        values + written if write == "atomic" else np.where(written, written, values)
    )
    arrays = [to_array(x, element) for x in (values, new, new, values)]
    expected = [
        to_array(x, element) for x in (get_window(values, start, window), after)
    ]
    targets = ["sm_90a"] if "tma" in vias else ["sm_80", "sm_90a"]
    check_arrays(kernel, [*start, *arrays], expected, targets)


for read, write in zip([*READS, "load"], WRITES, strict=True):
    check(read, write)
check("load", "store", at_run_time=True)
check("copy", "copy", at_run_time=True, vias=("cp_async", ""))
check("copy", "copy", at_run_time=True, vias=("tma", "tma"))
check("copy", "copy", (-3, -8), (8, 32), (6, 16), "f16", True, vias=("tma", "tma"))
check("copy", "store", (1, -3), (2, 8), element="i4")
