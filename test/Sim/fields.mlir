// Races are judged by the element, not by the byte or the word that an access names.

// Each block reads and writes 3 elements, up to the middle of the array's last byte.
// RUN: tile-run %s --kernel blocks --check --grid 5 --arg random --arg 3
// RUN: not tile-run %s --kernel blocks --device sim --grid 5 --arg random --arg 2 2>&1 | FileCheck %s --check-prefix=BLOCKS

// RUN: tile-run %s --kernel threads --check --arg random --arg zeros
// RUN: tile-opt %s --tile-lower-to-nvvm --mlir-print-debuginfo > %t
// RUN: grep -v nvvm.barrier0 %t | not tile-run - --kernel threads --device sim --arg random --arg zeros 2>&1 | FileCheck %s --check-prefix=THREADS

// Without the atomics, a thread overwrites its neighbours.
// RUN: sed 's/red.shared.or.b32/st.shared.b32/' %t | not tile-run - --kernel threads --device sim --arg random --arg zeros 2>&1 | FileCheck %s --check-prefix=PLAIN

#one = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#pairs = #tile.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>

gpu.module @kernels {
  gpu.func @blocks(%array: memref<15xi4>, %step: index) kernel attributes {tile.num_warps = 1} {
    %block = gpu.block_id x
    %start = arith.muli %block, %step : index
    // BLOCKS: fields.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: race between blocks: thread 0 reads element [2] of argument 0, which thread 2 of block [0, 0, 0] wrote
    %tile = tile.load %array[%start] : memref<15xi4> -> tensor<3xi4>
    %twice = arith.addi %tile, %tile : tensor<3xi4>
    tile.store %twice, %array[%start] : tensor<3xi4> -> memref<15xi4>
    gpu.return
  }

  gpu.func @threads(%src: memref<64xi4>, %dst: memref<64xi4>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %src[%c0] : memref<64xi4> -> tensor<64xi4, #one>
    %buffer = tile.alloc {tile.keep} : !tile.shared<64xi4, #tile.cute<"64:1">>
    // PLAIN: fields.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: race in shared memory: thread 0 writes element [1] of the 64 buffer, which thread 1 wrote
    tile.local_store %tile, %buffer {tile.keep} : tensor<64xi4, #one> -> !tile.shared<64xi4, #tile.cute<"64:1">>
    // THREADS: fields.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: race in shared memory: thread 0 reads element [1] of the 64 buffer, which thread 1 wrote
    %back = tile.local_load %buffer {tile.keep} : !tile.shared<64xi4, #tile.cute<"64:1">> -> tensor<64xi4, #pairs>
    tile.store %back, %dst[%c0] : tensor<64xi4, #pairs> -> memref<64xi4>
    gpu.return
  }
}
