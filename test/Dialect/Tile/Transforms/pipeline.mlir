// RUN: tile-opt %s --split-input-file --tile-pipeline --verify-diagnostics | FileCheck %s

!array = memref<?xf32>
!buffer = !tile.shared<128xf32>

// CHECK-LABEL: @ring
// CHECK:      %[[RING:.*]] = tile.alloc : !tile.shared<3x128xf32>
// CHECK:      %[[FIRST:.*]]:4 = scf.for %{{.*}} = %c0_i32 to %c2_i32 step %c1_i32
// CHECK:        tile.stage %[[RING]]
// CHECK:        tile.async_copy
// CHECK:      scf.for {{.*}} iter_args(%[[AHEAD:[a-z0-9]*]] = %[[FIRST]]#0, %[[EXISTS:[a-z0-9]*]] = %[[FIRST]]#1,
// CHECK-SAME:     %[[OLDEST:[a-z0-9]*]] = %[[FIRST]]#2, {{.*}}#3, %[[READ:.*]] = %c0{{.*}}, %[[WRITE:.*]] = %c2
// CHECK-NEXT:   %[[LAST:.*]] = arith.index_castui %[[WRITE]]
// CHECK-NEXT:   %[[FREE:.*]] = tile.stage %[[RING]][%[[LAST]]]
// CHECK:        %[[THIS:.*]] = arith.index_castui %[[READ]]
// CHECK-NEXT:   %[[FULL:.*]] = tile.stage %[[RING]][%[[THIS]]]
// CHECK-NEXT:   tile.async_wait %[[OLDEST]]
// CHECK-NEXT:   tile.async_copy %arg0[%[[AHEAD]]], %[[FREE]] if %[[EXISTS]]
// CHECK-NEXT:   tile.print %[[FULL]]
// CHECK-NEXT:   scf.yield
// CHECK-NEXT: }{{$}}
func.func @ring(%m: !array, %first: index, %end: index, %step: index) {
  scf.for %i = %first to %end step %step {
    %b = tile.alloc : !buffer
    %k = tile.async_copy %m[%i], %b : !array -> !buffer
    tile.async_wait %k
    tile.print %b : !buffer
  } {tile.stages = 3}
  return
}

// CHECK-LABEL: @obstacles
// CHECK-NOT: tile.stage %
func.func @obstacles(%m: !array, %n: index, %p: i1) {
  %zero = arith.constant dense<0.0> : tensor<128xf32>
  // expected-note @below {{this buffer keeps contents between trips}}
  %old = tile.alloc : !buffer
  %last = tile.alloc : !buffer
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{the loop asks for stages, but this copy is not pipelined}}
    %k0 = tile.async_copy %m[%i], %old if %p : !array -> !buffer
    // expected-remark @below {{not pipelined}}
    %k1 = tile.async_copy %m[%i], %last : !array -> !buffer
    %b = tile.alloc : !buffer
    // expected-remark @below {{not pipelined}}
    %k2 = tile.async_copy %m[%i], %b : !array -> !buffer
    %c = tile.alloc : !buffer
    // expected-remark @below {{not pipelined: this has tile.keep}}
    %k3 = tile.async_copy %m[%i], %c {tile.keep} : !array -> !buffer
    %d = tile.alloc : !buffer
    // expected-remark @below {{not pipelined}}
    %k4 = tile.async_copy %m[%i], %d : !array -> !buffer
    tile.async_wait %k0, %k1, %k2, %k3, %k4
    // expected-note @below {{this writes the buffer or passes it on}}
    tile.local_store %zero, %b : tensor<128xf32> -> !buffer
    // expected-note @below {{this fills the buffer a second time in one trip}}
    %k5 = tile.async_copy %m[%n], %d : !array -> !buffer
    tile.async_wait %k5
  } {tile.stages = 2}
  // expected-note @below {{this may read what an earlier trip has copied}}
  tile.print %last : !buffer

  // expected-remark @below {{directly in its body there is no copy}}
  scf.for %i = %n to %n step %n {
  } {tile.stages = 2}
  return
}

// -----

!array = memref<?x?xbf16>

// The counts that the compiler picks.
module attributes {tile.target = "sm_90a"} {
  // All that fits beside the epilogue's buffer.
  // CHECK-LABEL: @large
  // CHECK: tile.alloc : !tile.shared<4x128x64xbf16>
  // CHECK-NEXT: tile.alloc : !tile.shared<4x64x256xbf16>
  // The refills follow a wgmma.
  // CHECK: tile.async_wait
  // CHECK: tile.dot
  // CHECK-COUNT-2: tile.async_copy
  func.func @large(%m: !array {tile.align = 16}, %n: index, %end: index) attributes {tile.num_warps = 8} {
    %zero = arith.constant dense<0.0> : tensor<128x256xf32>
    %epilogue = tile.alloc : !tile.shared<128x128xbf16>
    scf.for %i = %n to %end step %n {
      %a = tile.load %m[%n, %i] : !array -> tensor<128x64xbf16>
      %b = tile.load %m[%i, %n] : !array -> tensor<64x256xbf16>
      %d = tile.dot %a, %b, %zero {via = "wgmma"}
          : tensor<128x64xbf16>, tensor<64x256xbf16> -> tensor<128x256xf32>
    }
    tile.print %epilogue : !tile.shared<128x128xbf16>
    return
  }

  // CHECK-LABEL: @counts
  func.func @counts(%m: !array {tile.align = 16}, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %small = arith.constant dense<0.0> : tensor<32x32xf32>
    %large = arith.constant dense<0.0> : tensor<128x128xf32>
    // Four would leave no room for a second block.
    // CHECK: tile.alloc : !tile.shared<3x128x128xbf16>
    scf.for %i = %c0 to %n step %c1 {
      %a = tile.load %m[%n, %i] : !array -> tensor<128x128xbf16>
      %d = tile.dot %a, %a, %large : tensor<128x128xbf16>, tensor<128x128xbf16> -> tensor<128x128xf32>
    }
    // CHECK: tile.alloc : !tile.shared<8x32x32xbf16>
    scf.for %i = %c0 to %n step %c1 {
      %a = tile.load %m[%n, %i] : !array -> tensor<32x32xbf16>
      %d = tile.dot %a, %a, %small : tensor<32x32xbf16>, tensor<32x32xbf16> -> tensor<32x32xf32>
    }
    // CHECK: tile.alloc : !tile.shared<2x32x32xbf16>
    scf.for %i = %c0 to %c2 step %c1 {
      %a = tile.load %m[%n, %i] : !array -> tensor<32x32xbf16>
      %d = tile.dot %a, %a, %small : tensor<32x32xbf16>, tensor<32x32xbf16> -> tensor<32x32xf32>
    }
    // CHECK: tile.alloc : !tile.shared<32x32xbf16>
    scf.for %i = %c0 to %n step %c1 {
      %a = tile.load %m[%n, %i] : !array -> tensor<32x32xbf16>
      %d = tile.dot %a, %a, %small : tensor<32x32xbf16>, tensor<32x32xbf16> -> tensor<32x32xf32>
    } {tile.stages = 1}
    return
  }
}

// -----

func.func @too_large(%m: memref<?x?xf32>, %n: index) {
  // expected-error @below {{the loop's 3 stages need 196608 bytes of shared memory, but sm_80 gives a block at most 166912}}
  // expected-note @below {{write tile.stages = 2, leave it out, or use smaller tiles}}
  scf.for %i = %n to %n step %n {
    // expected-note @below {{196608 bytes in 3 stages for a buffer of 128x128 'f32'}}
    %t = tile.load %m[%i, %i] : memref<?x?xf32> -> tensor<128x128xf32>
    tile.print %t : tensor<128x128xf32>
  } {tile.stages = 3}
  return
}

// -----

func.func @too_many(%m: memref<?xf32>, %n: index) {
  // expected-error @below {{expected at most 32 stages, got 1000}}
  scf.for %i = %n to %n step %n {
    %t = tile.load %m[%i] : memref<?xf32> -> tensor<4xf32>
    tile.print %t : tensor<4xf32>
  } {tile.stages = 1000}
  return
}
