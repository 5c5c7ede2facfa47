// RUN: tile-opt %s --canonicalize | FileCheck %s

#a = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#b = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
!a = tensor<8x8xf32, #a>
!b = tensor<8x8xf32, #b>

// CHECK-LABEL: func @there_and_back(
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0
func.func @there_and_back(%t: !a) -> (!a, !a, !a, !a) {
  %same = tile.convert_layout %t : !a -> !a
  %there = tile.convert_layout %t : !a -> !b
  %back = tile.convert_layout %there : !b -> !a
  %turned = tile.transpose %t : !a -> !b
  %returned = tile.transpose %turned : !b -> !a
  %left = tile.extract_slice %t[0, 0] : !a -> tensor<8x3xf32>
  %right = tile.extract_slice %t[0, 3] : !a -> tensor<8x5xf32>
  %joined = tile.concat %left, %right along 1 : tensor<8x3xf32>, tensor<8x5xf32> -> !a
  return %same, %back, %returned, %joined : !a, !a, !a, !a
}

// CHECK-LABEL: func @not_inverses(
// CHECK-COUNT-3: tile.transpose
// CHECK: tile.concat
func.func @not_inverses(%t: !a, %cube: tensor<2x2x2xf32>) -> (!a, tensor<2x2x2xf32>, !a) {
  %square = tile.transpose %t : !a -> !a
  %once = tile.transpose %cube {order = [1, 2, 0]} : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %twice = tile.transpose %once {order = [1, 2, 0]} : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %left = tile.extract_slice %t[0, 0] : !a -> tensor<8x4xf32>
  %right = tile.extract_slice %t[0, 4] : !a -> tensor<8x4xf32>
  %swapped = tile.concat %right, %left along 1 : tensor<8x4xf32>, tensor<8x4xf32> -> !a
  return %square, %twice, %swapped : !a, tensor<2x2x2xf32>, !a
}

// CHECK-LABEL: func @slice_of_concat(
// CHECK: %[[ACROSS:.*]] = tile.extract_slice %{{.*}}[0, 4]
// CHECK: return %arg1, %[[ACROSS]]
func.func @slice_of_concat(%t: !a, %u: !a) -> (!a, !a) {
  %both = tile.concat %t, %u along 1 : !a, !a -> tensor<8x16xf32>
  %second = tile.extract_slice %both[0, 8] : tensor<8x16xf32> -> !a
  %across = tile.extract_slice %both[0, 4] : tensor<8x16xf32> -> !a
  return %second, %across : !a, !a
}

// CHECK-LABEL: func @splats(
// CHECK-NEXT: %[[ONE:.*]] = arith.constant dense<1.000000e+00> : tensor<4x8xf32, #{{.*}}>
// CHECK-NEXT: return %[[ONE]]
func.func @splats() -> tensor<4x8xf32, #b> {
  %one = arith.constant dense<1.0> : !a
  %slice = tile.extract_slice %one[0, 1] : !a -> tensor<8x4xf32>
  %turned = tile.transpose %slice : tensor<8x4xf32> -> tensor<4x8xf32>
  %converted = tile.convert_layout %turned : tensor<4x8xf32> -> tensor<4x8xf32, #b>
  return %converted : tensor<4x8xf32, #b>
}

// An offset that is out of bounds stays a value, as the code may never run.
// CHECK-LABEL: func @constant_offsets(
// CHECK: tile.subview %arg0[4, %arg1]
// CHECK: tile.subview %arg0[%c5, 0]
func.func @constant_offsets(%b: !tile.shared<8x8xf32>, %i: index) -> (!tile.shared<4x4xf32>, !tile.shared<4x4xf32>) {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %whole = tile.subview %b[0, 0] : !tile.shared<8x8xf32> -> !tile.shared<8x8xf32>
  %inside = tile.subview %whole[%c4, %i] : !tile.shared<8x8xf32> -> !tile.shared<4x4xf32>
  %outside = tile.subview %b[%c5, 0] : !tile.shared<8x8xf32> -> !tile.shared<4x4xf32>
  return %inside, %outside : !tile.shared<4x4xf32>, !tile.shared<4x4xf32>
}

// CHECK-LABEL: func @unused(
// CHECK-NEXT: return
func.func @unused(%m: memref<?xf32>, %i: index) {
  %t = tile.load %m[%i] : memref<?xf32> -> tensor<8xf32>
  %ring = tile.alloc : !tile.shared<2x8xf32>
  %b = tile.stage %ring[%i] : !tile.shared<2x8xf32> -> !tile.shared<8xf32>
  %u = tile.local_load %b : !tile.shared<8xf32> -> tensor<8xf32>
  return
}
