// A scan or a reduction works on registers whose bases mix the bits of its
// dimension with each other and with those of another.
// RUN: tile-run %s --device sim --check --arg random --arg zeros --arg zeros

#mixed = #tile.linear<{register = [[1, 32], [0, 96], [1, 0]], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], warp = [], block = []}>
!tile = tensor<2x128xi32, #mixed>
gpu.module @kernels {
  gpu.func @sums(%in: memref<2x128xi32>, %prefixes: memref<2x128xi32>, %totals: memref<2xi32>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0, %c0] {tile.keep} : memref<2x128xi32> -> !tile
    %s = tile.scan %t along 1 : !tile -> !tile {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    tile.store %s, %prefixes[%c0, %c0] : !tile -> memref<2x128xi32>
    %r = tile.reduce %t along 1 : !tile -> tensor<2xi32> {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    tile.store %r, %totals[%c0] : tensor<2xi32> -> memref<2xi32>
    gpu.return
  }
}
