// Each trip of a pipelined loop runs exactly once, however few there are. Every
// trip triples the sum before it adds its row, so order and count both show.
//
// RUN: tile-opt %s --tile-pipeline | FileCheck %s
// RUN: sed 's/"cp_async"/"tma"/' %s > %t.mlir
// DEFINE: %{bounds} =
// DEFINE: %{run} = --device sim --check --arg random:16x128 --arg zeros:128 %{bounds}
// DEFINE: %{check} = tile-run %s --target sm_80 %{run} && tile-run %t.mlir --target sm_90a %{run}

!array = memref<?x128xi32>
!row = tensor<128xi32>
!buffer = !tile.shared<128xi32>

gpu.module @kernels {
  // No trip, one, two, and more than the stages.
  // REDEFINE: %{bounds} = --kernel signed --arg 0 --arg 0 --arg 1
  // RUN: %{check}
  // REDEFINE: %{bounds} = --kernel signed --arg 5 --arg 2 --arg 1
  // RUN: %{check}
  // REDEFINE: %{bounds} = --kernel signed --arg 3 --arg 4 --arg 2
  // RUN: %{check}
  // REDEFINE: %{bounds} = --kernel signed --arg 0 --arg 2 --arg 1
  // RUN: %{check}
  // REDEFINE: %{bounds} = --kernel signed --arg -7 --arg 13 --arg 3
  // RUN: %{check}
  // The counter would overflow two trips after the last, and so would the
  // loop's length, as a signed number.
  // REDEFINE: %{bounds} = --kernel signed --arg 2147483640 --arg 2147483645 --arg 3
  // RUN: %{check}
  // REDEFINE: %{bounds} = --kernel signed --arg -2000000001 --arg 1000000007 --arg 1000000003
  // RUN: %{check}
  // CHECK-LABEL: @signed
  // CHECK: tile.alloc : !tile.shared<3x128xi32>
  gpu.func @signed(%src: !array, %dst: memref<128xi32>, %first: i32, %end: i32, %step: i32) kernel {
    %c0 = arith.constant 0 : index
    %c15 = arith.constant 15 : i32
    %three = arith.constant dense<3> : !row
    %sum = scf.for %i = %first to %end step %step iter_args(%old = %three) -> !row : i32 {
      %low = arith.andi %i, %c15 : i32
      %index = arith.index_cast %low : i32 to index
      %buffer = tile.alloc : !buffer
      %token = tile.async_copy %src[%index, %c0], %buffer {via = "cp_async"} : !array -> !buffer
      tile.async_wait %token
      %row = tile.local_load %buffer : !buffer -> !row
      %tripled = arith.muli %old, %three : !row
      %new = arith.addi %tripled, %row : !row
      scf.yield %new : !row
    } {tile.stages = 3}
    tile.store %sum, %dst[%c0] : !row -> memref<128xi32>
    gpu.return
  }

  // From 100 to 200, which is empty as signed bytes.
  // REDEFINE: %{bounds} = --kernel unsigned --arg 100 --arg -56 --arg 27
  // RUN: %{check}
  // CHECK-LABEL: @unsigned
  // CHECK: tile.alloc : !tile.shared<4x128xi32>
  gpu.func @unsigned(%src: !array, %dst: memref<128xi32>, %first: i8, %end: i8, %step: i8) kernel {
    %c0 = arith.constant 0 : index
    %c15 = arith.constant 15 : i8
    %three = arith.constant dense<3> : !row
    %sum = scf.for unsigned %i = %first to %end step %step iter_args(%old = %three) -> !row : i8 {
      %low = arith.andi %i, %c15 : i8
      %index = arith.index_cast %low : i8 to index
      %row = tile.load %src[%index, %c0] : !array -> !row
      %tripled = arith.muli %old, %three : !row
      %new = arith.addi %tripled, %row : !row
      scf.yield %new : !row
    } {tile.stages = 4}
    tile.store %sum, %dst[%c0] : !row -> memref<128xi32>
    gpu.return
  }
}
