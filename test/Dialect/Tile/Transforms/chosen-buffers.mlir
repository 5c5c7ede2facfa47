// Branches and loops may choose between allocations that are alike.
//
// DEFINE: %{run} = tile-run %s --check --device sim --arg random --arg random
// RUN: %{run} --arg 0 --target sm_80 && %{run} --arg 1 --target sm_80
// RUN: %{run} --arg 2 --target sm_90a
//
// RUN: sed 's/%%b = tile.alloc :/%%l = tile.alloc : !large %%b = tile.subview %%l[16, 0] : !large ->/' %s \
// RUN:   | not tile-compile - 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK: error: control flow chooses between views of a {{.*}} buffer that differ in shape,
// CHECK-SAME: use each view inside its own branch

!array = memref<16x32xf32>
!buffer = !tile.shared<16x32xf32>
!large = !tile.shared<32x32xf32>
gpu.module @kernels {
  gpu.func @choose(%in: !array, %out: !array, %swaps: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %ones = arith.constant dense<1.0> : tensor<16x32xf32>
    %a = tile.alloc : !buffer
    %b = tile.alloc : !buffer
    %few = arith.cmpi ule, %swaps, %c1 : index
    %first:2 = scf.if %few -> (!buffer, !buffer) {
      scf.yield %a, %b : !buffer, !buffer
    } else {
      scf.yield %b, %a : !buffer, !buffer
    }
    %last:2 = scf.for %i = %c0 to %swaps step %c1 iter_args(%x = %first#0, %y = %first#1) -> (!buffer, !buffer) {
      scf.yield %y, %x : !buffer, !buffer
    }
    %copied = tile.async_copy %in[%c0, %c0], %last#0 : !array -> !buffer
    tile.local_store %ones, %last#1 : tensor<16x32xf32> -> !buffer
    tile.async_wait %copied
    %left = tile.local_load %a : !buffer -> tensor<16x32xf32>
    %right = tile.local_load %b : !buffer -> tensor<16x32xf32>
    %difference = arith.subf %left, %right : tensor<16x32xf32>
    tile.store %difference, %out[%c0, %c0] : tensor<16x32xf32> -> !array
    gpu.return
  }
}
