# RUN: %python %s
"""Offsets past 2^31 and 2^32, in elements and in bytes, on every path.

The arrays have short rows that lie far apart, so they take little memory, except
on a GPU.
"""

import numpy as np
from by_value import Device, assert_equal, get_devices, get_gpu_bytes, make_random
from inline_kernel import write_kernel

HEIGHT, WIDTH = 8, 64

# Each path moves the window at [%row, %at] from %src to %dst.
STORE = "tile.store %t, %dst[%row, %at] : !tile -> !array"
COPY = """
  %buffer = tile.alloc : !buffer
  %in = tile.async_copy %src[%row, %at], %buffer {in} : !array -> !buffer
  tile.async_wait %in
  %out = tile.async_store %buffer, %dst[%row, %at] {out} : !buffer -> !array
  tile.async_wait %out
"""
PATHS = {
    "load": "%t = tile.load %src[%row, %at] : !array -> !tile\n" + STORE,
    "cp_async": COPY.replace("{in}", '{via = "cp_async"}').replace("{out}", ""),
    "tma": COPY.replace("{in}", '{via = "tma"}').replace("{out}", '{via = "tma"}'),
    "masked": """
      %all = tensor.splat %true : !mask
      %t = tile.masked_load %src[%row, %at] mask(%all : !mask) : !array -> !tile
      tile.masked_store %t, %dst[%row, %at] mask(%all : !mask) : !tile -> !array
    """,
    "rows": """
      %t = tile.gather %src[%c0, %at] rows(%rows : !rows) : !array -> !tile
      tile.scatter %t, %dst[%c0, %at] rows(%rows : !rows) : !tile -> !array
    """,
    "scalars": """
      scf.for %i = %c0 to %c8 step %c1 { scf.for %j = %c0 to %c64 step %c1 {
        %y = arith.addi %row, %i : index
        %x = arith.addi %at, %j : index
        %e = memref.load %src[%y, %x] : !array
        memref.store %e, %dst[%y, %x] : !array
      } }
    """,
    "subview": """
      %height = memref.dim %src, %c0 : !array
      %rest = arith.subi %height, %row : index
      %from = memref.subview %src[%row, %at] [%rest, 64] [1, 1] : !array to !view
      %to = memref.subview %dst[%row, %at] [%rest, 64] [1, 1] : !array to !view
      %t = tile.load %from[%c0, %c0] : !view -> !tile
      tile.store %t, %to[%c0, %c0] : !tile -> !view
    """,
    "atomic": """
      %t = tile.load %src[%row, %at] : !array -> !tile
      tile.atomic_add %t, %dst[%c0, %at] rows(%rows : !rows) : !tile -> !array
    """,
    "reducing_tma": COPY.replace("{in}", "").replace(
        "{out}", '{via = "tma", reduce = "add"}'
    ),
}

# The row comes from 32-bit arithmetic, as it does in a table of pages.
PROLOGUE = """
  %true = arith.cmpi sge, %shift, %c0 : index
  %row32 = arith.addi %most, %more : i32
  %row = arith.index_cast %row32 : i32 to index
  %firsts = tensor.splat %row32 : !rows
  %steps = tile.iota along 0 : !rows
  %rows = arith.addi %firsts, %steps : !rows
"""


def check(
    device: Device, element: str, height: int, pitch: int, row: int, is_static: bool
) -> None:
    names = [
        name
        for name in PATHS
        if (element == "f16" or name not in ("atomic", "reducing_tma"))
        and ("tma" not in name or (device.target != "sm_80" and pitch > 0))
    ]
    # Each path has two windows. The second is misaligned, and so goes the slow way.
    windows = [(name, shift) for name in names for shift in (0, 2)]
    body = PROLOGUE
    for index, (name, shift) in enumerate(windows):
        start = f"%c{2 * WIDTH * index}, {'%shift' if shift else '%c0'}"
        body += f"scf.if %true {{\n%at = arith.addi {start} : index\n{PATHS[name]}}}\n"

    stride = pitch if is_static else "?"
    offset = (1 - height) * min(pitch, 0)
    kernel = write_kernel(
        "%src: !array, %dst: !array, %most: i32, %more: i32, %shift: index",
        body,
        array=f"memref<?x?x{element}, strided<[{stride}, 1], offset: {offset}>>",
        view=f"memref<?x{WIDTH}x{element}, strided<[{stride}, 1], offset: ?>>",
        tile=f"tensor<{HEIGHT}x{WIDTH}x{element}>",
        buffer=f"!tile.shared<{HEIGHT}x{WIDTH}x{element}>",
        mask=f"tensor<{HEIGHT}x{WIDTH}xi1>",
        rows=f"tensor<{HEIGHT}xi32>",
    )

    per_item = 2 if element == "i4" else 1
    shape = (height, 2 * WIDTH * len(windows) // per_item)
    src = make_random(shape, np.float16 if element == "f16" else np.uint8)
    expected = np.zeros_like(src)
    for index, (_, shift) in enumerate(windows):
        first = 2 * WIDTH * index + shift
        window = np.s_[
            row : row + HEIGHT, first // per_item : (first + WIDTH) // per_item
        ]
        expected[window] = src[window]
    pitches = {} if is_static else {0: pitch, 1: pitch}
    arguments = (src, np.zeros_like(src), row - 1, 1, 2)
    _, dst = device.run(kernel, *arguments, pitch=pitches)
    assert_equal(dst.view(src.dtype), expected)


for device in get_devices():
    if device.name == "gpu" and get_gpu_bytes() < 14 << 30:
        print("skipped: two arrays of 6.5 GB do not fit the GPU")
        continue
    # Of 3,270,680,000 elements, row 319 starts past 2^31, and past 2^32 bytes.
    check(device, "f16", 416, 7_864_320, 319, is_static=False)
    check(device, "f16", 416, 7_864_320, 319, is_static=True)
    # The window starts past 2^32 elements, and overhangs the last row.
    check(device, "i4", 20, 1 << 29, 17, is_static=False)
    # The rows of one window lie further apart than that, either way.
    check(device, "i8", 2, (1 << 32) + 4096, 0, is_static=False)
    check(device, "i8", 3, -(1 << 31) - 4096, 0, is_static=True)
