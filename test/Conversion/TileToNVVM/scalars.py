# RUN: %python %s %t.mlir
"""Scalar stores happen once, unless they depend on the thread."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices

KERNEL = Path(sys.argv[1])
KERNEL.write_text("""
gpu.module @kernels {
  gpu.func @scalars(%count: memref<1xi32>, %ids: memref<?xi32>)
      kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %one = arith.constant 1 : i32
    %first = gpu.thread_id x
    %thread = scf.for %i = %c0 to %c3 step %c1 iter_args(%own = %first) -> index {
      %old = memref.load %count[%c0] : memref<1xi32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %count[%c0] : memref<1xi32>
      %next = arith.xori %own, %i : index
      scf.yield %next : index
    }
    %id = arith.index_cast %thread : index to i32
    memref.store %id, %ids[%thread] : memref<?xi32>
    gpu.return
  }
}""")
for device in get_devices():
    # The interpreter has no threads.
    if device.name != "ref":
        count, ids = device.run(KERNEL, np.int32([39]), np.zeros(50, np.int32))
        assert_equal(count, np.int32([42]))
        assert_equal(ids, np.arange(50, dtype=np.int32))
