// C = max(A * B + bias, 0) in f16, with no layout, buffer or copy written.
//
// A is MxK, B is KxN, bias has N elements and C is MxN, with N and K multiples
// of 8. A block computes 64x64 of C, so the grid is ceil(M/64),ceil(N/64):
//
//   tile-run gemm_bias_relu.mlir --grid 2,2 --check \
//     --arg random:100x72 --arg random:72x80 --arg random:80 --arg zeros:100x80

!array = memref<?x?xf16>
!narrow = tensor<64x64xf16>
!sum = tensor<64x64xf32>

gpu.module @kernels {
  gpu.func @gemm_bias_relu(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                           %bias: memref<?xf32>, %c: !array {tile.align = 16}) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %m = arith.muli %x, %c64 : index
    %n = arith.muli %y, %c64 : index
    %depth = memref.dim %a, %c1 : !array

    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sum {
      %left = tile.load %a[%m, %k] : !array -> !narrow
      %right = tile.load %b[%k, %n] : !array -> !narrow
      %more = tile.dot %left, %right, %sum : !narrow, !narrow -> !sum
      scf.yield %more : !sum
    }

    %vector = tile.load %bias[%n] : memref<?xf32> -> tensor<64xf32>
    %row = tile.expand_dims %vector along 0 : tensor<64xf32> -> tensor<1x64xf32>
    %rows = tile.broadcast %row : tensor<1x64xf32> -> !sum
    %biased = arith.addf %product, %rows : !sum
    %positive = arith.maximumf %biased, %zero : !sum
    %result = arith.truncf %positive : !sum to !narrow
    tile.store %result, %c[%m, %n] : !narrow -> !array
    gpu.return
  }
}
