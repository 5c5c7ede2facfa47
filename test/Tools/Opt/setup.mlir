// RUN: tile-opt %s --tile-set-target=target=sm_89 --tile-simplify-kernels | FileCheck %s
// RUN: not tile-opt %s --tile-lower-to-nvvm=target=sm_70 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: {{.*}}sm_70{{.*}}sm_90a

// CHECK: module attributes {tile.target = "sm_89"}
// CHECK-NEXT: gpu.module @kernels {
gpu.module @kernels attributes {tile.target = "sm_80"} {
  // CHECK: %[[C4:.*]] = arith.constant 4 : index
  // CHECK-NEXT: %[[T:.*]] = tile.load %arg0[%[[C4]]]
  // CHECK-NEXT: arith.addf %[[T]], %[[T]]
  gpu.func @k(%m: memref<8xf32>) kernel {
    %c2 = arith.constant 2 : index
    %c4 = arith.addi %c2, %c2 : index
    %a = tile.load %m[%c4] : memref<8xf32> -> tensor<4xf32>
    %b = tile.load %m[%c4] : memref<8xf32> -> tensor<4xf32>
    %sum = arith.addf %a, %b : tensor<4xf32>
    tile.store %sum, %m[%c4] : tensor<4xf32> -> memref<8xf32>
    gpu.return
  }
}
