// C += A * B^T from bf16 into f32, for a C with too few tiles to fill the GPU.
//
// A is MxK, B is NxK and C is MxN, with K a multiple of 8 and N of 4. The grid is
// ceil(M/128),ceil(N/128),S for any S. The S blocks of a tile take turns along K,
// and each adds its part to C.
//
//   tile-run gemm_split_k.mlir --grid 1,2,3 --check \
//     --arg random:100x520 --arg random:136x520 --arg zeros:100x136

!array = memref<?x?xbf16>
!sums = memref<?x?xf32>
!left = tensor<128x64xbf16>
!right = tensor<128x64xbf16>
!right_t = tensor<64x128xbf16>
!sum = tensor<128x128xf32>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: !sums {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c1 = arith.constant 1 : index
    %tile_m = arith.constant 128 : index
    %tile_n = arith.constant 128 : index
    %tile_k = arith.constant 64 : index
    %depth = memref.dim %a, %c1 : !array

    %row = gpu.block_id x
    %column = gpu.block_id y
    %part = gpu.block_id z
    %parts = gpu.grid_dim z
    %m = arith.muli %row, %tile_m : index
    %n = arith.muli %column, %tile_n : index
    %first = arith.muli %part, %tile_k : index
    %step = arith.muli %parts, %tile_k : index

    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %first to %depth step %step iter_args(%sum = %zero) -> !sum {
      %left = tile.load %a[%m, %k] : !array -> !left
      %right = tile.load %b[%n, %k] : !array -> !right
      %right_t = tile.transpose %right : !right -> !right_t
      %more = tile.dot %left, %right_t, %sum : !left, !right_t -> !sum
      scf.yield %more : !sum
    }
    tile.atomic_add %product, %c[%m, %n] : !sum -> !sums
    gpu.return
  }
}
