// Lanes that hold only excess still load, so a barrier must precede the load
// although each thread reads back the elements that it stored.
// RUN: tile-run %s --device sim --check --arg random --arg zeros

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>
!tile = tensor<64x3xi16, #rows>
gpu.module @kernels {
  gpu.func @round_trip(%in: memref<64x3xi16>, %out: memref<64x3xi16>) kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !tile.shared<64x3xi16>
    %t = tile.load %in[%c0, %c0] : memref<64x3xi16> -> !tile
    tile.local_store %t, %b : !tile -> !tile.shared<64x3xi16>
    %u = tile.local_load %b : !tile.shared<64x3xi16> -> !tile
    tile.store %u, %out[%c0, %c0] : !tile -> memref<64x3xi16>
    gpu.return
  }
}
