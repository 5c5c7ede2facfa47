// A pipelined loop fills what lies outside the memref in every stage: of 64
// elements, 50 are in bounds and the other 14 are 1.0.
//
// RUN: tile-opt %s --tile-pipeline | FileCheck %s --check-prefix RING
// DEFINE: %{run} = tile-run %s --device sim --check --arg iota:5x50 --arg zeros:5x64
// RUN: %{run} --target sm_80 | FileCheck %s
// RUN: %{run} --target sm_90a --pitch 0=52 | FileCheck %s

// RING: tile.alloc : !tile.shared<3x64xf32>
// CHECK-COUNT-5: {{^( 1){14}$}}

!array = memref<?x?xf32, strided<[?, 1]>>

gpu.module @kernels {
  gpu.func @fill(%src: !array, %dst: !array) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1.0 : f32
    %rows = memref.dim %src, %c0 : !array
    scf.for %i = %c0 to %rows step %c1 {
      %row = tile.load %src[%i, %c0] fill %one : !array -> tensor<64xf32>
      tile.store %row, %dst[%i, %c0] : tensor<64xf32> -> !array
      %edge = tile.extract_slice %row[50] : tensor<64xf32> -> tensor<14xf32>
      tile.print "edge" %edge : tensor<14xf32>
    } {tile.stages = 3}
    gpu.return
  }
}
