// RUN: tile-opt %s --tile-allocate-shared --convert-tile-to-nvvm --split-input-file --verify-diagnostics

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
gpu.module @kernels {
  gpu.func @no_scratch(%x: f32) kernel {
    %tile = tensor.splat %x : tensor<32x32xf32, #rows>
    // expected-error @+1 {{bytes of scratch and has 0}}
    %moved = tile.convert_layout %tile {tile.keep} : tensor<32x32xf32, #rows> -> tensor<32x32xf32, #columns>
    gpu.return
  }
}

// -----

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
gpu.module @kernels {
  gpu.func @scratch_is_a_view(%x: f32) kernel {
    %tile = tensor.splat %x : tensor<32x32xf32, #rows>
    %bytes = tile.alloc : !tile.shared<5000xi8>
    %view = tile.subview %bytes[1] : !tile.shared<5000xi8> -> !tile.shared<4096xi8>
    // expected-error @+1 {{expected a whole buffer without a layout as scratch}}
    %moved = tile.convert_layout %tile scratch(%view : !tile.shared<4096xi8>) {tile.keep}
        : tensor<32x32xf32, #rows> -> tensor<32x32xf32, #columns>
    gpu.return
  }
}
