// Y = X * W^T, from bf16 activations and int4 weights with a scale for each 128
// along K. For a few rows of X, see gemm_int4_decode.mlir.
//
// X is MxK, W is NxK, its scales are (K/128)xN and Y is MxN, with K a multiple of
// 128 and N of 8. The grid is ceil(N/64),ceil(M/128).
//
// Each 32 weights of a row are stored shuffled, weight 8i + j at place 4j + i. A
// word then holds just what one thread gives the tensor cores, in the order that
// is cheapest to widen. For weights in plain order, dequantize %stored itself.
//
//   tile-run gemm_int4.mlir --grid 3,1 --check --arg random:50x384 \
//     --arg random:136x384 --arg random:3x136 --arg zeros:50x136

!array = memref<?x?xbf16>
!packed = tensor<64x256xi4>
!shuffled = tensor<64x8x8x4xi4>
!ordered = tensor<64x8x4x8xi4>
!scales_t = tensor<2x64xbf16>
!scales = tensor<64x2xbf16>
!weights = tensor<64x256xbf16>
!inputs = tensor<128x256xbf16>
!inputs_t = tensor<256x128xbf16>
!sum = tensor<64x128xf32>
!result_t = tensor<64x128xbf16>
!result = tensor<128x64xbf16>

gpu.module @kernels {
  gpu.func @gemm(%x: !array {tile.align = 16}, %w: memref<?x?xi4> {tile.align = 16},
                 %s: !array {tile.align = 16}, %y: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 4} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %group_size = arith.constant 128 : index
    %tile_m = arith.constant 128 : index
    %tile_n = arith.constant 64 : index
    %tile_k = arith.constant 256 : index
    %depth = memref.dim %x, %c1 : !array
    %column = gpu.block_id x
    %row = gpu.block_id y
    %n = arith.muli %column, %tile_n : index
    %m = arith.muli %row, %tile_m : index

    // Y^T = W * X^T, since only the left operand of wgmma can come from registers.
    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %tile_k iter_args(%sum = %zero) -> !sum {
      %group = arith.divui %k, %group_size : index
      %stored = tile.load %w[%n, %k] : memref<?x?xi4> -> !packed
      %scales_t = tile.load %s[%group, %n] : !array -> !scales_t
      %inputs = tile.load %x[%m, %k] : !array -> !inputs

      // These three move no data.
      %shuffled = tile.reshape %stored : !packed -> !shuffled
      %ordered = tile.transpose %shuffled {order = [0, 1, 3, 2]} : !shuffled -> !ordered
      %packed = tile.reshape %ordered : !ordered -> !packed

      %scales = tile.transpose %scales_t : !scales_t -> !scales
      %weights = tile.dequantize %packed, %scales : !packed, !scales -> !weights
      %inputs_t = tile.transpose %inputs : !inputs -> !inputs_t
      // Each piece is widened while the one before it is multiplied.
      %more = tile.dot %weights, %inputs_t, %sum {split = [1, 1, 4]} : !weights, !inputs_t -> !sum
      scf.yield %more : !sum
    }
    %result_t = arith.truncf %product : !sum to !result_t
    %result = tile.transpose %result_t : !result_t -> !result
    tile.store %result, %y[%m, %n] : !result -> !array
    gpu.return
  }
}
