// C = A * B^T in bf16. The compiler supplies the layouts, the ring of buffers,
// the copies and the barriers, and on sm_90a wgmma and a producer warp.
//
// A is MxK, B is NxK and C is MxN, for any M, and N and K that are multiples
// of 8. A block computes 128x256 of C, and the grid is G,ceil(N/256),ceil(M/128/G).
// Blocks start in that order, so those that run together cover a band of G rows
// of tiles and share their operands in L2. G = 8 suits large matrices.
//
//   tile-run gemm.mlir --grid 2,2,1 --check \
//     --arg random:200x136 --arg random:264x136 --arg zeros:200x264

!array = memref<?x?xbf16>
!left = tensor<128x64xbf16>
!right = tensor<256x64xbf16>
!right_t = tensor<64x256xbf16>
!sum = tensor<128x256xf32>
!result = tensor<128x256xbf16>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tile_m = arith.constant 128 : index
    %tile_n = arith.constant 256 : index
    %tile_k = arith.constant 64 : index
    %depth = memref.dim %a, %c1 : !array

    %x = gpu.block_id x
    %column = gpu.block_id y
    %band = gpu.block_id z
    %band_rows = gpu.grid_dim x
    %first_row = arith.muli %band, %band_rows : index
    %row = arith.addi %first_row, %x : index
    %m = arith.muli %row, %tile_m : index
    %n = arith.muli %column, %tile_n : index

    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %tile_k iter_args(%sum = %zero) -> !sum {
      %left = tile.load %a[%m, %k] : !array -> !left
      %right = tile.load %b[%n, %k] : !array -> !right
      %right_t = tile.transpose %right : !right -> !right_t
      %more = tile.dot %left, %right_t, %sum : !left, !right_t -> !sum
      scf.yield %more : !sum
    }
    %result = arith.truncf %product : !sum to !result
    tile.store %result, %c[%m, %n] : !result -> !array
    gpu.return
  }
}
