// RUN: tile-opt %s | tile-opt | FileCheck %s
// RUN: tile-opt %s --mlir-print-op-generic | tile-opt | FileCheck %s
// RUN: tile-opt %s --emit-bytecode | tile-opt | FileCheck %s

#threads = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#columns = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>
#tma = #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>

// CHECK-LABEL: func @global(
// CHECK-SAME: {tile.align = 16 : i64}
// CHECK-SAME: {tile.multiple_of = 24 : i64}
func.func @global(%m: memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1> {tile.align = 16},
                  %i: index {tile.multiple_of = 24}, %v: f16) attributes {tile.may_alias, tile.num_warps = 4} {
  // CHECK: tile.load %arg0[%arg1, %arg1, %arg1] fill %arg2 {tile.keep} : {{.*}} -> tensor<3x96xf16, #blocked>
  %t = tile.load %m[%i, %i, %i] fill %v {tile.keep}
      : memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1> -> tensor<3x96xf16, #threads>
  // CHECK: tile.store %0, %arg0[%arg1, %arg1, %arg1] : tensor<3x96xf16, #blocked> -> memref
  tile.store %t, %m[%i, %i, %i] : tensor<3x96xf16, #threads> -> memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1>
  return
}

// CHECK-LABEL: func @views(
func.func @views(%i: index) {
  // CHECK: tile.alloc : !tile.shared<3x64x64xf16, #shared>
  %ring = tile.alloc : !tile.shared<3x64x64xf16, #rows>
  // CHECK: tile.stage %0[%arg0] : !tile.shared<3x64x64xf16, #shared> -> !tile.shared<64x64xf16, #shared>
  %b = tile.stage %ring[%i] : !tile.shared<3x64x64xf16, #rows> -> !tile.shared<64x64xf16, #rows>
  // CHECK: tile.subview %1[%arg0, 32] step [2, 1] : {{.*}} -> !tile.shared<16x32xf16>
  %v = tile.subview %b[%i, 32] step [2, 1] : !tile.shared<64x64xf16, #rows> -> !tile.shared<16x32xf16>

  // A view may repeat its source's layout, spell it otherwise, or transpose it.
  // CHECK-COUNT-2: tile.subview
  %same = tile.subview %b[0, 32] : !tile.shared<64x64xf16, #rows> -> !tile.shared<64x32xf16, #rows>
  %alike = tile.subview %b[0, 32] : !tile.shared<64x64xf16, #rows> -> !tile.shared<64x32xf16, #tma>
  // CHECK-COUNT-2: tile.transpose
  %t = tile.transpose %b : !tile.shared<64x64xf16, #rows> -> !tile.shared<64x64xf16, #columns>
  %u = tile.transpose %b : !tile.shared<64x64xf16, #rows> -> !tile.shared<64x64xf16, #rows>

  // CHECK: tile.local_load %2 : !tile.shared<16x32xf16> -> tensor<16x32xf16>
  %x = tile.local_load %v : !tile.shared<16x32xf16> -> tensor<16x32xf16>
  // CHECK: tile.local_store %7, %2 : tensor<16x32xf16> -> !tile.shared<16x32xf16>
  tile.local_store %x, %v : tensor<16x32xf16> -> !tile.shared<16x32xf16>
  // CHECK: tile.print "view" %2 : !tile.shared<16x32xf16>
  tile.print "view" %v : !tile.shared<16x32xf16>
  return
}

// CHECK-LABEL: func @copies(
func.func @copies(%m: memref<?x?xf16>, %b: !tile.shared<64x64xf16>, %i: index, %v: f16, %p: i1) {
  // CHECK: tile.async_copy %arg0[%arg2, %arg2], %arg1 fill %arg3 if %arg4 {cache = "cg", layout = #blocked, via = "cp_async"}
  %in = tile.async_copy %m[%i, %i], %b if %p fill %v {via = "cp_async", cache = "cg", layout = #threads}
      : memref<?x?xf16> -> !tile.shared<64x64xf16>
  // CHECK: tile.async_store %arg1, %arg0[%arg2, %arg2] if %arg4 {via = "tma"}
  %out = tile.async_store %b, %m[%i, %i] if %p {via = "tma"} : !tile.shared<64x64xf16> -> memref<?x?xf16>
  // CHECK: tile.no_token
  %none = tile.no_token
  // CHECK: tile.async_wait %0, %1, %2, %2
  tile.async_wait %in, %out, %none, %none
  return
}

// CHECK-LABEL: func @explicit_copies(
func.func @explicit_copies(%m: memref<?xf16>, %b: !tile.shared<64xf16>, %bars: !tile.shared<2xi64>,
                           %i: index, %slot: i32, %parity: i1) {
  // CHECK: tile.cp_async %arg0[%arg3], %arg1
  tile.cp_async %m[%i], %b : memref<?xf16> -> !tile.shared<64xf16>
  // CHECK: tile.commit_group cp_async
  tile.commit_group cp_async
  // CHECK: tile.wait_group tma_store 2 read
  tile.wait_group tma_store 2 read
  // CHECK: tile.warpgroup_barrier
  tile.warpgroup_barrier
  // CHECK: tile.wait_group cp_async 1 for %arg1
  tile.wait_group cp_async 1 for %b : !tile.shared<64xf16>
  // CHECK: tile.mbarrier_init %arg2
  tile.mbarrier_init %bars : !tile.shared<2xi64>
  // CHECK: tile.tma_load %arg0[%arg3], %arg1, %arg2[%arg4]
  tile.tma_load %m[%i], %b, %bars[%slot] : memref<?xf16> -> !tile.shared<64xf16>, !tile.shared<2xi64>
  // CHECK: tile.mbarrier_wait %arg2[%arg4], %arg5
  tile.mbarrier_wait %bars[%slot], %parity : !tile.shared<2xi64>
  // CHECK: tile.proxy_fence global
  tile.proxy_fence global
  // CHECK: tile.tma_store %arg1, %arg0[%arg3]
  tile.tma_store %b, %m[%i] : !tile.shared<64xf16> -> memref<?xf16>
  return
}

// CHECK-LABEL: func @values(
func.func @values(%t: tensor<2x16x64xi8>, %b: !tile.shared<2x64x8xi8>, %c: tensor<2x16x8xi32>, %x: tensor<8x8xi1>) {
  // CHECK: tile.extract_slice %arg0[0, 1, 32] step [1, 2, 1] : tensor<2x16x64xi8> -> tensor<2x8x32xi8>
  %s = tile.extract_slice %t[0, 1, 32] step [1, 2, 1] : tensor<2x16x64xi8> -> tensor<2x8x32xi8>
  // CHECK: tile.concat %0, %0 along 2 : tensor<2x8x32xi8>, tensor<2x8x32xi8> -> tensor<2x8x64xi8>
  %j = tile.concat %s, %s along 2 : tensor<2x8x32xi8>, tensor<2x8x32xi8> -> tensor<2x8x64xi8>
  // CHECK: tile.transpose %arg0 {order = [0, 2, 1]} : tensor<2x16x64xi8> -> tensor<2x64x16xi8>
  %u = tile.transpose %t {order = [0, 2, 1]} : tensor<2x16x64xi8> -> tensor<2x64x16xi8>
  // CHECK: tile.dot %arg0, %arg1, %arg2 {split = [1, 1, 2], unsigned_a, via = "mma_sync"}
  %d = tile.dot %t, %b, %c {via = "mma_sync", split = [1, 1, 2], unsigned_a}
      : tensor<2x16x64xi8>, !tile.shared<2x64x8xi8> -> tensor<2x16x8xi32>
  // CHECK: tile.convert_layout %arg3 : tensor<8x8xi1> -> tensor<8x8xi1, #blocked>
  %y = tile.convert_layout %x : tensor<8x8xi1> -> tensor<8x8xi1, #threads>
  return
}
