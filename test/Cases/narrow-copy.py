# RUN: %python %s
"""A buffer's order follows the array's contiguous dimension, wherever that is."""

from case_check import CP_ASYNC, Run, check_kernel, make_numbers, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, memref, shared, tensor


def check(
    shape: Dims, element: str, strides: Dims, warps: int = 4, via: str = ""
) -> list[Run]:
    """Copies to a buffer, and from there to a row-major array."""
    zeros = get_indices([0] * len(shape))
    kernel = write_kernel(
        "%in: !array, %out: !out",
        f"""
        %buffer = tile.alloc : !buffer
        %copied = tile.async_copy %in[{zeros}], %buffer {via} : !array -> !buffer
        tile.async_wait %copied
        %tile = tile.local_load %buffer : !buffer -> !tile
        tile.store %tile, %out[{zeros}] : !tile -> !out
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element, strides),
        buffer=shared(shape, element),
        tile=tensor(shape, element),
        out=memref(shape, element),
    )
    array = to_array(make_numbers(shape, element), element)
    runs = check_kernel(kernel, [array], [array])
    for run in runs:
        # Only a buffer in the array's order takes TMA, or vectors of 16 bytes.
        assert run.count("cp.async.bulk") or run.get_widths(*CP_ASYNC) == {16}, run
        assert not run.count("ld.global") and not run.has_conflicts(), run
    return runs


check([128, 1, 32], "f16", [1, 4096, 128])
check([128, 1, 32], "f16", [1, 128, 128], via='{via = "cp_async"}')
check([1, 64, 16], "f32", [1024, 1, 64], warps=2)
check([64, 4, 8], "i8", [1, 512, 64])
check([64, 1], "f16", [1, 64], warps=1)
