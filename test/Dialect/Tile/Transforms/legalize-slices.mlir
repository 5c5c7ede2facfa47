// RUN: tile-opt %s --split-input-file --tile-legalize-slices --verify-diagnostics | FileCheck %s

// All slices share one conversion, and their users keep the written layout.
// CHECK-DAG: #[[$OLD:.*]] = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8], warpsPerCTA = [8, 1]
// CHECK-DAG: #[[$NEW:.*]] = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 2], warpsPerCTA = [8, 1]
// CHECK-LABEL: func @lanes(
// CHECK-NEXT: %[[WHOLE:.*]] = tile.convert_layout %arg0 : {{.*}} -> tensor<256x128xi8, #[[$NEW]]>
// CHECK-NEXT: %[[A:.*]] = tile.extract_slice %[[WHOLE]][0, 0] : {{.*}} -> tensor<256x32xi8, #[[$NEW]]>
// CHECK-NEXT: tile.convert_layout %[[A]] : {{.*}} -> tensor<256x32xi8, #[[$OLD]]>
// CHECK-NEXT: tile.extract_slice %[[WHOLE]][0, 96] : {{.*}} -> tensor<256x32xi8>
// CHECK-NEXT: return
#wide = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8], warpsPerCTA = [8, 1], order = [1, 0]}>
func.func @lanes(%t: tensor<256x128xi8, #wide>) -> (tensor<256x32xi8, #wide>, tensor<256x32xi8>)
    attributes {tile.num_warps = 8, tile.warp_size = 64} {
  // expected-remark @below {{a 256x32 slice of a 256x128 tile cuts across lanes in dimension 1; threadsPerWarp [8, 8] becomes [32, 2]}}
  %a = tile.extract_slice %t[0, 0] : tensor<256x128xi8, #wide> -> tensor<256x32xi8, #wide>
  %b = tile.extract_slice %t[0, 96] : tensor<256x128xi8, #wide> -> tensor<256x32xi8>
  return %a, %b : tensor<256x32xi8, #wide>, tensor<256x32xi8>
}

// -----

#tall = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [1, 4], order = [1, 0]}>
!whole = tensor<64x128xf32, #tall>

// CHECK-LABEL: func @warps(
// CHECK-NEXT: tile.convert_layout
func.func @warps(%t: !whole) {
  // expected-remark @below {{threadsPerWarp [4, 8] becomes [16, 2] and warpsPerCTA [1, 4] becomes [4, 1]}}
  // expected-note @below {{cannot reshape the lanes alone: dimension 1 has 4 warps, and a slice has room for 2}}
  %s = tile.extract_slice %t[0, 8] : !whole -> tensor<64x8xf32>
  return
}

// CHECK-LABEL: func @replicas(
// CHECK-NEXT: tile.convert_layout
func.func @replicas(%t: tensor<8x128xf32, #tall>) {
  // expected-remark @below {{at the price of replicas}}
  // expected-note @below {{cannot reshape the lanes alone: a slice has too few vectors to give each thread its own}}
  // expected-note @below {{cannot reshape lanes and warps: a slice has too few vectors}}
  %s = tile.extract_slice %t[0, 32] : tensor<8x128xf32, #tall> -> tensor<8x32xf32>
  return
}

// A slice without a repair does not stop that of the others.
// CHECK-LABEL: func @unaligned(
// CHECK-NEXT: %[[WHOLE:.*]] = tile.convert_layout
// CHECK-NEXT: tile.extract_slice %arg0[1, 3]
// CHECK-NEXT: tile.extract_slice %[[WHOLE]][0, 64]
func.func @unaligned(%t: !whole) {
  // expected-remark @below {{no layout makes it free, so it goes through shared memory}}
  // expected-note @below {{cannot reshape the lanes alone}}
  // expected-note @below {{cannot reshape lanes and warps}}
  // expected-note @below {{cannot replicate: a slice has a step or starts at no multiple of its extent}}
  %a = tile.extract_slice %t[1, 3] : !whole -> tensor<7x9xf32>
  // expected-remark @below {{threadsPerWarp [4, 8] becomes [8, 4]}}
  %b = tile.extract_slice %t[0, 64] : !whole -> tensor<64x64xf32>
  return
}

// CHECK-LABEL: func @left_alone(
// CHECK-NOT: tile.convert_layout
// CHECK: return
func.func @left_alone(%t: !whole, %free: tensor<64x128xf32>) {
  %rows = tile.extract_slice %t[4, 0] : !whole -> tensor<12x128xf32, #tall>
  %even = tile.extract_slice %t[0, 0] step [1, 2] : !whole -> tensor<64x64xf32>
  %any = tile.extract_slice %free[0, 3] : tensor<64x128xf32> -> tensor<64x8xf32, #tall>
  // expected-remark @below {{tile.keep forbids a repair}}
  %kept = tile.extract_slice %t[0, 8] {tile.keep} : !whole -> tensor<64x8xf32, #tall>
  return
}

// CHECK-LABEL: func @concat(
// CHECK-COUNT-2: tile.convert_layout %arg
// CHECK-NEXT: %[[BOTH:.*]] = tile.concat
// CHECK-NEXT: tile.convert_layout %[[BOTH]]
func.func @concat(%a: tensor<64x64xf32, #tall>, %b: tensor<64x64xf32, #tall>) -> !whole {
  // expected-remark @below {{a piece of the 64x128 tile cuts across warps in dimension 1; threadsPerWarp [4, 8] becomes [8, 4]}}
  %t = tile.concat %a, %b along 1 : tensor<64x64xf32, #tall>, tensor<64x64xf32, #tall> -> !whole
  return %t : !whole
}

// -----

// Only the copy into a window of the buffer is a cut one.
// CHECK-DAG: #[[$OLD:.*]] = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [4, 8]
// CHECK-DAG: #[[$NEW:.*]] = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [16, 2]
// CHECK-LABEL: func @copies(
// CHECK: tile.async_copy {{.*}} {layout = #[[$NEW]]}
// CHECK: tile.async_copy {{.*}} {layout = #[[$OLD]]}
// CHECK: tile.async_copy {{.*}} {layout = #[[$OLD]], tile.keep}
#wide = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
!piece = !tile.shared<256x32xi8>
func.func @copies(%m: memref<?x?xi8>, %i: index, %whole: !tile.shared<256x128xi8>, %small: !piece) {
  %view = tile.subview %whole[0, 32] : !tile.shared<256x128xi8> -> !piece
  // expected-remark @below {{a 256x32 piece of the copy cuts across lanes in dimension 1; threadsPerWarp [4, 8] becomes [16, 2]}}
  %0 = tile.async_copy %m[%i, %i], %view {layout = #wide} : memref<?x?xi8> -> !piece
  %1 = tile.async_copy %m[%i, %i], %small {layout = #wide} : memref<?x?xi8> -> !piece
  %2 = tile.async_copy %m[%i, %i], %view {layout = #wide, tile.keep} : memref<?x?xi8> -> !piece
  return
}
