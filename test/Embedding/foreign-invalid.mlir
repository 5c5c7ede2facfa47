// RUN: tile-foreign-opt %s --split-input-file --verify-diagnostics --tile-check-kernels --convert-tile-to-nvvm

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 4} {
    %b = tile.alloc : !tile.shared<32xi16>
    // expected-error @+1 {{'test.add_index' has a region, a buffer or a token}}
    %t = "test.add_index"(%b) : (!tile.shared<32xi16>) -> tensor<32xi16>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 4} {
    %a = arith.constant dense<0> : tensor<64xi16>
    // expected-error @+1 {{leaves the layouts of tiles of different shapes open}}
    %t = "test.add_index"(%a) : (tensor<64xi16>) -> tensor<32xi16>
    gpu.return
  }
}

// -----

#one = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 4} {
    // expected-error @+1 {{: the layout has 1 warp, but the kernel has 4}}
    %t = "test.add_index"() {layout = #one} : () -> tensor<32xi16>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 4} {
    // expected-error @+1 {{expected [] to give every element of a 32 tile to some thread}}
    %t = "test.add_index"() : () -> tensor<32xi16, []>
    gpu.return
  }
}

// -----

#one = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{a tile lacks the layout that it needs; run --tile-expand-conversions first}}
    %t = "test.add_index"() {layout = [#one]} : () -> tensor<32xi16, #one>
    gpu.return
  }
}
