// RUN: tile-opt %s --tile-lower-to-nvvm=target=sm_90a --verify-roundtrip 2>/dev/null | FileCheck %s

// Which instructions each op becomes. The values are tested by tile-run.

#rows = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [16, 2], warpsPerCTA = [1, 1], order = [1, 0]}>
#halves = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [1, 1], order = [1, 0]}>
#mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, 8]}>
#dense = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !tile.shared<16x16xf16, #dense>

gpu.module @kernels {
  // CHECK-LABEL: llvm.func @interior
  // CHECK-SAME: nvvm.reqntid = array<i32: 32, 1, 1>
  // CHECK-SAME: threads = 32
  // CHECK-NOT: llvm.cond_br
  // CHECK: llvm.load {{.*}} !llvm.ptr<1> -> vector<4xi32>
  // CHECK: llvm.store {{.*}} vector<4xi32>, !llvm.ptr<1>
  // CHECK-NEXT: llvm.return
  gpu.func @interior(%in: memref<16x16xf16> {tile.align = 16}, %out: memref<16x16xf16> {tile.align = 16})
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0, %c0] : memref<16x16xf16> -> tensor<16x16xf16, #rows>
    tile.store %t, %out[%c0, %c0] : tensor<16x16xf16, #rows> -> memref<16x16xf16>
    gpu.return
  }

  // A start that is not promised is tested, and has a path of single elements.
  // CHECK-LABEL: llvm.func @unknown_start
  // CHECK: ld.global.v4.b32
  // CHECK: llvm.cond_br
  // CHECK-COUNT-8: ld.global.b16
  gpu.func @unknown_start(%in: memref<?x?xf16> {tile.align = 16}, %j: index)
      kernel attributes {tile.num_warps = 1} {
    %t = tile.load %in[%j, %j] {tile.keep} : memref<?x?xf16> -> tensor<16x16xf16, #rows>
    gpu.return
  }

  // CHECK-LABEL: llvm.func @matrices
  // CHECK-NOT: llvm.cond_br
  // CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg, %{{.*}} {tile.buffer
  // CHECK: nvvm.cp.async.commit.group
  // CHECK: nvvm.cp.async.wait.group 0
  // CHECK: nvvm.barrier0
  // CHECK: nvvm.ldmatrix {{.*}}layout<row>, num = 4
  // CHECK: nvvm.ldmatrix {{.*}}layout<col>, num = 4
  // CHECK-COUNT-2: nvvm.mma.sync {{.*}}m = 16, n = 8, k = 16
  // CHECK: nvvm.barrier0
  // CHECK: nvvm.stmatrix
  gpu.func @matrices(%in: memref<?x?xf16> {tile.align = 16}) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !buffer
    %k = tile.async_copy %in[%c0, %c0], %b : memref<?x?xf16> -> !buffer
    tile.async_wait %k
    %zero = arith.constant dense<0.0> : tensor<16x16xf16, #mma>
    %d = tile.dot %b, %b, %zero : !buffer, !buffer -> tensor<16x16xf16, #mma>
    tile.local_store %d, %b {tile.keep} : tensor<16x16xf16, #mma> -> !buffer
    gpu.return
  }

  // Both copies share one map, which the GPU must find by value.
  // CHECK-LABEL: llvm.func @tma
  // CHECK-SAME: %[[MAP:arg7]]: !llvm.ptr {llvm.align = 128 : i64, llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant})
  // CHECK-SAME: tensor_maps = [{argument = 0 : i64, box = [16, 16]
  // CHECK: nvvm.mbarrier.init
  // CHECK: nvvm.mbarrier.arrive.expect_tx
  // CHECK: nvvm.cp.async.bulk.tensor.shared.cluster.global %{{.*}}, %[[MAP]]
  // CHECK: nvvm.mbarrier.try_wait.parity
  // CHECK: nvvm.cp.async.bulk.tensor.global.shared.cta %[[MAP]]
  // CHECK: nvvm.cp.async.bulk.wait_group 0
  gpu.func @tma(%m: memref<?x?xf16> {tile.align = 16}) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %b = tile.alloc : !buffer
    %in = tile.async_copy %m[%c0, %c0], %b {via = "tma"} : memref<?x?xf16> -> !buffer
    tile.async_wait %in
    %out = tile.async_store %b, %m[%c16, %c0] {via = "tma"} : !buffer -> memref<?x?xf16>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @foreign
  // CHECK-NEXT: arith.addi
  gpu.func @foreign(%x: i32) kernel {
    %unused = arith.addi %x, %x : i32
    gpu.return
  }
}

gpu.module @conversions {
  // Only a kept conversion hides its words from LLVM.
  // CHECK-LABEL: llvm.func @kept
  // CHECK-NOT: mov.b32
  // CHECK: nvvm.shfl.sync
  // CHECK-COUNT-4: llvm.inline_asm {{.*}}"mov.b32 $0, $1;"
  // CHECK-NOT: mov.b32
  // CHECK: llvm.return
  gpu.func @kept(%in: memref<16x16xf16>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0, %c0] {tile.keep} : memref<16x16xf16> -> tensor<16x16xf16, #rows>
    %u = tile.convert_layout %t {tile.keep} : tensor<16x16xf16, #rows> -> tensor<16x16xf16, #halves>
    %v = arith.addf %u, %u : tensor<16x16xf16, #halves>
    %w = tile.convert_layout %v : tensor<16x16xf16, #halves> -> tensor<16x16xf16, #rows>
    tile.store %w, %in[%c0, %c0] {tile.keep} : tensor<16x16xf16, #rows> -> memref<16x16xf16>
    gpu.return
  }
}
