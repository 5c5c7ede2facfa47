// RUN: tile-compile %s --target sm_90a --no-remarks | FileCheck %s --implicit-check-not=max.u
// RUN: tile-run %s --check --arg random --arg random --arg zeros --arg zeros

// Only ptxas sees that most of %a is padding. It would fold minsi(maxui(0, b), 0) to 0.
// CHECK-DAG: min.u32 least
// CHECK-DAG: min.u64 least
gpu.module @kernels {
  gpu.func @k(%short: memref<100xi32>, %long: memref<512xi32>, %narrow: memref<512xi32>, %wide: memref<512xi64>) kernel {
    %c0 = arith.constant 0 : index
    %a = tile.load %short[%c0] : memref<100xi32> -> tensor<512xi32>
    %b = tile.load %long[%c0] : memref<512xi32> -> tensor<512xi32>
    %greater = arith.maxui %a, %b : tensor<512xi32>
    %less = arith.minsi %greater, %a : tensor<512xi32>
    tile.store %less, %narrow[%c0] : tensor<512xi32> -> memref<512xi32>

    %c = arith.extui %a : tensor<512xi32> to tensor<512xi64>
    %d = arith.extsi %b : tensor<512xi32> to tensor<512xi64>
    %first = arith.minsi %c, %d : tensor<512xi64>
    %second = arith.maxui %first, %c : tensor<512xi64>
    tile.store %second, %wide[%c0] : tensor<512xi64> -> memref<512xi64>
    gpu.return
  }
}
