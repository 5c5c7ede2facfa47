// RUN: tile-run %s --device sim --check --arg random --arg zeros

// An i4 turns negative at 8, so this mask changes within a vector of 16 bytes.
gpu.module @kernels {
  gpu.func @mask(%from: memref<512xi8>, %to: memref<512xi8>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant dense<0> : tensor<512xi4>
    %counts = tile.iota along 0 : tensor<512xi4>
    %mask = arith.cmpi slt, %counts, %zero : tensor<512xi4>
    %t = tile.load %from[%c0] : memref<512xi8> -> tensor<512xi8>
    tile.masked_store %t, %to[%c0] mask(%mask : tensor<512xi1>) : tensor<512xi8> -> memref<512xi8>
    gpu.return
  }
}
