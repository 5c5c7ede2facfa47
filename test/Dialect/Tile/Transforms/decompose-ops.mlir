// RUN: tile-opt %s --tile-decompose-ops --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @pairs
// CHECK: %[[A:.*]] = tile.reshape %arg0 : tensor<8xf32> -> tensor<8x1xf32>
// CHECK: %[[B:.*]] = tile.reshape %arg1
// CHECK: %[[J:.*]] = tile.concat %[[A]], %[[B]] along 1 {tile.keep}
// CHECK: tile.extract_slice %[[J]][0, 0]
// CHECK: %[[HALF:.*]] = tile.extract_slice %[[J]][0, 1]
// CHECK: %[[SECOND:.*]] = tile.reshape %[[HALF]] : tensor<8x1xf32> -> tensor<8xf32>
// CHECK: tile.reshape %[[SECOND]] : tensor<8xf32> -> tensor<1x8xf32>
func.func @pairs(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<1x8xf32> {
  %j = tile.join %a, %b {tile.keep} : tensor<8xf32>, tensor<8xf32> -> tensor<8x2xf32>
  %first, %second = tile.split %j : tensor<8x2xf32> -> tensor<8xf32>, tensor<8xf32>
  %e = tile.expand_dims %second along 0 : tensor<8xf32> -> tensor<1x8xf32>
  return %e : tensor<1x8xf32>
}

// CHECK-LABEL: @clusters
// CHECK: %[[SIZE:.*]] = arith.constant 4 : index
// CHECK: %[[BLOCK:.*]] = gpu.block_id y
// CHECK: arith.remui %[[BLOCK]], %[[SIZE]]
gpu.module @clusters {
  gpu.func @k() kernel attributes {tile.num_warps = 1, known_cluster_size = array<i32: 2, 4, 1>} {
    %place = gpu.cluster_block_id y
    gpu.return
  }
}
