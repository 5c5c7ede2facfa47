// RUN: tile-opt %s --tile-select-dots --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @shared_operands
// CHECK-NEXT: %[[A:.*]] = tile.alloc
// CHECK-NEXT: %[[B:.*]] = tile.alloc
// CHECK:      %[[TA:.*]] = tile.local_load %[[A]] : {{.*}} -> tensor<16x32xf16>
// CHECK-NEXT: %[[TB:.*]] = tile.local_load %[[B]] : {{.*}} -> tensor<32x8xf16>
// CHECK-NEXT: tile.dot %[[TA]], %[[TB]], %{{.*}} {via = "mma_sync"}
func.func @shared_operands() {
  %a = tile.alloc : !tile.shared<16x32xf16>
  %b = tile.alloc : !tile.shared<32x8xf16>
  %c = arith.constant dense<0.0> : tensor<16x8xf32>
  %d = tile.dot %a, %b, %c {via = "mma_sync"} : !tile.shared<16x32xf16>, !tile.shared<32x8xf16> -> tensor<16x8xf32>
  return
}

// -----

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
// CHECK-LABEL: @written_accumulator
// CHECK:      %[[C:.*]] = tile.convert_layout %{{.*}} -> tensor<64x64xf32>
// CHECK-NEXT: %[[D:.*]] = tile.dot %{{.*}}, %{{.*}}, %[[C]] {{.*}} -> tensor<64x64xf32>
// CHECK-NEXT: %[[E:.*]] = tile.dot %{{.*}}, %{{.*}}, %[[D]] {{.*}} -> tensor<64x64xf32>
// CHECK-NEXT: tile.convert_layout %[[E]] : {{.*}} -> tensor<64x64xf32, #{{.*}}>
func.func @written_accumulator() {
  %h = arith.constant dense<0.0> : tensor<64x64xf16>
  %c = arith.constant dense<0.0> : tensor<64x64xf32, #rows>
  %d = tile.dot %h, %h, %c {via = "mma_sync"} : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32, #rows>
  %e = tile.dot %h, %h, %d : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32, #rows>
  return
}

// -----

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
func.func @refusals() {
  %h = arith.constant dense<0.0> : tensor<64x64xf16>
  %f = arith.constant dense<0.0> : tensor<64x64xf32>
  %r = arith.constant dense<0.0> : tensor<64x64xf32, #rows>
  // expected-error @+1 {{cannot use wgmma: expected sm_90a, got sm_80; compile for that, or leave via out}}
  %0 = tile.dot %h, %h, %f {via = "wgmma"} : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
  // expected-error @+1 {{got 'f32' and 'f32' with 'f32'; add precision = "tf32", or leave via out}}
  %1 = tile.dot %f, %f, %f {via = "mma_sync"} : tensor<64x64xf32>, tensor<64x64xf32> -> tensor<64x64xf32>
  // expected-error @+1 {{8 lanes along M by 4 along N, with N the faster; leave the accumulator's layout out}}
  %2 = tile.dot %h, %h, %r {via = "mma_sync", tile.keep} : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32, #rows>
  return
}
