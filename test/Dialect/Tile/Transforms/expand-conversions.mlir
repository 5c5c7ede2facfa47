// RUN: tile-opt %s --tile-expand-conversions -o %t
// RUN: FileCheck %s --input-file %t
// RUN: tile-opt %t --tile-expand-conversions | diff - %t

#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [4, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
#mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
!half = tensor<64x64xf16, #rows>
!rows = tensor<64x64xf32, #rows>
!columns = tensor<64x64xf32, #columns>

// CHECK-LABEL: @elementwise
// CHECK: %[[N:.*]] = tile.convert_layout
// CHECK-NEXT: math.fpowi %{{.*}}, %[[N]] : tensor<64x64xf32, #[[L:.*]]>, tensor<64x64xi32, #[[L]]>
func.func @elementwise(%x: f32) attributes {tile.num_warps = 4} {
  %t = tensor.splat %x : !rows
  %s = tensor.splat %x : !columns
  %n = arith.fptosi %s : !columns to tensor<64x64xi32, #columns>
  %u = math.fpowi %t, %n : !rows, tensor<64x64xi32, #columns>
  return
}

// CHECK-LABEL: @dot_operands
// CHECK: %[[B:.*]] = tensor.splat %arg0 : tensor<64x64xf16, #tile.dot_op<{opIdx = 1
// CHECK: %[[A:.*]] = tile.convert_layout {{.*}} -> tensor<64x64xf16, #tile.dot_op<{opIdx = 0
// CHECK-NEXT: tile.dot %[[A]], %[[B]],
func.func @dot_operands(%x: f16) {
  %b = tensor.splat %x : !half
  %a = arith.negf %b : !half
  %c = arith.constant dense<0.0> : tensor<64x64xf32, #mma>
  %d = tile.dot %a, %b, %c : !half, !half -> tensor<64x64xf32, #mma>
  return
}

// CHECK-LABEL: @transposes
// CHECK:      %[[T:.*]] = tile.transpose
// CHECK-NEXT: %[[U:.*]] = tile.transpose %[[T]]
// CHECK-NEXT: %[[S:.*]] = tile.alloc : !tile.shared<{{[0-9]+}}xi8>
// CHECK-NEXT: tile.convert_layout %[[U]] scratch(%[[S]] :
func.func @transposes(%x: f32) {
  %t = tensor.splat %x : !rows
  %free = tile.transpose %t : !rows -> !columns
  %moved = tile.transpose %free : !columns -> !columns
  return
}

// CHECK-LABEL: @slices
// CHECK:      %[[T:.*]] = arith.negf
// CHECK-NEXT: tile.extract_slice %[[T]][32, 0]
// CHECK-NEXT: %[[B:.*]] = tile.alloc : !tile.shared<19x61xf32, #
// CHECK-NEXT: tile.local_store %[[T]] from [1, 3], %[[B]]
// CHECK-NEXT: %[[V:.*]] = tile.subview %[[B]][0, 0] step [3, 1]
// CHECK-NEXT: tile.local_load %[[V]] : {{.*}} -> tensor<7x61xf32
// CHECK-NEXT: return
func.func @slices(%x: f32) {
  %s = tensor.splat %x : !rows
  %t = arith.negf %s : !rows
  %free = tile.extract_slice %t[32, 0] : !rows -> tensor<32x64xf32, #rows>
  %odd = tile.extract_slice %t[1, 3] step [3, 1] : !rows -> tensor<7x61xf32, #rows>
  return
}

// CHECK-LABEL: @large_slice
// CHECK-COUNT-3: tile.alloc : !tile.shared<64x127xf32, #
// CHECK: tile.alloc : !tile.shared<8x127xf32, #
// CHECK: tile.concat {{.*}} along 0
// CHECK-NEXT: return
func.func @large_slice(%x: f32) {
  %s = tensor.splat %x : tensor<256x128xf32, #rows>
  %t = arith.negf %s : tensor<256x128xf32, #rows>
  %odd = tile.extract_slice %t[1, 1] : tensor<256x128xf32, #rows> -> tensor<200x127xf32, #rows>
  return
}

// CHECK-LABEL: @concat
// CHECK:      %[[B:.*]] = tile.alloc : !tile.shared<6x64xf32, #
// CHECK-NEXT: tile.subview %[[B]][0, 0]
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.subview %[[B]][3, 0]
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_load %[[B]]
func.func @concat(%x: f32) {
  %s = tensor.splat %x : tensor<3x64xf32, #rows>
  %t = arith.negf %s : tensor<3x64xf32, #rows>
  %u = tile.concat %t, %t along 0 : tensor<3x64xf32, #rows>, tensor<3x64xf32, #rows> -> tensor<6x64xf32, #rows>
  return
}

// The buffer leaves 4.5 KiB while it lives. That means more rounds, or windows
// where the layouts allow no rounds.
// CHECK-LABEL: @little_room
// CHECK: tile.convert_layout {{.*}} : !tile.shared<2048xi8>)
// CHECK-COUNT-8: tile.alloc : !tile.shared<64x8xf32, #
// CHECK: tile.concat
// CHECK: tile.convert_layout {{.*}} : !tile.shared<16384xi8>)
func.func @little_room(%x: f32, %i: index) {
  %big = tile.alloc : !tile.shared<317x128xf32>
  %s = tensor.splat %x : tensor<64x64xf32, #mma>
  %t = tile.convert_layout %s : tensor<64x64xf32, #mma> -> !rows
  %u = tile.convert_layout %t : !rows -> !columns
  %v = tile.subview %big[%i, 0] : !tile.shared<317x128xf32> -> !tile.shared<64x64xf32>
  tile.local_store %u, %v : !columns -> !tile.shared<64x64xf32>
  %w = tile.convert_layout %u : !columns -> !rows
  return
}
