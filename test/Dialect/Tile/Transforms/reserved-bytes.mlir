// Rings and scratch fit in what tile.shared_bytes leaves, here 18 of 99 KiB.
//
// DEFINE: %{run} = tile-run %s --target sm_86 --device sim --check
// RUN: %{run} --arg small:64x320 --arg small:320x64 --arg small:64x64

!halves = memref<?x?xf16>
!sum = tensor<64x64xf32>
gpu.module @kernels {
  gpu.func @gemm(%a: !halves {tile.align = 16}, %b: !halves {tile.align = 16}, %c: memref<?x?xf32> {tile.align = 16})
      kernel attributes {tile.shared_bytes = 82944} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %depth = memref.dim %b, %c0 : !halves
    %zero = arith.constant dense<0.0> : !sum
    %total = scf.for %k = %c0 to %depth step %c32 iter_args(%sum = %zero) -> !sum {
      %x = tile.load %a[%c0, %k] : !halves -> tensor<64x32xf16>
      %y = tile.load %b[%k, %c0] : !halves -> tensor<32x64xf16>
      %more = tile.dot %x, %y, %sum : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
      scf.yield %more : !sum
    }
    tile.store %total, %c[%c0, %c0] : !sum -> memref<?x?xf32>
    gpu.return
  }
}
