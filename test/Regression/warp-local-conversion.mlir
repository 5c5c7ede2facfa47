// A conversion whose data stays within each warp has no barrier of its own, so
// the buffer needs one between its store and its load.
// RUN: tile-run %s --device sim --arg random --arg zeros --check --stats | FileCheck %s
// CHECK: bar.warp

#rows = #tile.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [2, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [32, 1], threadsPerWarp = [1, 32], warpsPerCTA = [2, 1], order = [0, 1]}>
#across = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 2], order = [1, 0]}>
!array = memref<64x32xf32>
!buffer = !tile.shared<64x32xf32>

gpu.module @kernels {
  gpu.func @kernel(%in: !array, %out: !array) kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !buffer
    %t = tile.load %in[%c0, %c0] : !array -> tensor<64x32xf32, #rows>
    tile.local_store %t, %buffer {tile.keep} : tensor<64x32xf32, #rows> -> !buffer
    %u = tile.convert_layout %t {tile.keep} : tensor<64x32xf32, #rows> -> tensor<64x32xf32, #columns>
    %v = tile.local_load %buffer {tile.keep} : !buffer -> tensor<64x32xf32, #across>
    tile.store %v, %out[%c0, %c0] : tensor<64x32xf32, #across> -> !array
    gpu.return
  }
}
