# RUN: %python %s %t.mlir
"""Two threads share each byte of a buffer and of the output, and do not race."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random

kernel = Path(sys.argv[1])
for element, bits in ("i4", 4), ("i2", 2), ("f4E2M1FN", 4):
    kernel.write_text(f"""
#one = #tile.blocked<{{sizePerThread = [1], threadsPerWarp = [32],
                       warpsPerCTA = [4], order = [0]}}>
!array = memref<128x{element}>
!tile = tensor<128x{element}, #one>
!buffer = !tile.shared<128x{element}>
gpu.module @kernels {{
  gpu.func @k(%in: !array, %out: !array) kernel {{
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0] {{tile.keep}} : !array -> !tile
    %b = tile.alloc {{tile.keep}} : !buffer
    tile.local_store %t, %b {{tile.keep}} : !tile -> !buffer
    %back = tile.local_load %b {{tile.keep}} : !buffer -> !tile
    tile.store %back, %out[%c0] {{tile.keep}} : !tile -> !array
    gpu.return
  }}
}}
""")
    packed = make_random((128 * bits // 8,), np.uint8)
    for device in get_devices(["sm_90a"]):
        assert_equal(device.run(kernel, packed, ~packed)[1], packed)
