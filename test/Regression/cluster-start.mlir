// No block signals another's mbarrier before that block has initialised it.

// RUN: split-file %s %t
// RUN: tile-run %t/multicast.mlir --device sim --grid 2 --arg iota --arg zeros --save 1=%t/got.npy
// RUN: %python -c "import numpy as np; assert (np.load('%t/got.npy').flat == np.arange(4096)).all()"
// RUN: not tile-compile %t/alone.mlir --target sm_90a 2>&1 | FileCheck %s

// CHECK: error: a block signals the mbarriers of others, {{.*}} add a tile.producer_warp

//--- multicast.mlir
!array = memref<64x64xi16>
!buffer = !tile.shared<64x64xi16, #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>>
!barrier = !tile.shared<1xi64>
gpu.module @kernels {
  gpu.func @k(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16}) kernel
      attributes {known_cluster_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %slot = arith.constant 0 : i32
    %parity = arith.constant false
    %barrier = tile.alloc : !barrier
    %buffer = tile.alloc : !buffer
    tile.mbarrier_init %barrier : !barrier
    tile.producer_warp {
      tile.tma_load %src[%c0, %c0], %buffer, %barrier[%slot] {multicast} : !array -> !buffer, !barrier
    }
    tile.mbarrier_wait %barrier[%slot], %parity : !barrier for %buffer : !buffer
    %block = gpu.block_id x
    %isSecond = arith.cmpi ne, %block, %c0 : index
    scf.if %isSecond {
      %tile = tile.local_load %buffer : !buffer -> tensor<64x64xi16>
      tile.store %tile, %dst[%c0, %c0] : tensor<64x64xi16> -> !array
    }
    gpu.return
  }
}

//--- alone.mlir
!barrier = !tile.shared<1xi64>
gpu.module @kernels {
  gpu.func @k() kernel attributes {known_cluster_size = array<i32: 2, 1, 1>} {
    %slot = arith.constant 0 : i32
    %parity = arith.constant false
    %barrier = tile.alloc : !barrier
    tile.mbarrier_init %barrier {arrivals = 8 : i32} : !barrier
    tile.mbarrier_arrive cluster %barrier[%slot] : !barrier
    tile.mbarrier_wait %barrier[%slot], %parity : !barrier
    gpu.return
  }
}
