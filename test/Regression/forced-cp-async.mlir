// A forced cp.async is obeyed whenever the layouts that are left out allow it.
// DEFINE: %{run} = tile-run %s --device sim --check --arg random --arg zeros --stats --kernel
// RUN: %{run} less_than_a_warp 2>&1 | FileCheck %s --check-prefix=CG
// RUN: %{run} column_major 2>&1 | FileCheck %s --check-prefix=CA
// CG: cp.async.cg
// CA: cp.async.ca

!columns = memref<16x32xbf16, strided<[1, 16]>>
#pairs = #tile.blocked<{sizePerThread = [2, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 4], order = [0, 1]}>
gpu.module @kernels {
  gpu.func @less_than_a_warp(%in: memref<4x8xbf16>, %out: memref<4x8xbf16>) kernel {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !tile.shared<4x8xbf16>
    %k = tile.async_copy %in[%c0, %c0], %b {cache = "cg"} : memref<4x8xbf16> -> !tile.shared<4x8xbf16>
    tile.async_wait %k
    %l = tile.async_store %b, %out[%c0, %c0] : !tile.shared<4x8xbf16> -> memref<4x8xbf16>
    gpu.return
  }

  // The reader would rather have the buffer row-major.
  gpu.func @column_major(%in: !columns, %out: memref<16x32xbf16>) kernel attributes {tile.num_warps = 16} {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !tile.shared<16x32xbf16>
    %k = tile.async_copy %in[%c0, %c0], %b {via = "cp_async", layout = #pairs} : !columns -> !tile.shared<16x32xbf16>
    tile.async_wait %k
    %l = tile.async_store %b, %out[%c0, %c0] : !tile.shared<16x32xbf16> -> memref<16x32xbf16>
    gpu.return
  }
}
