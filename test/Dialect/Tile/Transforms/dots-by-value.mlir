// An accumulator whose written layout does not suit mma.sync still gets that
// instruction, asked for or not, and is converted outside its loop.
//
// RUN: sed 's/via = "mma_sync", //' %s > %t.mlir
// DEFINE: %{arguments} = --device sim --check --arg small:60x200 --arg small:200x56 --arg small:60x56
// RUN: tile-run %s %{arguments} && tile-run %t.mlir %{arguments}
// RUN: tile-compile %s | FileCheck %s --check-prefix=PTX --implicit-check-not=fma
// RUN: tile-compile %t.mlir | FileCheck %s --check-prefix=PTX --implicit-check-not=fma
// PTX: mma.sync.aligned.m16n8k16

#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
!halves = memref<?x?xf16>
!sum = tensor<64x64xf32, #rows>

gpu.module @kernels {
  gpu.func @product(%a: !halves, %b: !halves, %c: memref<?x?xf32>) kernel attributes {tile.num_warps = 4} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %depth = memref.dim %b, %c0 : !halves
    %first = tile.load %c[%c0, %c0] : memref<?x?xf32> -> !sum
    %last = scf.for %k = %c0 to %depth step %c32 iter_args(%sum = %first) -> !sum {
      %x = tile.load %a[%c0, %k] : !halves -> tensor<64x32xf16>
      %y = tile.load %b[%k, %c0] : !halves -> tensor<32x64xf16>
      %next = tile.dot %x, %y, %sum {via = "mma_sync", split = [1, 1, 2]} : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
      scf.yield %next : !sum
    }
    tile.store %last, %c[%c0, %c0] : !sum -> memref<?x?xf32>
    gpu.return
  }
}
