// Y = X * W^T, from bf16 activations and MXFP4 weights: fp4, with a power of two
// for each 32 along K.
//
// X is MxK, W is NxK, its scales are (K/32)xN and Y is MxN, with K a multiple of
// 128 and N of 16. The grid is ceil(N/128),ceil(M/64).
//
//   tile-run gemm_mxfp4.mlir --grid 2,1 --check --arg random:50x384 \
//     --arg random:144x384 --arg random:12x144 --arg zeros:50x144

!array = memref<?x?xbf16>
!packed = tensor<128x128xf4E2M1FN>
!powers_t = tensor<4x128xf8E8M0FNU>
!powers = tensor<128x4xf8E8M0FNU>
!weights = tensor<128x128xbf16>
!inputs = tensor<64x128xbf16>
!inputs_t = tensor<128x64xbf16>
!sum = tensor<128x64xf32>
!result_t = tensor<128x64xbf16>
!result = tensor<64x128xbf16>

gpu.module @kernels {
  gpu.func @gemm(%x: !array {tile.align = 16}, %w: memref<?x?xf4E2M1FN> {tile.align = 16},
                 %scales: memref<?x?xf8E8M0FNU> {tile.align = 16}, %y: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %depth = memref.dim %x, %c1 : !array
    %column = gpu.block_id x
    %row = gpu.block_id y
    %n = arith.muli %column, %c128 : index
    %m = arith.muli %row, %c64 : index

    // Y^T = W * X^T, since only the left operand of wgmma can come from registers.
    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c128 iter_args(%sum = %zero) -> !sum {
      %group = arith.divui %k, %c32 : index
      %packed = tile.load %w[%n, %k] : memref<?x?xf4E2M1FN> -> !packed
      %powers_t = tile.load %scales[%group, %n] : memref<?x?xf8E8M0FNU> -> !powers_t
      %inputs = tile.load %x[%m, %k] : !array -> !inputs
      %powers = tile.transpose %powers_t : !powers_t -> !powers
      %weights = tile.dequantize %packed, %powers : !packed, !powers -> !weights
      %inputs_t = tile.transpose %inputs : !inputs -> !inputs_t
      %more = tile.dot %weights, %inputs_t, %sum : !weights, !inputs_t -> !sum
      scf.yield %more : !sum
    }
    %result_t = arith.truncf %product : !sum to !result_t
    %result = tile.transpose %result_t : !result_t -> !result
    tile.store %result, %y[%m, %n] : !result -> !array
    gpu.return
  }
}
