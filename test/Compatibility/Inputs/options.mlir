#blocked = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {tile.target = "sm_90a"} {
  func.func @masked(%arg0: memref<?x?xf32>, %arg1: index, %arg2: tensor<8x64xi1>, %arg3: tensor<8xi32>, %arg4: f32) attributes {tile.shared_bytes = 128 : i64, tile.specialize_warps = false, tile.warp_size = 64 : i64} {
    %0 = tile.masked_load %arg0[%arg1, %arg1] mask(%arg2 : tensor<8x64xi1>) fill %arg4 : memref<?x?xf32> -> tensor<8x64xf32>
    tile.masked_store %0, %arg0[%arg1, %arg1] mask(%arg2 : tensor<8x64xi1>) : tensor<8x64xf32> -> memref<?x?xf32>
    %1 = tile.gather %arg0[%arg1, %arg1] rows(%arg3 : tensor<8xi32>) mask(%arg2 : tensor<8x64xi1>) fill %arg4 : memref<?x?xf32> -> tensor<8x64xf32>
    tile.scatter %1, %arg0[%arg1, %arg1] rows(%arg3 : tensor<8xi32>) mask(%arg2 : tensor<8x64xi1>) : tensor<8x64xf32> -> memref<?x?xf32>
    tile.atomic_add %1, %arg0[%arg1, %arg1] rows(%arg3 : tensor<8xi32>) mask(%arg2 : tensor<8x64xi1>) : tensor<8x64xf32> -> memref<?x?xf32>
    scf.for %arg5 = %arg1 to %arg1 step %arg1 {
      tile.atomic_reduce %0, %arg0[%arg5, %arg1] {reduce = "max"} : tensor<8x64xf32> -> memref<?x?xf32>
    } {tile.stages = 3 : i64}
    return
  }
  func.func @shapes(%arg0: tensor<8x64xf32>, %arg1: tensor<64x128xi8>, %arg2: tensor<64x2xbf16>, %arg3: tensor<64x2xi4>, %arg4: tensor<64x8xf8E8M0FNU>) {
    %0 = tile.iota along 1 : tensor<8x64xi32>
    %1 = tile.reduce %arg0 along 1 : tensor<8x64xf32> -> tensor<8xf32> {
    ^bb0(%arg5: f32, %arg6: f32):
      %12 = arith.addf %arg5, %arg6 : f32
      tile.yield %12 : f32
    }
    %2 = tile.scan %arg0 along 1 : tensor<8x64xf32> -> tensor<8x64xf32> {
    ^bb0(%arg5: f32, %arg6: f32):
      %12 = arith.addf %arg5, %arg6 : f32
      tile.yield %12 : f32
    }
    %3 = tile.expand_dims %1 along 1 : tensor<8xf32> -> tensor<8x1xf32>
    %4 = tile.broadcast %3 : tensor<8x1xf32> -> tensor<8x64xf32>
    %5 = tile.join %1, %1 : tensor<8xf32>, tensor<8xf32> -> tensor<8x2xf32>
    %first, %second = tile.split %5 : tensor<8x2xf32> -> tensor<8xf32>, tensor<8xf32>
    %6 = tile.alloc {offset = 128 : i64} : !tile.shared<2048xi8>
    %7 = tile.reshape %arg0 scratch(%6 : !tile.shared<2048xi8>) : tensor<8x64xf32> -> tensor<2x4x64xf32>
    %8 = tile.bitcast %arg1 : tensor<64x128xi8> -> tensor<64x256xi4>
    %9 = tile.dequantize %8, %arg2, %arg3 {is_unsigned} : tensor<64x256xi4>, tensor<64x2xbf16>, tensor<64x2xi4> -> tensor<64x256xbf16>
    %10 = tile.bitcast %arg1 : tensor<64x128xi8> -> tensor<64x256xf4E2M1FN>
    %11 = tile.dequantize %10, %arg4 : tensor<64x256xf4E2M1FN>, tensor<64x8xf8E8M0FNU> -> tensor<64x256xbf16>
    return
  }
  func.func @copies(%arg0: memref<?x?xf32>, %arg1: index, %arg2: !tile.shared<64x64xf32>, %arg3: tensor<128x64xf32>, %arg4: !tile.shared<2xi64>, %arg5: i32, %arg6: i1) {
    tile.mbarrier_init %arg4 {arrivals = 4 : i32} : !tile.shared<2xi64>
    tile.producer_warp registers {
      tile.tma_load %arg0[%arg1, %arg1], %arg2, %arg4[%arg5] {multicast} : memref<?x?xf32> -> !tile.shared<64x64xf32>, !tile.shared<2xi64>
    }
    tile.mbarrier_arrive cluster %arg4[%arg5] : !tile.shared<2xi64> for %arg2 : !tile.shared<64x64xf32>
    tile.local_store %arg3 from [3, 0], %arg2 : tensor<128x64xf32> -> !tile.shared<64x64xf32>
    %0 = tile.async_store %arg2, %arg0[%arg1, %arg1] {cache = "cg", layout = #blocked, reduce = "add"} : !tile.shared<64x64xf32> -> memref<?x?xf32>
    tile.cp_async %arg0[%arg1, %arg1], %arg2 if %arg6 {cache = "ca", layout = #blocked, tile.may_fall_back} : memref<?x?xf32> -> !tile.shared<64x64xf32>
    tile.warpgroup_barrier
    tile.tma_store %arg2, %arg0[%arg1, %arg1] {owners = #blocked, reduce = "add"} : !tile.shared<64x64xf32> -> memref<?x?xf32>
    tile.commit_group tma_store
    tile.wait_group tma_store 0 read for %arg2 : !tile.shared<64x64xf32>
    return
  }
  func.func @dots(%arg0: !tile.shared<64x64xi8>, %arg1: tensor<64x64xi32>, %arg2: tensor<64x64xf32>) {
    %0 = tile.dot %arg2, %arg2, %arg2 {precision = "tf32"} : tensor<64x64xf32>, tensor<64x64xf32> -> tensor<64x64xf32>
    %1 = tile.dot %arg0, %arg0, %arg1 {unsigned_b} : !tile.shared<64x64xi8>, !tile.shared<64x64xi8> -> tensor<64x64xi32>
    %2 = tile.wgmma %arg0, %arg0, %arg1 {unsigned_a, unsigned_b} : !tile.shared<64x64xi8>, !tile.shared<64x64xi8> -> tensor<64x64xi32>
    tile.commit_group wgmma
    tile.wait_group wgmma 0
    %3 = tile.wgmma_result %2 : tensor<64x64xi32>
    return
  }
}

