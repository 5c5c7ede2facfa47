// RUN: tile-compile %s --target sm_90a --no-remarks | FileCheck %s --implicit-check-not=shr.s64
// RUN: tile-run %s --check --arg random --arg zeros

// ptxas would make a rotation of this, and so add the sign bit.
// CHECK: bfe.s64 {{.*}}, 63, 1;
gpu.module @kernels {
  gpu.func @k(%in: memref<128xi64>, %out: memref<128xi64>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant dense<1> : tensor<128xi64>
    %rest = arith.constant dense<63> : tensor<128xi64>
    %x = tile.load %in[%c0] : memref<128xi64> -> tensor<128xi64>
    %twice = arith.shli %x, %one : tensor<128xi64>
    %sign = arith.shrsi %x, %rest : tensor<128xi64>
    %sum = arith.addi %twice, %sign : tensor<128xi64>
    tile.store %sum, %out[%c0] : tensor<128xi64> -> memref<128xi64>
    gpu.return
  }
}
