// Each kernel is pipelined and then simulated, with cp.async and with TMA.
//
// RUN: tile-opt %s --tile-pipeline --verify-diagnostics | FileCheck %s
// DEFINE: %{arguments} =
// DEFINE: %{check} = \
// DEFINE:   tile-run %s --device sim --target sm_80 --check %{arguments} && \
// DEFINE:   tile-run %s --device sim --target sm_90a --check %{arguments}

!ints = memref<?x128xi32>
!row = tensor<128xi32>
!line = !tile.shared<128xi32>
!halves = memref<?x?xf16>
!sum = tensor<64x64xf32>

gpu.module @kernels {
  // One index is carried, and the other is read from memory. No trip past the
  // end reads anything: the block copies 10 rows, and each thread loads 5 indices.
  // REDEFINE: %{arguments} = --kernel indices --arg random:40x128 --arg iota:9 --arg zeros:128 --arg 5
  // RUN: %{check}
  // RUN: tile-run %s --device sim --target sm_80 %{arguments} --stats | FileCheck %s --check-prefix BYTES
  // BYTES: cp.async.cg {{.*}} 5120
  // BYTES: ld.global {{.*}} 2560
  // CHECK-LABEL: @indices
  // CHECK-COUNT-2: tile.alloc : !tile.shared<4x128xi32>
  // CHECK: scf.if
  // CHECK-NEXT: memref.load
  gpu.func @indices(%src: !ints, %table: memref<?xi32>, %dst: memref<128xi32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %three = arith.constant dense<3> : !row
    %loop:3 = scf.for %i = %c0 to %n step %c1
        iter_args(%old = %three, %x = %c1, %y = %c1) -> (!row, index, index) {
      %entry = memref.load %table[%x] : memref<?xi32>
      %index = arith.index_cast %entry : i32 to index
      %a = tile.load %src[%index, %c0] : !ints -> !row
      %b = tile.load %src[%y, %c0] : !ints -> !row
      %product = arith.muli %old, %a : !row
      %new = arith.addi %product, %b : !row
      %z = arith.addi %x, %y overflow<nsw> : index
      scf.yield %new, %y, %z : !row, index, index
    } {tile.stages = 4}
    tile.store %loop#0, %dst[%c0] : !row -> memref<128xi32>
    gpu.return
  }

  // Both loops have rings, and the inner one's length varies from 0.
  // REDEFINE: %{arguments} = --kernel nested --arg random:9x128 --arg zeros:6x128
  // RUN: %{check}
  // CHECK-LABEL: @nested
  // CHECK: tile.alloc : !tile.shared<2x128xi32>
  // CHECK: tile.alloc : !tile.shared<3x128xi32>
  gpu.func @nested(%src: !ints, %dst: !ints) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %dst, %c0 : !ints
    scf.for %i = %c0 to %n step %c1 {
      %outer = tile.load %src[%i, %c0] : !ints -> !row
      %sum = scf.for %j = %c0 to %i step %c1 iter_args(%old = %outer) -> !row {
        %inner = tile.load %src[%j, %c0] : !ints -> !row
        %product = arith.muli %old, %outer : !row
        %new = arith.addi %product, %inner : !row
        scf.yield %new : !row
      } {tile.stages = 3}
      tile.store %sum, %dst[%i, %c0] : !row -> !ints
    } {tile.stages = 2}
    gpu.return
  }

  // Only even trips copy, and only those read.
  // REDEFINE: %{arguments} = --kernel skips --arg random:7x128 --arg zeros:7x128
  // RUN: %{check}
  // CHECK-LABEL: @skips
  // CHECK: tile.alloc : !tile.shared<3x128xi32>
  gpu.func @skips(%src: !ints, %dst: !ints) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %dst, %c0 : !ints
    scf.for %i = %c0 to %n step %c1 {
      %odd = arith.andi %i, %c1 : index
      %even = arith.cmpi eq, %odd, %c0 : index
      %buffer = tile.alloc : !line
      %token = tile.async_copy %src[%i, %c0], %buffer if %even : !ints -> !line
      tile.async_wait %token
      scf.if %even {
        %row = tile.local_load %buffer : !line -> !row
        tile.store %row, %dst[%i, %c0] : !row -> !ints
      }
    } {tile.stages = 3}
    gpu.return
  }

  // The buffer stands before the loop, two copies fill it, and a third empties
  // it into the rows that it came from.
  // REDEFINE: %{arguments} = --kernel in_place --arg random:7x128
  // RUN: %{check}
  // CHECK-LABEL: @in_place
  // CHECK: tile.alloc : !tile.shared<3x128xi32>
  gpu.func @in_place(%array: !ints) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %n = memref.dim %array, %c0 : !ints
    %buffer = tile.alloc : !line
    %low = tile.subview %buffer[0] : !line -> !tile.shared<64xi32>
    %high = tile.subview %buffer[64] : !line -> !tile.shared<64xi32>
    scf.for %i = %c0 to %n step %c1 {
      %first = tile.async_copy %array[%i, %c64], %low : !ints -> !tile.shared<64xi32>
      %second = tile.async_copy %array[%i, %c0], %high : !ints -> !tile.shared<64xi32>
      tile.async_wait %first
      tile.async_wait %second
      %out = tile.async_store %buffer, %array[%i, %c0] : !line -> !ints
      tile.async_wait %out
    } {tile.stages = 3}
    gpu.return
  }

  // Each trip reads the row that the one before wrote, so nothing moves.
  // REDEFINE: %{arguments} = --kernel recurrence --arg random:7x128
  // RUN: %{check}
  // CHECK-LABEL: @recurrence
  // CHECK-NOT: tile.stage %
  gpu.func @recurrence(%array: !ints) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %array, %c0 : !ints
    scf.for %i = %c0 to %n step %c1 {
      %buffer = tile.alloc : !line
      // expected-remark @below {{the loop asks for stages, but this copy is not pipelined}}
      %token = tile.async_copy %array[%i, %c0], %buffer : !ints -> !line
      tile.async_wait %token
      %row = tile.local_load %buffer : !line -> !row
      %square = arith.muli %row, %row : !row
      %next = arith.addi %i, %c1 : index
      // expected-note @below {{this may write what it reads}}
      tile.store %square, %array[%next, %c0] : !row -> !ints
    } {tile.stages = 3}
    gpu.return
  }

  // No trip, one, and a ragged fifth, of a sum whose last step is delayed.
  // REDEFINE: %{arguments} = --kernel gemm --arg small:50x0 --arg small:56x0 --arg small:50x56
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel gemm --arg small:50x24 --arg small:56x24 --arg small:50x56
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel gemm --arg small:50x264 --arg small:56x264 --arg small:50x56
  // RUN: %{check}
  // CHECK-LABEL: @gemm
  gpu.func @gemm(%a: !halves {tile.align = 16}, %b: !halves {tile.align = 16}, %c: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %depth = memref.dim %a, %c1 : !halves
    %first = tile.load %c[%c0, %c0] : memref<?x?xf32> -> !sum
    %sum = scf.for %k = %c0 to %depth step %c64 iter_args(%old = %first) -> !sum {
      %left = tile.load %a[%c0, %k] : !halves -> tensor<64x64xf16>
      %rows = tile.load %b[%c0, %k] : !halves -> tensor<64x64xf16>
      %right = tile.transpose %rows : tensor<64x64xf16> -> tensor<64x64xf16>
      %new = tile.dot %left, %right, %old {via = "mma_sync"}
          : tensor<64x64xf16>, tensor<64x64xf16> -> !sum
      scf.yield %new : !sum
    }
    tile.store %sum, %c[%c0, %c0] : !sum -> memref<?x?xf32>
    gpu.return
  }
}
