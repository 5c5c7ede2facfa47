# RUN: %python %s
"""Windows that cross an edge of the array give the same on every path."""

import numpy as np
from by_value import assert_equal, get_devices, get_window, make_random
from inline_kernel import compile_kernel, write_kernel

TMA = '{via = "tma"}'
COPY = """
  %buffer = tile.alloc : !buffer
  %in = tile.async_copy %src[{start}], %buffer {via} : !source -> !buffer
  tile.async_wait %in
  %out = tile.async_store %buffer, %{target}[{end}] {via} : !buffer -> !target
"""

# A box that overhangs the array counts whole toward its mbarrier.
kernel = write_kernel(
    "%src: !source, %dst: !target",
    COPY.format(start="%c0, %c0", end="%c0, %c0", target="dst", via=TMA),
    source="memref<8x64xf16>",
    target="memref<16x64xf16>",
    buffer="!tile.shared<16x64xf16>",
)
src = make_random((8, 64), np.float16)
for device in get_devices(["sm_90a"]):
    _, dst = device.run(kernel, src, np.ones((16, 64), np.float16))
    assert_equal(dst, get_window(src, (0, 0), (16, 64)))

# TMA would write the rest of the chunk in which the view's rows end.
for via in "", TMA:
    kernel = write_kernel(
        "%src: !source, %dst: !source",
        "%view = memref.subview %dst[0, 0] [32, 466] [1, 1] : !source to !target\n"
        "scf.for %j = %c0 to %c512 step %c128 {"
        + COPY.format(start="%c0, %j", end="%c0, %j", target="view", via=via)
        + "}",
        source="memref<32x512xi8>",
        target="memref<32x466xi8, strided<[512, 1]>>",
        buffer="!tile.shared<32x128xi8>",
    )
    src, old = make_random((32, 512), np.int8), make_random((32, 512), np.int8)
    for device in get_devices(["sm_90a"]):
        _, dst = device.run(kernel, src, old)
        assert_equal(dst, np.hstack([src[:, :466], old[:, 466:]]))

# A start before the array, whether it is a constant or known only at run time.
for via, first, column in [
    ("", "%c-2", -2),
    ("", "%c-4", -4),
    ("", "%j", -2),
    (TMA, "%j", -2),
    (TMA, "%j", -4),
]:
    kernel = write_kernel(
        "%src: !source, %dst: !target, %j: index",
        COPY.format(start=f"%c1, {first}", end=f"%c1, {first}", target="dst", via=via),
        source="memref<4x8xf32>",
        target="memref<4x8xf32>",
        buffer="!tile.shared<1x8xf32>",
    )
    src, old = make_random((4, 8), np.float32), make_random((4, 8), np.float32)
    expected = old.copy()
    expected[1, :column] = src[1, :column]
    for device in get_devices(["sm_90a"]):
        assert_equal(device.run(kernel, src, old, column)[1], expected)

kernel = write_kernel(
    "%src: !source {tile.align = 16}, %dst: !target {tile.align = 16}",
    COPY.format(start="%c-1, %c0", end="%c-1, %c0", target="dst", via=TMA),
    source="memref<4x8xf32>",
    target="memref<4x8xf32>",
    buffer="!tile.shared<2x8xf32>",
)
result = compile_kernel(kernel)
assert result.returncode == 1
assert "TMA: the offset along dimension 0 is negative" in result.stderr
