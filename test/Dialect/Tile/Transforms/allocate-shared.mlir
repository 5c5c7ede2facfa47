// RUN: tile-opt %s --split-input-file --tile-allocate-shared --tile-allocate-shared \
// RUN:   --verify-diagnostics | FileCheck %s

!tile = tensor<256xf32>
!buffer = !tile.shared<256xf32>

// A buffer lives from its first access to its last, wherever it is allocated.
// CHECK-LABEL: @reuse
// CHECK-SAME: tile.shared_bytes = 1024
// CHECK-COUNT-2: offset = 0
func.func @reuse(%t: !tile) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  %u = tile.local_load %a : !buffer -> !tile
  tile.local_store %u, %b : !tile -> !buffer
  return
}

// The next iteration may read %a, but not a buffer of this iteration.
// CHECK-LABEL: @loop
// CHECK-SAME: tile.shared_bytes = 2048
// CHECK: offset = 0
// CHECK-COUNT-2: offset = 1024
func.func @loop(%t: !tile, %n: index) {
  %a = tile.alloc : !buffer
  scf.for %i = %n to %n step %n {
    %u = tile.local_load %a : !buffer -> !tile
    %b = tile.alloc : !buffer
    tile.local_store %u, %b : !tile -> !buffer
    %c = tile.alloc : !buffer
    tile.local_store %u, %c : !tile -> !buffer
  }
  return
}

// CHECK-LABEL: @through_control_flow
// CHECK-SAME: tile.shared_bytes = 3072
func.func @through_control_flow(%t: !tile, %p: i1) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  %c = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  tile.local_store %t, %b : !tile -> !buffer
  %either = arith.select %p, %a, %b : !buffer
  tile.local_store %t, %c : !tile -> !buffer
  %view = tile.subview %either[8] : !buffer -> !tile.shared<8xf32>
  %u = tile.local_load %view : !tile.shared<8xf32> -> tensor<8xf32>
  return
}

// CHECK-LABEL: @in_flight
// CHECK-SAME: tile.shared_bytes = 2048
func.func @in_flight(%t: !tile, %m: memref<?xf32>, %i: index) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  tile.cp_async %m[%i], %a : memref<?xf32> -> !buffer
  tile.commit_group cp_async
  tile.local_store %t, %b : !tile -> !buffer
  tile.wait_group cp_async 0 for %a : !buffer
  return
}

// CHECK-LABEL: @mbarriers_are_never_reused
// CHECK-SAME: tile.shared_bytes = 1032
func.func @mbarriers_are_never_reused(%t: !tile) {
  %bars = tile.alloc : !tile.shared<1xi64>
  tile.mbarrier_init %bars : !tile.shared<1xi64>
  %a = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  return
}

// -----

#swizzled = #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
!tile = !tile.shared<8x64xf16, #swizzled>

// The small buffer fills the gap between the host's bytes and the aligned tile.
// CHECK-LABEL: @reserved
// CHECK-SAME: tile.shared_bytes = 2048
// CHECK: offset = 128
// CHECK: offset = 1024
func.func @reserved(%t: tensor<32xf32>, %m: memref<64x64xf16> {tile.align = 16}, %i: index)
    attributes {tile.shared_bytes = 100} {
  %small = tile.alloc : !tile.shared<32xf32>
  %tile = tile.alloc : !tile
  tile.local_store %t, %small : tensor<32xf32> -> !tile.shared<32xf32>
  tile.tma_store %tile, %m[%i, %i] : !tile -> memref<64x64xf16>
  %u = tile.local_load %small : !tile.shared<32xf32> -> tensor<32xf32>
  return
}

// -----

!ring = !tile.shared<3x128x256xf16>
!stage = !tile.shared<128x256xf16>
!buffer = !tile.shared<128x128xf16>

module attributes {tile.target = "sm_86"} {
  // expected-error @below {{the kernel needs 229376 bytes of shared memory, but sm_86 gives a block at most 101376}}
  // expected-note @below {{use fewer stages or smaller tiles}}
  func.func @budget(%i: index, %t: tensor<128x256xf16>) {
    // expected-note @below {{196608 bytes in 3 stages for a buffer of 3x128x256 'f16'}}
    %ring = tile.alloc : !ring
    // expected-note @below {{32768 bytes for a buffer of 128x128 'f16'}}
    %b = tile.alloc : !buffer
    %stage = tile.stage %ring[%i] : !ring -> !stage
    tile.local_store %t, %stage : tensor<128x256xf16> -> !stage
    %u = tile.local_load %b : !buffer -> tensor<128x128xf16>
    %v = tile.local_load %stage : !stage -> tensor<128x256xf16>
    return
  }
}
