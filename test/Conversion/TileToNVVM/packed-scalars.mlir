// RUN: tile-run %s --check --arg -3 --arg 1 --arg 1.5 --arg random --arg random --arg random
// RUN: tile-compile %s --no-remarks | FileCheck %s

// PTX has no parameter under a byte.
// CHECK-COUNT-3: .param .u8 k_param
gpu.module @kernels {
  gpu.func @k(%a: i4, %b: i2, %c: f4E2M1FN, %x: memref<5xi4>, %y: memref<5xi2>, %z: memref<5xf4E2M1FN>) kernel {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %last = memref.load %x[%c4] : memref<5xi4>
    %sum = arith.addi %a, %last : i4
    memref.store %sum, %x[%c1] : memref<5xi4>
    memref.store %b, %y[%c4] : memref<5xi2>
    %tile = tensor.splat %c : tensor<2xf4E2M1FN>
    tile.store %tile, %z[%c1] : tensor<2xf4E2M1FN> -> memref<5xf4E2M1FN>
    gpu.return
  }
}
