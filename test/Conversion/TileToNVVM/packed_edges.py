# RUN: %python %s %t.mlir
"""Windows of packed arrays that start and end inside bytes, against NumPy.

Blocks write windows side by side, so neighbours in a byte have different writers.
"""

import sys
from pathlib import Path

import numpy as np
from by_value import (
    assert_equal,
    get_devices,
    get_window,
    make_random,
    pack_bits,
    unpack_bits,
)

ROWS, BLOCKS = 4, 3


def write_kernel(element: str, width: int) -> Path:
    """Moves the window at [0, from] to [0, to] of two arrays, by tile and by buffer."""
    kernel = Path(sys.argv[1])
    kernel.write_text(f"""
!array = memref<?x?x{element}, strided<[?, 1], offset: ?>>
!tile = tensor<{ROWS}x{width}x{element}>
!buffer = !tile.shared<{ROWS}x{width}x{element}>
gpu.module @kernels {{
  gpu.func @k(%in: !array, %stored: !array, %copied: !array, %from: index, %to: index)
      kernel attributes {{tile.num_warps = 1}} {{
    %c0 = arith.constant 0 : index
    %width = arith.constant {width} : index
    %block = gpu.block_id x
    %shift = arith.muli %block, %width : index
    %i = arith.addi %from, %shift : index
    %j = arith.addi %to, %shift : index
    %t = tile.load %in[%c0, %i] : !array -> !tile
    tile.store %t, %stored[%c0, %j] : !tile -> !array
    %b = tile.alloc : !buffer
    %first = tile.async_copy %in[%c0, %i], %b : !array -> !buffer
    tile.async_wait %first
    %second = tile.async_store %b, %copied[%c0, %j] : !buffer -> !array
    tile.async_wait %second
    gpu.return
  }}
}}
""")
    return kernel


# The element and its bits; the widths of the tile and of the arrays; the pitch and
# the offset of the arrays; the first column read and the first written.
for element, bits, width, columns, pitch, offset, source, target in [
    ("i4", 4, 64, 192, 192, 0, 0, 0),
    ("i4", 4, 64, 171, 192, 0, 0, 0),
    ("i4", 4, 64, 200, 224, 0, 3, 1),
    ("i4", 4, 7, 23, 23, 0, -1, 1),
    ("f4E2M1FN", 4, 16, 47, 49, 1, 2, -3),
    ("i2", 2, 64, 190, 192, 0, 0, 0),
    ("i2", 2, 5, 17, 19, 3, 1, 2),
]:
    kernel = write_kernel(element, width)
    values, before = (make_random((ROWS, columns), np.uint8) >> 8 - bits for _ in "ab")
    expected = before.copy()
    window = get_window(values, (0, source), (ROWS, BLOCKS * width))
    for column in range(max(target, 0), min(target + BLOCKS * width, columns)):
        expected[:, column] = window[:, column - target]

    options = [f"--width={index}={columns}" for index in range(3)]
    options += [f"--offset={index}={offset}" for index in range(3)]
    arrays = [pack_bits(array, bits) for array in (values, before, before)]
    for device in get_devices(["sm_90a"]):
        _, *outputs = device.run(
            kernel,
            *arrays,
            source,
            target,
            grid=(BLOCKS,),
            pitch=dict.fromkeys(range(3), pitch),
            options=options,
        )
        for output in outputs:
            assert_equal(unpack_bits(output, bits, columns), expected)
