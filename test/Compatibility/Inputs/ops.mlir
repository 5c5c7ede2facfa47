#blocked = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#shared = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#shared1 = #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#shared2 = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>
module {
  func.func @global(%arg0: memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1> {tile.align = 16 : i64}, %arg1: index {tile.multiple_of = 24 : i64}, %arg2: f16) attributes {tile.may_alias, tile.num_warps = 4 : i64} {
    %0 = tile.load %arg0[%arg1, %arg1, %arg1] fill %arg2 {tile.keep} : memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1> -> tensor<3x96xf16, #blocked>
    tile.store %0, %arg0[%arg1, %arg1, %arg1] : tensor<3x96xf16, #blocked> -> memref<?x?x?xf16, strided<[?, ?, 1], offset: ?>, 1>
    return
  }
  func.func @views(%arg0: index) {
    %0 = tile.alloc : !tile.shared<3x64x64xf16, #shared>
    %1 = tile.stage %0[%arg0] : !tile.shared<3x64x64xf16, #shared> -> !tile.shared<64x64xf16, #shared>
    %2 = tile.subview %1[%arg0, 32] step [2, 1] : !tile.shared<64x64xf16, #shared> -> !tile.shared<16x32xf16>
    %3 = tile.subview %1[0, 32] : !tile.shared<64x64xf16, #shared> -> !tile.shared<64x32xf16, #shared>
    %4 = tile.subview %1[0, 32] : !tile.shared<64x64xf16, #shared> -> !tile.shared<64x32xf16, #shared1>
    %5 = tile.transpose %1 : !tile.shared<64x64xf16, #shared> -> !tile.shared<64x64xf16, #shared2>
    %6 = tile.transpose %1 : !tile.shared<64x64xf16, #shared> -> !tile.shared<64x64xf16, #shared>
    %7 = tile.local_load %2 : !tile.shared<16x32xf16> -> tensor<16x32xf16>
    tile.local_store %7, %2 : tensor<16x32xf16> -> !tile.shared<16x32xf16>
    tile.print "view" %2 : !tile.shared<16x32xf16>
    return
  }
  func.func @copies(%arg0: memref<?x?xf16>, %arg1: !tile.shared<64x64xf16>, %arg2: index, %arg3: f16, %arg4: i1) {
    %0 = tile.async_copy %arg0[%arg2, %arg2], %arg1 fill %arg3 if %arg4 {cache = "cg", layout = #blocked, via = "cp_async"} : memref<?x?xf16> -> !tile.shared<64x64xf16>
    %1 = tile.async_store %arg1, %arg0[%arg2, %arg2] if %arg4 {via = "tma"} : !tile.shared<64x64xf16> -> memref<?x?xf16>
    %2 = tile.no_token
    tile.async_wait %0, %1, %2, %2
    return
  }
  func.func @explicit_copies(%arg0: memref<?xf16>, %arg1: !tile.shared<64xf16>, %arg2: !tile.shared<2xi64>, %arg3: index, %arg4: i32, %arg5: i1) {
    tile.cp_async %arg0[%arg3], %arg1 : memref<?xf16> -> !tile.shared<64xf16>
    tile.commit_group cp_async
    tile.wait_group cp_async 1 for %arg1 : !tile.shared<64xf16>
    tile.mbarrier_init %arg2 : !tile.shared<2xi64>
    tile.tma_load %arg0[%arg3], %arg1, %arg2[%arg4] : memref<?xf16> -> !tile.shared<64xf16>, !tile.shared<2xi64>
    tile.mbarrier_wait %arg2[%arg4], %arg5 : !tile.shared<2xi64>
    tile.proxy_fence global
    tile.tma_store %arg1, %arg0[%arg3] : !tile.shared<64xf16> -> memref<?xf16>
    return
  }
  func.func @values(%arg0: tensor<2x16x64xi8>, %arg1: !tile.shared<2x64x8xi8>, %arg2: tensor<2x16x8xi32>, %arg3: tensor<8x8xi1>) {
    %0 = tile.extract_slice %arg0[0, 1, 32] step [1, 2, 1] : tensor<2x16x64xi8> -> tensor<2x8x32xi8>
    %1 = tile.concat %0, %0 along 2 : tensor<2x8x32xi8>, tensor<2x8x32xi8> -> tensor<2x8x64xi8>
    %2 = tile.transpose %arg0 {order = [0, 2, 1]} : tensor<2x16x64xi8> -> tensor<2x64x16xi8>
    %3 = tile.dot %arg0, %arg1, %arg2 {split = [1, 1, 2], unsigned_a, via = "mma_sync"} : tensor<2x16x64xi8>, !tile.shared<2x64x8xi8> -> tensor<2x16x8xi32>
    %4 = tile.convert_layout %arg3 : tensor<8x8xi1> -> tensor<8x8xi1, #blocked>
    return
  }
}

