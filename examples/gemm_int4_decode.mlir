// gemm_int4.mlir for a few rows of X, where reading W is all that takes time.
//
// The arrays are the same, and the grid is ceil(N/64),ceil(M/16). So small a tile
// has work for only four warps, so K is dealt out as a batch dimension, and the
// four sums are added at the end. On sm_90a, add tile.specialize_warps = true.
//
//   tile-run gemm_int4_decode.mlir --grid 3,1 --check --arg random:5x640 \
//     --arg random:136x640 --arg random:5x136 --arg zeros:5x136

!array = memref<?x?xbf16>
!packed = tensor<64x512xi4>
!shuffled = tensor<64x16x8x4xi4>
!ordered = tensor<64x16x4x8xi4>
!scales_t = tensor<4x64xbf16>
!scales = tensor<64x4xbf16>
!weights = tensor<64x512xbf16>
!weight_parts = tensor<64x4x128xbf16>
!left = tensor<4x64x128xbf16>
!inputs = tensor<16x512xbf16>
!input_parts = tensor<16x4x128xbf16>
!right = tensor<4x128x16xbf16>
!sums = tensor<4x64x16xf32>
!sum = tensor<64x16xf32>
!result_t = tensor<64x16xbf16>
!result = tensor<16x64xbf16>

gpu.module @kernels {
  gpu.func @gemm(%x: !array {tile.align = 16}, %w: memref<?x?xi4> {tile.align = 16},
                 %s: !array {tile.align = 16}, %y: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %group_size = arith.constant 128 : index
    %tile_m = arith.constant 16 : index
    %tile_n = arith.constant 64 : index
    %tile_k = arith.constant 512 : index
    %depth = memref.dim %x, %c1 : !array
    %column = gpu.block_id x
    %row = gpu.block_id y
    %n = arith.muli %column, %tile_n : index
    %m = arith.muli %row, %tile_m : index

    %zero = arith.constant dense<0.0> : !sums
    %products = scf.for %k = %c0 to %depth step %tile_k iter_args(%sums = %zero) -> !sums {
      %group = arith.divui %k, %group_size : index
      %stored = tile.load %w[%n, %k] : memref<?x?xi4> -> !packed
      %scales_t = tile.load %s[%group, %n] : !array -> !scales_t
      %inputs = tile.load %x[%m, %k] : !array -> !inputs

      %shuffled = tile.reshape %stored : !packed -> !shuffled
      %ordered = tile.transpose %shuffled {order = [0, 1, 3, 2]} : !shuffled -> !ordered
      %packed = tile.reshape %ordered : !ordered -> !packed
      %scales = tile.transpose %scales_t : !scales_t -> !scales
      %weights = tile.dequantize %packed, %scales : !packed, !scales -> !weights

      %weight_parts = tile.reshape %weights : !weights -> !weight_parts
      %input_parts = tile.reshape %inputs : !inputs -> !input_parts
      %left = tile.transpose %weight_parts {order = [1, 0, 2]} : !weight_parts -> !left
      %right = tile.transpose %input_parts {order = [1, 2, 0]} : !input_parts -> !right
      %more = tile.dot %left, %right, %sums {via = "mma_sync"} : !left, !right -> !sums
      scf.yield %more : !sums
    }
    %product = tile.reduce %products along 0 : !sums -> !sum {
    ^bb0(%first: f32, %second: f32):
      %both = arith.addf %first, %second : f32
      tile.yield %both : f32
    }
    %result_t = arith.truncf %product : !sum to !result_t
    %result = tile.transpose %result_t : !result_t -> !result
    tile.store %result, %y[%m, %n] : !result -> !array
    gpu.return
  }
}
