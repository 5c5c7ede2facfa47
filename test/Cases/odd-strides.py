# RUN: %python %s
"""A stride that rules out vectors narrows the accesses, and a remark names it."""

from collections.abc import Sequence

from case_check import CP_ASYNC, Run, check_kernel, make_numbers, to_array
from inline_kernel import compile_kernel, write_kernel
from layout_text import Dims, blocked, memref, shared, tensor

READS = {
    "load": "%t = tile.load %in[%c0, %c0] {keep} : !array -> !tile",
    "copy": """%from = tile.alloc : !buffer
        %copied = tile.async_copy %in[%c0, %c0], %from : !array -> !buffer
        tile.async_wait %copied
        %t = tile.local_load %from {keep} : !buffer -> !tile""",
}
WRITES = {
    "load": "tile.store %t, %out[%c0, %c0] {keep} : !tile -> !array",
    "copy": """%to = tile.alloc : !buffer
        tile.local_store %t, %to {keep} : !tile -> !buffer
        %stored = tile.async_store %to, %out[%c0, %c0] : !buffer -> !array
        tile.async_wait %stored""",
}


def check(
    shape: Dims,
    element: str,
    strides: Sequence[int | str],
    remark: str,
    path: str = "load",
    layout: str = "",
    keep: str = "",
) -> list[Run]:
    """Copies an array whole. Both its read and its write get `remark`."""
    kernel = write_kernel(
        "%in: !array, %out: !array",
        f"{READS[path]}\n{WRITES[path]}".format(keep=keep),
        array=memref(shape, element, strides),
        tile=tensor(shape, element, layout),
        buffer=shared(shape, element),
    )
    array = to_array(make_numbers(shape, element), element)
    runs = check_kernel(kernel, [array], [array])
    for remarks in [compile_kernel(kernel).stderr, *(run.remarks for run in runs)]:
        places = {line.split(":")[1] for line in remarks.splitlines() if remark in line}
        assert len(places) == 2, remarks + kernel.read_text()
    return runs


def assert_width(runs: list[Run], width: int) -> None:
    for run in runs:
        assert run.get_widths("ld.global", "st.global", *CP_ASYNC) == {width}, run


# An odd pitch.
four = blocked([4, 1], [32, 1], [1, 4], [0, 1])
pitch = "the stride of dimension 1 is 516 bytes"
assert_width(
    check([129, 8], "f32", [1, 129], pitch, layout=four, keep="{tile.keep}"), 4
)
assert_width(check([129, 32], "f32", [1, 129], pitch), 4)
assert_width(check([128, 32], "f32", [1, 129], pitch, layout=four), 4)
assert_width(check([128, 32], "f32", [1, 129], pitch, "copy"), 4)
assert_width(check([16, 64], "f16", [68, 1], "dimension 0 is 136 bytes"), 8)
assert_width(check([16, 32], "i8", [33, 1], "dimension 0 is 33 bytes", "copy"), 1)

# A stride that is 1 only at run time.
unknown = "the stride of dimension 1 is known only at run time"
assert_width(check([32, 64], "f32", ["?", "?"], unknown), 4)
assert_width(check([32, 64], "f16", [64, "?"], unknown, "copy"), 2)

# An odd stride of a dimension that the tile does not span.
kernel = write_kernel(
    "%in: !array, %out: memref<8x64xf16> {tile.align = 16}",
    """%t = tile.load %in[%c1, %c0, %c0] : !array -> tensor<8x64xf16>
    tile.store %t, %out[%c0, %c0] : tensor<8x64xf16> -> memref<8x64xf16>""",
    array=memref([2, 8, 64], "f16", [515, 64, 1]),
)
assert "dimension 0 is 1030 bytes" in compile_kernel(kernel).stderr
