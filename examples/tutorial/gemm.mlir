// C = A * B^T in bf16, with small tiles and no pipelining. See docs/tutorial.md.

!array = memref<?x?xbf16>
!square = tensor<64x64xbf16>
!sum = tensor<64x64xf32>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: !array {tile.align = 16}) kernel {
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
      %left = tile.load %a[%m, %k] : !array -> !square
      %right = tile.load %b[%n, %k] : !array -> !square
      %right_t = tile.transpose %right : !square -> !square
      %more = tile.dot %left, %right_t, %sum : !square, !square -> !sum
      scf.yield %more : !sum
    } {tile.stages = 1}
    %result = arith.truncf %product : !sum to !square
    tile.store %result, %c[%m, %n] : !square -> !array
    gpu.return
  }
}
