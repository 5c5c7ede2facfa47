// `start + iota < size` keeps vectors as wide as both are known to be multiples of.
// RUN: tile-run %s --device sim --check --arg random:300 --arg zeros:300 --arg 16 --arg 200 --stats \
// RUN:   | FileCheck %s -D#BYTES=16
// RUN: tile-run %s --device sim --check --arg random:300 --arg zeros:300 --arg 6 --arg 200 --stats \
// RUN:   | FileCheck %s -D#BYTES=8
// RUN: tile-run %s --device sim --check --arg random:300 --arg zeros:300 --arg 16 --arg 201 --stats \
// RUN:   | FileCheck %s -D#BYTES=4
// CHECK: ld.global [[#BYTES]]
// CHECK-NOT: ld.global

gpu.module @kernels {
  gpu.func @masked(%in: memref<?xf32>, %out: memref<?xf32>, %start: i32, %size: i32)
      kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %index = tile.iota along 0 : tensor<256xi32>
    %starts = tensor.splat %start : tensor<256xi32>
    %sizes = tensor.splat %size : tensor<256xi32>
    %places = arith.addi %starts, %index : tensor<256xi32>
    %inside = arith.cmpi slt, %places, %sizes : tensor<256xi32>
    %t = tile.masked_load %in[%c0] mask(%inside : tensor<256xi1>) fill %one
        : memref<?xf32> -> tensor<256xf32>
    tile.store %t, %out[%c0] : tensor<256xf32> -> memref<?xf32>
    gpu.return
  }
}
