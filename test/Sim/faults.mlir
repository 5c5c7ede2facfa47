// Faults as a user sees them: at the source lines of tile IR.

// RUN: not tile-run %s --kernel overlap --device sim --grid 8 --arg iota --arg zeros 2>&1 | FileCheck %s --check-prefix=BLOCKS
// RUN: not tile-run %s --kernel overlap --device sim --grid 8 --arg iota --arg zeros --jobs 1 2>&1 | FileCheck %s --check-prefix=BLOCKS

// Without the barrier that the compiler inserts.
// RUN: tile-opt %s --tile-lower-to-nvvm --mlir-print-debuginfo | grep -v nvvm.barrier0 > %t
// RUN: not tile-run %t --kernel turn --device sim --arg iota --arg zeros 2>&1 | FileCheck %s --check-prefix=THREADS

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 1], order = [0, 1]}>
!swizzled = !tile.shared<32x32xf32, #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>>

gpu.module @kernels {
  gpu.func @overlap(%src: memref<256xf32>, %dst: memref<256xf32>) kernel attributes {tile.num_warps = 1} {
    %c24 = arith.constant 24 : index
    %block = gpu.block_id x
    %start = arith.muli %block, %c24 : index
    %tile = tile.load %src[%start] : memref<256xf32> -> tensor<32xf32>
    // BLOCKS: faults.mlir:[[#@LINE+3]]:5: error: race between blocks: thread 0 writes element [24] of argument 1, which thread {{[0-9]+}} of block [0, 0, 0] wrote
    // BLOCKS: note: in block [1, 0, 0]
    // BLOCKS: note: thread {{[0-9]+}} of block [0, 0, 0] wrote it here
    tile.store %tile, %dst[%start] : tensor<32xf32> -> memref<256xf32>
    gpu.return
  }

  gpu.func @turn(%src: memref<32x32xf32>, %dst: memref<32x32xf32>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %src[%c0, %c0] : memref<32x32xf32> -> tensor<32x32xf32, #rows>
    %buffer = tile.alloc {tile.keep} : !swizzled
    tile.local_store %tile, %buffer {tile.keep} : tensor<32x32xf32, #rows> -> !swizzled
    // Thread i writes column i and reads row i.
    // THREADS: faults.mlir:[[#@LINE+3]]:{{[0-9]+}}: error: race in shared memory: thread 1 reads element [1, 0] of the 32x32 buffer, which thread 0 wrote
    // THREADS: faults.mlir:[[#@LINE-3]]:{{[0-9]+}}: note: thread 0 wrote it here
    // THREADS: faults.mlir:[[#@LINE-5]]:{{[0-9]+}}: note: the buffer is allocated here
    %turned = tile.local_load %buffer {tile.keep} : !swizzled -> tensor<32x32xf32, #columns>
    tile.store %turned, %dst[%c0, %c0] : tensor<32x32xf32, #columns> -> memref<32x32xf32>
    gpu.return
  }
}
