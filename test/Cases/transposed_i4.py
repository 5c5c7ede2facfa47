# RUN: %python %s %t.mlir
"""A dot whose i4 operand B is contiguous along N, which ldmatrix cannot turn."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, find_tool, get_devices, make_random, pack_bits

kernel = Path(sys.argv[1])
kernel.write_text("""
!array = memref<64x64xi4>
!buffer = !tile.shared<64x64xi4>
gpu.module @kernels {
  gpu.func @k(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
              %c: memref<64x64xi32> {tile.align = 16}) kernel {
    %c0 = arith.constant 0 : index
    %x = tile.alloc : !buffer
    %y = tile.alloc : !buffer
    %first = tile.async_copy %a[%c0, %c0], %x : !array -> !buffer
    %second = tile.async_copy %b[%c0, %c0], %y : !array -> !buffer
    tile.async_wait %first, %second
    %zero = arith.constant dense<0> : tensor<64x64xi32>
    %sum = tile.dot %x, %y, %zero : !buffer, !buffer -> tensor<64x64xi32>
    tile.store %sum, %c[%c0, %c0] : tensor<64x64xi32> -> memref<64x64xi32>
    gpu.return
  }
}
""")

command = [find_tool("tile-compile"), str(kernel)]
remarks = subprocess.run(command, capture_output=True, text=True, check=True).stderr
assert "remark: operand B takes a slower path" in remarks, remarks
assert "operand A" not in remarks, remarks

a, b = (make_random((64, 64), np.int8) >> 4 for _ in range(2))
for device in get_devices():
    c = np.zeros((64, 64), np.int32)
    *_, out = device.run(kernel, pack_bits(a, 4), pack_bits(b, 4), c)
    assert_equal(out, a.astype(np.int32) @ b)
