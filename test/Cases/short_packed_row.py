# RUN: %python %s %t.mlir
"""i4 1x16 times 16x16, whose rows are only 8 bytes long."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random, pack_bits
from report_check import get_report

kernel = Path(sys.argv[1])
kernel.write_text("""
gpu.module @kernels {
  gpu.func @k(%a: memref<1x16xi4> {tile.align = 8}, %b: memref<16x16xi4> {tile.align = 8},
              %c: memref<1x16xi32>) kernel {
    %c0 = arith.constant 0 : index
    %x = tile.load %a[%c0, %c0] : memref<1x16xi4> -> tensor<1x16xi4>
    %buffer = tile.alloc : !tile.shared<16x16xi4>
    %copied = tile.async_copy %b[%c0, %c0], %buffer
        : memref<16x16xi4> -> !tile.shared<16x16xi4>
    tile.async_wait %copied
    %zero = arith.constant dense<0> : tensor<1x16xi32>
    %sum = tile.dot %x, %buffer, %zero
        : tensor<1x16xi4>, !tile.shared<16x16xi4> -> tensor<1x16xi32>
    tile.store %sum, %c[%c0, %c0] : tensor<1x16xi32> -> memref<1x16xi32>
    gpu.return
  }
}
""")

steps = get_report(kernel, "sm_80")["steps"]
reads = [step for step in steps if step["op"] in ("tile.load", "tile.async_copy")]
assert reads and all(step["bytes"] <= 8 for step in reads), reads

a, b = make_random((1, 16), np.int8) >> 4, make_random((16, 16), np.int8) >> 4
for device in get_devices():
    c = np.zeros((1, 16), np.int32)
    *_, out = device.run(kernel, pack_bits(a, 4), pack_bits(b, 4), c)
    assert_equal(out, a.astype(np.int32) @ b)
