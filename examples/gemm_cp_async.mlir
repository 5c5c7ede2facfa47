// C = A * B^T in bf16, with a hand-written ring of three stages that cp.async fills.
//
// A is MxK, B is NxK and C is MxN, for any M, and N and K that are multiples
// of 8. A block computes 128x128 of C, so the grid is ceil(M/128),ceil(N/128):
//
//   tile-run gemm_cp_async.mlir --grid 2,2 --check \
//     --arg random:200x136 --arg random:256x136 --arg zeros:200x256
//
// gemm.mlir leaves such a ring to the compiler. Here too it supplies the layouts,
// barriers and bounds tests, and with "tma" for each "cp_async" the mbarriers.

!array = memref<?x?xbf16>
!ring = !tile.shared<3x128x64xbf16>
!stage = !tile.shared<128x64xbf16>
!sum = tensor<128x128xf32>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 4} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %m = arith.muli %x, %c128 : index
    %n = arith.muli %y, %c128 : index
    %depth = memref.dim %a, %c1 : !array

    // Start the first two stages.
    %ring_a = tile.alloc : !ring
    %ring_b = tile.alloc : !ring
    %a0 = tile.stage %ring_a[%c0] : !ring -> !stage
    %b0 = tile.stage %ring_b[%c0] : !ring -> !stage
    %a1 = tile.stage %ring_a[%c1] : !ring -> !stage
    %b1 = tile.stage %ring_b[%c1] : !ring -> !stage
    %ka0 = tile.async_copy %a[%m, %c0], %a0 {via = "cp_async"} : !array -> !stage
    %kb0 = tile.async_copy %b[%n, %c0], %b0 {via = "cp_async"} : !array -> !stage
    %ka1 = tile.async_copy %a[%m, %c64], %a1 {via = "cp_async"} : !array -> !stage
    %kb1 = tile.async_copy %b[%n, %c64], %b1 {via = "cp_async"} : !array -> !stage

    // Each trip multiplies the stage `%read`, and refills `%write`, which the
    // trip before it read.
    %zero = arith.constant dense<0.0> : !sum
    %loop:7 = scf.for %k = %c0 to %depth step %c64
        iter_args(%sum = %zero, %read = %c0, %write = %c2,
                  %ka = %ka0, %kb = %kb0, %ka_next = %ka1, %kb_next = %kb1)
        -> (!sum, index, index, !tile.token, !tile.token, !tile.token, !tile.token) {
      tile.async_wait %ka, %kb

      %ahead = arith.addi %k, %c128 : index
      %more = arith.cmpi slt, %ahead, %depth : index
      %free_a = tile.stage %ring_a[%write] : !ring -> !stage
      %free_b = tile.stage %ring_b[%write] : !ring -> !stage
      %ka_new = tile.async_copy %a[%m, %ahead], %free_a if %more {via = "cp_async"}
          : !array -> !stage
      %kb_new = tile.async_copy %b[%n, %ahead], %free_b if %more {via = "cp_async"}
          : !array -> !stage

      %full_a = tile.stage %ring_a[%read] : !ring -> !stage
      %full_b = tile.stage %ring_b[%read] : !ring -> !stage
      %full_bt = tile.transpose %full_b : !stage -> !tile.shared<64x128xbf16>
      %more_sum = tile.dot %full_a, %full_bt, %sum {via = "mma_sync", split = [1, 1, 4]}
          : !stage, !tile.shared<64x128xbf16> -> !sum

      %wraps = arith.cmpi eq, %read, %c2 : index
      %after = arith.addi %read, %c1 : index
      %read_next = arith.select %wraps, %c0, %after : index
      scf.yield %more_sum, %read_next, %read, %ka_next, %kb_next, %ka_new, %kb_new
          : !sum, index, index, !tile.token, !tile.token, !tile.token, !tile.token
    }

    %result = arith.truncf %loop#0 : !sum to tensor<128x128xbf16>
    tile.store %result, %c[%m, %n] : tensor<128x128xbf16> -> !array
    gpu.return
  }
}
