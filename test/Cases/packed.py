# RUN: %python %s %t.mlir
"""Packed u4 that is loaded, widened, passed through shared memory and stored."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, pack_bits

kernel = Path(sys.argv[1])
kernel.write_text("""
gpu.module @kernels {
  gpu.func @k(%in: memref<8x8xi4>, %wide: memref<8x8xi8>, %out: memref<8x8xi4>) kernel {
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0, %c0] : memref<8x8xi4> -> tensor<8x8xi4>
    %w = arith.extui %t : tensor<8x8xi4> to tensor<8x8xi8>
    %b = tile.alloc {tile.keep} : !tile.shared<8x8xi8>
    tile.local_store %w, %b {tile.keep} : tensor<8x8xi8> -> !tile.shared<8x8xi8>
    %back = tile.local_load %b {tile.keep} : !tile.shared<8x8xi8> -> tensor<8x8xi8>
    tile.store %back, %wide[%c0, %c0] : tensor<8x8xi8> -> memref<8x8xi8>
    %n = arith.trunci %back : tensor<8x8xi8> to tensor<8x8xi4>
    tile.store %n, %out[%c0, %c0] : tensor<8x8xi4> -> memref<8x8xi4>
    gpu.return
  }
}
""")

values = np.arange(64, dtype=np.uint8).reshape(8, 8) % 16
packed = pack_bits(values, 4)
assert packed[0].tolist() == [0x10, 0x32, 0x54, 0x76]
for device in get_devices():
    _, wide, out = device.run(kernel, packed, ~values, ~packed)
    assert_equal(wide, values)
    assert_equal(out, packed)
