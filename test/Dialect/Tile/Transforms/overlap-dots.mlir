// RUN: tile-opt %s --tile-set-target=target=sm_90a --tile-select-dots --tile-assign-layouts --tile-allocate-shared --tile-overlap-dots --tile-overlap-dots | FileCheck %s

!ring = !tile.shared<3x64x64xf16>
!stage = !tile.shared<64x64xf16>
!tile = tensor<64x64xf16>
!sum = tensor<64x64xf32>
!out = memref<64x64xf32>

// A sum goes from one wgmma to the next without a wait. A use or an overwrite
// ends only the groups that it must.
// CHECK-LABEL: @straight
// CHECK: %[[FIRST:.*]] = tile.wgmma
// CHECK-NEXT: tile.commit_group wgmma
// CHECK-NEXT: %[[SECOND:.*]] = tile.wgmma {{.*}}, %[[FIRST]] :
// CHECK-NEXT: tile.commit_group wgmma
// CHECK-NEXT: %[[OTHER:.*]] = tile.wgmma
// CHECK-NEXT: tile.commit_group wgmma
// CHECK-NEXT: tile.wait_group wgmma 1
// CHECK-NEXT: tile.wgmma_result %[[SECOND]]
// CHECK: tile.store
// CHECK: tile.wait_group wgmma 0
// CHECK-NEXT: tile.wgmma_result %[[OTHER]]
// CHECK-NEXT: tile.local_store
func.func @straight(%out: !out, %i: index) {
  %zero = arith.constant dense<0.0> : !sum
  %ones = arith.constant dense<1.0> : !tile
  %a = tile.alloc : !stage
  %b = tile.alloc : !stage
  %first = tile.dot %a, %a, %zero : !stage, !stage -> !sum
  %second = tile.dot %a, %a, %first : !stage, !stage -> !sum
  %other = tile.dot %b, %b, %zero : !stage, !stage -> !sum
  tile.store %second, %out[%i, %i] : !sum -> !out
  tile.local_store %ones, %b : !tile -> !stage
  tile.store %other, %out[%i, %i] : !sum -> !out
  return
}

// The wait crosses the back edge, as far as the write of the stage that it read.
// CHECK-LABEL: @ring
// CHECK: %[[LOOP:.*]] = scf.for
// CHECK-NOT: tile.wait_group
// CHECK: tile.commit_group wgmma
// CHECK-NEXT: tile.wait_group wgmma 1
// CHECK-NEXT: tile.local_store
// CHECK: tile.wait_group wgmma 0
// CHECK-NEXT: tile.wgmma_result %[[LOOP]]
func.func @ring(%out: !out, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant dense<0.0> : !sum
  %ones = arith.constant dense<1.0> : !tile
  %ring = tile.alloc : !ring
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !sum {
    %ahead = arith.addi %i, %c2 : index
    %read = arith.remsi %i, %c3 : index
    %write = arith.remsi %ahead, %c3 : index
    %full = tile.stage %ring[%read] : !ring -> !stage
    %free = tile.stage %ring[%write] : !ring -> !stage
    %more = tile.dot %full, %full, %sum : !stage, !stage -> !sum
    tile.local_store %ones, %free : !tile -> !stage
    scf.yield %more : !sum
  }
  tile.store %total, %out[%c0, %c0] : !sum -> !out
  return
}

// The next trip would overwrite the registers of A.
// CHECK-LABEL: @registers
// CHECK: tile.wait_group wgmma 0
// CHECK-NEXT: %[[SUM:.*]] = tile.wgmma_result
// CHECK-NEXT: scf.yield %[[SUM]]
func.func @registers(%in: memref<?x64xf16>, %out: !out, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %b = tile.alloc : !stage
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %in[%i, %c0] : memref<?x64xf16> -> !tile
    %more = tile.dot %a, %b, %sum : !tile, !stage -> !sum
    scf.yield %more : !sum
  }
  tile.store %total, %out[%c0, %c0] : !sum -> !out
  return
}
