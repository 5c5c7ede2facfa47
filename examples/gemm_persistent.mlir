// C = A * B^T in bf16 for sm_90a, by blocks that stay and take tile after tile,
// so that the loads of one tile overlap the store of the last.
//
// The matrices are as in gemm.mlir. Any even grid is right; a block for each
// multiprocessor is fastest. The two blocks of a cluster take neighbouring rows
// of tiles. They load the same tiles of B, which the compiler multicasts.
//
//   tile-run gemm_persistent.mlir --target sm_90a --grid 2 --check \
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
      kernel attributes {tile.num_warps = 8, known_cluster_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tile_m = arith.constant 128 : index
    %tile_n = arith.constant 256 : index
    %tile_k = arith.constant 64 : index
    %cluster_size = arith.constant 2 : index
    %band_rows = arith.constant 8 : index
    %height = memref.dim %c, %c0 : !array
    %width = memref.dim %c, %c1 : !array
    %depth = memref.dim %a, %c1 : !array

    // C is cut into `%rows` by `%columns` jobs, each for one cluster.
    %job_m = arith.muli %tile_m, %cluster_size : index
    %rows = arith.ceildivui %height, %job_m : index
    %columns = arith.ceildivui %width, %tile_n : index
    %jobs = arith.muli %rows, %columns : index
    %band_jobs = arith.muli %band_rows, %columns : index
    %cluster = gpu.cluster_id x
    %clusters = gpu.cluster_dim x
    %member = gpu.cluster_block_id x
    %member_m = arith.muli %member, %tile_m : index

    scf.for %job = %cluster to %jobs step %clusters {
      // Jobs go down the columns of one band of rows after another, so those
      // that run together share their operands in L2.
      %band = arith.divui %job, %band_jobs : index
      %in_band = arith.remui %job, %band_jobs : index
      %first_row = arith.muli %band, %band_rows : index
      %rows_left = arith.subi %rows, %first_row : index
      %rows_here = arith.minui %rows_left, %band_rows : index
      %column = arith.divui %in_band, %rows_here : index
      %in_column = arith.remui %in_band, %rows_here : index
      %row = arith.addi %first_row, %in_column : index
      %cluster_m = arith.muli %row, %job_m : index
      %m = arith.addi %cluster_m, %member_m : index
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
    }
    gpu.return
  }
}
