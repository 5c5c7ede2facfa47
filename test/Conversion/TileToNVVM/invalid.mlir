// RUN: tile-opt %s --convert-tile-to-nvvm --tile-convert-kernel-to-llvm --split-input-file \
// RUN:   --verify-diagnostics

// expected-error @+1 {{cannot lower tile ops outside a kernel}}
func.func @host() {
  %b = tile.alloc : !tile.shared<4xf32>
  return
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{PTX cannot name a kernel 'a.b'}}
  gpu.func @a.b() kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{its warps have 64 lanes; run --tile-retarget-warps first}}
  gpu.func @k() kernel attributes {tile.num_warps = 1, tile.warp_size = 64} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{expected a memref in global memory, got the memory space 3}}
  gpu.func @k(%m: memref<4xf32, 3>) kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{cannot pass 'vector<4xf32>' to a kernel}}
  gpu.func @k(%v: vector<4xf32>) kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%m: memref<4xf32>, %i: index) kernel {
    // expected-error @+1 {{a tile has no layout; run --tile-assign-layouts first}}
    %t = tile.load %m[%i] : memref<4xf32> -> tensor<4xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel {
    // expected-error @+1 {{it has a token; run --tile-lower-async first}}
    %k = tile.no_token
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel {
    // expected-error @+1 {{it has no offset; run --tile-allocate-shared first}}
    %b = tile.alloc : !tile.shared<4xf32>
    gpu.return
  }
}

// -----

#lanes = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
gpu.module @kernels {
  gpu.func @k(%x: f32) kernel attributes {tile.num_warps = 1} {
    %t = tensor.splat %x : tensor<64xf32, #lanes>
    // expected-error @+1 {{its layouts need data to move between threads; run --tile-expand-conversions first}}
    %s = tile.extract_slice %t[1] : tensor<64xf32, #lanes> -> tensor<32xf32, #lanes>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%m: memref<64xf32> {tile.align = 16}, %i: index) kernel {
    %b = tile.alloc {offset = 0} : !tile.shared<64xf32>
    // expected-error @+1 {{cannot copy with TMA: sm_80 lacks it}}
    tile.tma_store %b, %m[%i] : !tile.shared<64xf32> -> memref<64xf32>
    gpu.return
  }
}

// -----

module attributes {gpu.container_module, tile.target = "sm_90a"} {
  gpu.module @kernels {
    gpu.func @k(%m: memref<64xf32> {tile.align = 16}, %i: index) kernel {
      %b = tile.alloc {offset = 0} : !tile.shared<64xf32>
      tile.tma_store %b, %m[%i] : !tile.shared<64xf32> -> memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%m: memref<64xf32>, %n: index) {
    // expected-error @+1 {{gpu.launch_func cannot pass the tensor maps}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<64xf32>, %n : index)
    return
  }
}
