// C = A * B^T from fp4 into f32: a pipelined loop over tiles of 256x128 bytes, in
// which the dot, the widening and the copies are each cut in four along K.
//
// A is MxK and B is NxK, two elements a byte, with K a multiple of 32. C is MxN,
// with N a multiple of 4. The grid is ceil(M/256),ceil(N/64).
//
// The copies' layout has 64 lanes, and one pass of it spans all 128 bytes of a row.
// The compiler reshapes threadsPerWarp so that it spans 32. See docs/slicing.md.
//
//   tile-run gemm_fp4.mlir --grid 2,2 --check \
//     --arg random:300x272 --arg random:100x272 --arg zeros:300x100

#wide = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8], warpsPerCTA = [8, 1], order = [1, 0]}>

!bytes = memref<?x?xi8>
!left_buffer = !tile.shared<256x128xi8>
!right_buffer = !tile.shared<64x128xi8>
!left = tensor<256x256xf4E2M1FN>
!right = tensor<64x256xf4E2M1FN>
!right_t = tensor<256x64xf4E2M1FN>
!sum = tensor<256x64xf32>

gpu.module @kernels {
  gpu.func @gemm(%a: !bytes {tile.align = 16}, %b: !bytes {tile.align = 16},
                 %c: memref<?x?xf32> {tile.align = 16})
      kernel attributes {tile.num_warps = 8, tile.warp_size = 64} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c256 = arith.constant 256 : index
    %depth = memref.dim %a, %c1 : !bytes
    %row = gpu.block_id x
    %column = gpu.block_id y
    %m = arith.muli %row, %c256 : index
    %n = arith.muli %column, %c64 : index

    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c128 iter_args(%sum = %zero) -> !sum {
      %left_buffer = tile.alloc : !left_buffer
      %right_buffer = tile.alloc : !right_buffer
      %left_copied = tile.async_copy %a[%m, %k], %left_buffer
          {via = "cp_async", layout = #wide} : !bytes -> !left_buffer
      %right_copied = tile.async_copy %b[%n, %k], %right_buffer
          {via = "cp_async", layout = #wide} : !bytes -> !right_buffer
      tile.async_wait %left_copied, %right_copied

      %left_bytes = tile.local_load %left_buffer : !left_buffer -> tensor<256x128xi8>
      %right_bytes = tile.local_load %right_buffer : !right_buffer -> tensor<64x128xi8>
      %left = tile.bitcast %left_bytes : tensor<256x128xi8> -> !left
      %right = tile.bitcast %right_bytes : tensor<64x128xi8> -> !right
      %right_t = tile.transpose %right : !right -> !right_t
      %more = tile.dot %left, %right_t, %sum {split = [1, 1, 4]} : !left, !right_t -> !sum
      scf.yield %more : !sum
    }
    tile.store %product, %c[%m, %n] : !sum -> memref<?x?xf32>
    gpu.return
  }
}
