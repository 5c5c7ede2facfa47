// RUN: tile-opt %s --tile-lower-to-nvvm=target=sm_89 --split-input-file \
// RUN:   --verify-diagnostics=only-expected

// Each of these would make LLVM abort, or ptxas refuse the PTX.

gpu.module @kernels {
  // expected-error @+1 {{CUDA reserves the name 'WARP_SZ'; rename the kernel}}
  gpu.func @WARP_SZ() kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{CUDA reserves the name '__nv_sinf'}}
  gpu.func @__nv_sinf() kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{'tile.commit_group' needs TMA, which sm_89 lacks; compile for sm_90a}}
    tile.commit_group tma_store
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{'tile.wait_group' needs wgmma, which sm_89 lacks}}
    tile.wait_group wgmma 0
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{'tile.proxy_fence' needs the async proxy, which sm_89 lacks}}
    tile.proxy_fence
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%slot: i32, %parity: i1) kernel attributes {tile.num_warps = 1} {
    %b = tile.alloc : !tile.shared<2xi64>
    // expected-error @+1 {{'tile.mbarrier_wait' needs mbarrier.try_wait, which sm_89 lacks}}
    tile.mbarrier_wait %b[%slot], %parity : !tile.shared<2xi64>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%slot: i32) kernel attributes {tile.num_warps = 1} {
    %b = tile.alloc : !tile.shared<2xi64>
    // expected-error @+1 {{'tile.mbarrier_arrive' needs clusters, which sm_89 lacks}}
    tile.mbarrier_arrive cluster %b[%slot] : !tile.shared<2xi64>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{'nvvm.cp.async.bulk.wait_group' needs sm_90, but the target is sm_89}}
    nvvm.cp.async.bulk.wait_group 0
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%x: i64, %m: memref<f32>) kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{cannot compute on 'i128' in a kernel; use an integer of at most 64 bits}}
    %wide = arith.extsi %x : i64 to i128
    %f = arith.sitofp %wide : i128 to f32
    memref.store %f, %m[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%x: f32, %m: memref<f32>) kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{cannot compute on 'f128' in a kernel}}
    %wide = arith.extf %x : f32 to f128
    %square = arith.mulf %wide, %wide : f128
    %f = arith.truncf %square : f128 to f32
    memref.store %f, %m[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel attributes {tile.num_warps = 4, known_block_size = array<i32: 32, 4, 1>} {
    // expected-error @+1 {{expects the known_block_size of [32, 4, 1], but the kernel's warps make a block of [128, 1, 1]}}
    %y = gpu.thread_id y
    gpu.printf "%ld", %y : index
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{PTX cannot name a global 'my.table'}}
  memref.global @my.table : memref<4xi8, 3> = uninitialized
  gpu.func @k() kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i8
    %table = memref.get_global @my.table : memref<4xi8, 3>
    memref.store %zero, %table[%c0] : memref<4xi8, 3>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{CUDA reserves the name 'DONE'; rename the kernel}}
  gpu.func @DONE() kernel attributes {tile.num_warps = 1} {
    gpu.return
  }
}

// -----

!odd = memref<2xf32, strided<[2]>>
gpu.module @kernels {
  gpu.func @k(%src: !odd, %dst: !odd) kernel attributes {tile.num_warps = 1} {
    // expected-error @+1 {{cannot lower 'memref.copy' of a memref that may not be contiguous; use tile.load}}
    memref.copy %src, %dst : !odd to !odd
    gpu.return
  }
}

// -----

gpu.module @kernels {
  memref.global "private" @own : memref<2048xf32, 3> = uninitialized
  // expected-error @+1 {{memref.globals take 8192 bytes of shared memory, but beside its buffers sm_89 allows them 3072}}
  gpu.func @k(%x: f32, %i: index) kernel attributes {tile.num_warps = 1, tile.shared_bytes = 98304} {
    %own = memref.get_global @own : memref<2048xf32, 3>
    memref.store %x, %own[%i] : memref<2048xf32, 3>
    gpu.return
  }
}

// -----

!own = memref<12289xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  memref.global "private" @own : !own = uninitialized
  // expected-error @+1 {{take 49156 bytes of shared memory, but beside its buffers sm_89 allows them 49152}}
  gpu.func @k(%x: f32, %i: index) kernel attributes {tile.num_warps = 1} {
    %own = memref.get_global @own : !own
    memref.store %x, %own[%i] : !own
    gpu.return
  }
}
