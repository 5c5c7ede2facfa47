// Why does the profiler report excessive shared wavefronts?
//
// C = A * B^T in bf16, with 64x64x64 tiles, four stages and 256 threads. The
// layouts are written as a CUTLASS user chose them. The buffers are free of
// conflicts, and yet each cp.async takes 8 wavefronts where 4 would do. The
// report says why, and what to change:
//
//   tile-compile wavefronts.mlir --target sm_90a --report text
//   tile-run wavefronts.mlir --grid 2,1 --check \
//     --arg random:128x256 --arg random:64x256 --arg zeros:128x64
//
// Without the layouts and the copies' options there is no excess.

// In CuTe, the threads (64,4):(4,1) with 1x8 values each.
#threads = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [8, 1], order = [1, 0]}>
#atom = #tile.cute<"Sw<3,3,3> o (32,32):(32,1)">

// Rows are 4096 bytes apart, so K is at most 2048.
!input = memref<?x?xbf16, strided<[2048, 1]>>
!output = memref<?x?xbf16>
!ring = !tile.shared<4x64x64xbf16, #atom>
!stage = !tile.shared<64x64xbf16>
!sum = tensor<64x64xf32>
!token = !tile.token

gpu.module @kernels {
  gpu.func @gemm(%a: !input {tile.align = 16}, %b: !input {tile.align = 16},
                 %c: !output {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c192 = arith.constant 192 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %m = arith.muli %x, %c64 : index
    %n = arith.muli %y, %c64 : index
    %depth = memref.dim %a, %c1 : !input

    // Start the first three stages.
    %ring_a = tile.alloc : !ring
    %ring_b = tile.alloc : !ring
    %a0 = tile.stage %ring_a[%c0] : !ring -> !stage
    %b0 = tile.stage %ring_b[%c0] : !ring -> !stage
    %a1 = tile.stage %ring_a[%c1] : !ring -> !stage
    %b1 = tile.stage %ring_b[%c1] : !ring -> !stage
    %a2 = tile.stage %ring_a[%c2] : !ring -> !stage
    %b2 = tile.stage %ring_b[%c2] : !ring -> !stage
    %ka0 = tile.async_copy %a[%m, %c0], %a0 {cache = "ca", layout = #threads} : !input -> !stage
    %kb0 = tile.async_copy %b[%n, %c0], %b0 {cache = "ca", layout = #threads} : !input -> !stage
    %ka1 = tile.async_copy %a[%m, %c64], %a1 {cache = "ca", layout = #threads} : !input -> !stage
    %kb1 = tile.async_copy %b[%n, %c64], %b1 {cache = "ca", layout = #threads} : !input -> !stage
    %ka2 = tile.async_copy %a[%m, %c128], %a2 {cache = "ca", layout = #threads} : !input -> !stage
    %kb2 = tile.async_copy %b[%n, %c128], %b2 {cache = "ca", layout = #threads} : !input -> !stage

    // Each trip multiplies the stage `%read`, and refills `%write`, which the
    // trip before it read.
    %zero = arith.constant dense<0.0> : !sum
    %loop:9 = scf.for %k = %c0 to %depth step %c64
        iter_args(%sum = %zero, %read = %c0, %write = %c3, %ka = %ka0, %kb = %kb0,
                  %ka_next = %ka1, %kb_next = %kb1, %ka_last = %ka2, %kb_last = %kb2)
        -> (!sum, index, index, !token, !token, !token, !token, !token, !token) {
      tile.async_wait %ka, %kb

      %ahead = arith.addi %k, %c192 : index
      %more = arith.cmpi slt, %ahead, %depth : index
      %free_a = tile.stage %ring_a[%write] : !ring -> !stage
      %free_b = tile.stage %ring_b[%write] : !ring -> !stage
      %ka_new = tile.async_copy %a[%m, %ahead], %free_a if %more
          {cache = "ca", layout = #threads} : !input -> !stage
      %kb_new = tile.async_copy %b[%n, %ahead], %free_b if %more
          {cache = "ca", layout = #threads} : !input -> !stage

      %full_a = tile.stage %ring_a[%read] : !ring -> !stage
      %full_b = tile.stage %ring_b[%read] : !ring -> !stage
      %full_bt = tile.transpose %full_b : !stage -> !stage
      %more_sum = tile.dot %full_a, %full_bt, %sum {via = "mma_sync"} : !stage, !stage -> !sum

      %after = arith.addi %read, %c1 : index
      %read_next = arith.andi %after, %c3 : index
      scf.yield %more_sum, %read_next, %read,
          %ka_next, %kb_next, %ka_last, %kb_last, %ka_new, %kb_new
          : !sum, index, index, !token, !token, !token, !token, !token, !token
    }

    %result = arith.truncf %loop#0 : !sum to tensor<64x64xbf16>
    tile.store %result, %c[%m, %n] : tensor<64x64xbf16> -> !output
    gpu.return
  }
}
