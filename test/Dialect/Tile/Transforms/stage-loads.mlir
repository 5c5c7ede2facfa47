// RUN: tile-opt %s --tile-stage-loads --verify-diagnostics | FileCheck %s
// RUN: tile-opt %s --tile-stage-loads --tile-stage-loads 2>/dev/null | FileCheck %s

!array = memref<?x?xf16>
!tile = tensor<64x64xf16>
!sum = tensor<64x64xf32>
#rows = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
!written = tensor<64x64xf16, #rows>

// Both copies are in flight before the one wait, and views replace the
// transpose and the slice.
// CHECK-LABEL: @operands
// CHECK-NEXT: %[[A:.*]] = tile.alloc : !tile.shared<64x64xf16>
// CHECK-NEXT: %[[KA:.*]] = tile.async_copy %arg0[%arg1, %arg1], %[[A]] fill %arg2
// CHECK-NEXT: %[[B:.*]] = tile.alloc : !tile.shared<128x64xf16>
// CHECK-NEXT: %[[KB:.*]] = tile.async_copy %arg0[%arg1, %arg1], %[[B]] :
// CHECK-NEXT: %[[T:.*]] = tile.transpose %[[B]]
// CHECK-NEXT: %[[V:.*]] = tile.subview %[[T]][0, 64]
// CHECK-NEXT: tile.async_wait %[[KA]], %[[KB]]
// CHECK-NEXT: tile.local_load %[[A]]
// CHECK-NEXT: tile.local_load %[[V]]
// CHECK-NEXT: tile.dot
func.func @operands(%m: !array {tile.align = 16}, %i: index, %x: f16) {
  %a = tile.load %m[%i, %i] fill %x : !array -> !tile
  %b = tile.load %m[%i, %i] : !array -> tensor<128x64xf16>
  %t = tile.transpose %b : tensor<128x64xf16> -> tensor<64x128xf16>
  %s = tile.extract_slice %t[0, 64] : tensor<64x128xf16> -> !tile
  %d = tile.dot %a, %s, %a : !tile, !tile -> !tile
  return
}

// The copy ends before anything is written.
// CHECK-LABEL: @overwritten
// CHECK:      tile.async_copy
// CHECK-NEXT: tile.async_wait
// CHECK-NEXT: tile.store
// CHECK-NEXT: tile.local_load
func.func @overwritten(%m: !array {tile.align = 16}, %i: index) {
  %zero = arith.constant dense<0.0> : !tile
  %a = tile.load %m[%i, %i] : !array -> !tile
  tile.store %zero, %m[%i, %i] : !tile -> !array
  %d = tile.dot %a, %a, %zero : !tile, !tile -> !tile
  return
}

// CHECK-LABEL: @left_alone
// CHECK-NOT: tile.alloc
func.func @left_alone(%m: !array {tile.align = 16}, %unaligned: !array, %i: index) {
  %sum = tile.load %m[%i, %i] : !array -> !tile
  %kept = tile.load %m[%i, %i] {tile.keep} : !array -> !tile
  %narrow = tile.load %unaligned[%i, %i] : !array -> !tile
  %d = tile.dot %kept, %narrow, %sum : !tile, !tile -> !tile
  %direct = tile.load %m[%i, %i] : !array -> !written
  %scales = tile.load %m[%i, %i] : !array -> tensor<1x64xf16>
  %spread = tile.broadcast %scales : tensor<1x64xf16> -> !tile
  %e = tile.dot %direct, %spread, %d : !written, !tile -> !tile
  return
}

// A written layout stays, on the read.
// CHECK-LABEL: @converted
// CHECK: tile.local_load {{.*}} -> tensor<64x64xf16, #
func.func @converted(%m: !array {tile.align = 16}, %i: index) {
  %a = tile.load %m[%i, %i] : !array -> !written
  %b = tile.convert_layout %a : !written -> !tile
  %d = tile.dot %b, %b, %b : !tile, !tile -> !tile
  return
}

// sm_80 has room for only one of the two.
// CHECK-LABEL: @no_room
// CHECK-NEXT: arith.constant
// CHECK-NEXT: tile.alloc
// CHECK-NEXT: tile.async_copy
// CHECK-NEXT: tile.load
func.func @no_room(%m: !array {tile.align = 16}, %i: index) {
  %zero = arith.constant dense<0.0> : !sum
  %a = tile.load %m[%i, %i] : !array -> tensor<64x1024xf16>
  %b = tile.load %m[%i, %i] : !array -> tensor<1024x64xf16>
  %d = tile.dot %a, %b, %zero : tensor<64x1024xf16>, tensor<1024x64xf16> -> !sum
  return
}

// CHECK-LABEL: @loops
func.func @loops(%m: !array {tile.align = 16}, %unaligned: !array, %out: !array, %n: index) {
  // CHECK: scf.for
  // CHECK-NEXT: tile.load
  scf.for %i = %n to %n step %n {
    %a = tile.load %m[%i, %i] : !array -> !tile
    tile.store %a, %out[%i, %i] : !tile -> !array
  }
  // CHECK: scf.for
  // CHECK-NEXT: tile.alloc
  // CHECK-NEXT: tile.async_copy
  // CHECK-NEXT: tile.load
  scf.for %i = %n to %n step %n {
    %a = tile.load %m[%i, %i] : !array -> !tile
    // expected-remark @below {{this load is not pipelined: a copy needs pieces of 4 bytes}}
    %b = tile.load %unaligned[%i, %i] : !array -> !tile
    %c = arith.addf %a, %b : !tile
    tile.store %c, %out[%i, %i] : !tile -> !array
  } {tile.stages = 2}
  return
}

// CHECK-LABEL: @aliased
// CHECK-NOT: tile.alloc
func.func @aliased(%m: !array {tile.align = 16}, %out: !array, %n: index) attributes {tile.may_alias} {
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{this load is not pipelined}}
    %a = tile.load %m[%i, %i] : !array -> !tile
    // expected-note @below {{this may write what it reads}}
    tile.store %a, %out[%i, %i] : !tile -> !array
  } {tile.stages = 2}
  return
}

// The budget takes a reduction whose layout is yet to be repaired.
#tangled = #tile.linear<{register = [], lane = [[1, 1], [0, 2], [0, 4], [0, 8], [0, 16]], warp = [[0, 1], [2, 0]], block = []}>
// CHECK-LABEL: @tangled_reduction
// CHECK: tile.async_copy
func.func @tangled_reduction(%m: !array {tile.align = 16}, %i: index) {
  %a = tile.load %m[%i, %i] : !array -> !tile
  %d = tile.dot %a, %a, %a : !tile, !tile -> !tile
  %t = tile.load %m[%i, %i] : !array -> tensor<4x32xf16, #tangled>
  %r = tile.reduce %t along 1 : tensor<4x32xf16, #tangled> -> tensor<4xf16, #tile.slice<{dim = 1, parent = #rows}>> {
  ^bb0(%x: f16, %y: f16):
    %z = arith.addf %x, %y : f16
    tile.yield %z : f16
  }
  return
}
