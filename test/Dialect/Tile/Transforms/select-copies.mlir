// RUN: tile-opt %s --tile-select-copies --tile-select-copies --split-input-file --verify-diagnostics | FileCheck %s

!array = memref<?x?xf16>
!buffer = !tile.shared<64x64xf16>
!small = !tile.shared<16x16xf16>
!columns = memref<?x?xf16, strided<[1, ?]>>
#threads = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {tile.target = "sm_90a"} {
  // CHECK-LABEL: @copies_in
  // CHECK: tile.async_copy {{.*}} {tile.may_fall_back, via = "cp_async"}
  // CHECK: tile.async_copy {{.*}} {layout = #{{.*}}, tile.may_fall_back, via = "cp_async"}
  // CHECK: tile.async_copy {{.*}} {cache = "ca", via = "cp_async"}
  // CHECK: tile.async_copy {{.*}} {via = "cp_async"}
  // CHECK: tile.async_copy {{.*}} {via = "tma"}
  func.func @copies_in(%m: !array {tile.align = 16}, %i: index) {
    %b = tile.alloc : !buffer
    // expected-remark @+1 {{does not use TMA: the offset along dimension 1 is not known to be a multiple of 16 bytes}}
    %0 = tile.async_copy %m[%i, %i], %b : !array -> !buffer
    %1 = tile.async_copy %m[%i, %i], %b {layout = #threads} : !array -> !buffer
    %2 = tile.async_copy %m[%i, %i], %b {cache = "ca"} : !array -> !buffer
    %3 = tile.async_copy %m[%i, %i], %b {via = "cp_async"} : !array -> !buffer
    %4 = tile.async_copy %m[%i, %i], %b {via = "tma"} : !array -> !buffer
    return
  }

  // CHECK-LABEL: @copies_out
  // CHECK:      %[[NONE:.*]] = tile.no_token
  // CHECK-NEXT: scf.if %arg2 {
  // CHECK-NEXT:   %[[T:.*]] = tile.local_load {{.*}} {tile.keep} : {{.*}} -> tensor<64x64xf16, #{{.*}}>
  // CHECK-NEXT:   tile.store %[[T]], %arg0[%arg1, %arg1] {tile.keep}
  // CHECK-NEXT: }
  // CHECK-NEXT: %[[TMA:.*]] = tile.async_store {{.*}} {via = "tma"}
  // CHECK-NEXT: tile.async_wait %[[NONE]], %[[TMA]]
  func.func @copies_out(%m: !array {tile.align = 16}, %i: index, %p: i1) {
    %b = tile.alloc : !buffer
    %0 = tile.async_store %b, %m[%i, %i] if %p {layout = #threads, tile.keep} : !buffer -> !array
    %1 = tile.async_store %b, %m[%i, %i] {via = "tma"} : !buffer -> !array
    tile.async_wait %0, %1
    return
  }

  // CHECK-LABEL: @chosen
  // CHECK: tile.async_copy {{.*}} {tile.may_fall_back, via = "tma"}
  // CHECK: tile.async_copy {{.*}} fill {{.*}} via = "cp_async"
  // CHECK: tile.async_copy {{.*}} via = "cp_async"} {{.*}}16x16
  // CHECK: tile.async_store {{.*}} via = "tma"} {{.*}}16x16
  // CHECK: tile.async_copy {{.*}} via = "tma"} {{.*}}16x16
  func.func @chosen(%m: !array {tile.align = 16}, %n: index, %one: f16, %sum: tensor<16x16xf32>) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %b = tile.alloc : !buffer
    %0 = tile.async_copy %m[%c0, %c0], %b : !array -> !buffer
    // expected-remark @+1 {{does not use TMA: it fills only with zeros}}
    %1 = tile.async_copy %m[%c0, %c0], %b fill %one : !array -> !buffer
    %small = tile.alloc : !small
    %2 = tile.async_copy %m[%c0, %c0], %small : !array -> !small
    %3 = tile.async_store %small, %m[%c0, %c0] : !small -> !array
    scf.for %k = %c0 to %n step %c16 {
      %operand = tile.alloc : !small
      %4 = tile.async_copy %m[%c0, %k], %operand : !array -> !small
      %d = tile.dot %operand, %operand, %sum : !small, !small -> tensor<16x16xf32>
    }
    return
  }

  // The copies before a loop follow those in it.
  // CHECK-LABEL: @beside_mma_sync
  // CHECK-COUNT-2: tile.async_copy {{.*}} via = "cp_async"
  func.func @beside_mma_sync(%m: !array {tile.align = 16}, %n: index, %sum: tensor<64x64xf32>) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %b = tile.alloc : !buffer
    %0 = tile.async_copy %m[%c0, %c0], %b : !array -> !buffer
    scf.for %k = %c0 to %n step %c64 {
      %d = tile.dot %b, %b, %sum {via = "mma_sync"} : !buffer, !buffer -> tensor<64x64xf32>
      %1 = tile.async_copy %m[%c0, %k], %b : !array -> !buffer
    }
    return
  }

  // One buffer cannot have its rows and its columns contiguous for TMA.
  // CHECK-LABEL: @two_orders
  // CHECK: tile.async_copy {{.*}} via = "cp_async"
  // CHECK: tile.async_copy {{.*}} {via = "tma"}
  func.func @two_orders(%m: !array {tile.align = 16}, %t: !columns {tile.align = 16}) {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !buffer
    // expected-remark @+1 {{does not use TMA: the 64 elements along dimension 1 cannot be cut}}
    %0 = tile.async_copy %m[%c0, %c0], %b : !array -> !buffer
    %1 = tile.async_copy %t[%c0, %c0], %b {via = "tma"} : !columns -> !buffer
    return
  }

  // CHECK-LABEL: @reduces_without_tma
  // CHECK: %[[T:.*]] = tile.local_load
  // CHECK: tile.atomic_reduce %[[T]], {{.*}} {reduce = "max"}
  func.func @reduces_without_tma(%m: memref<?xf64> {tile.align = 16}) {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !tile.shared<64xf64>
    // expected-remark @+1 {{but this is the max of f64}}
    %0 = tile.async_store %b, %m[%c0] {reduce = "max"} : !tile.shared<64xf64> -> memref<?xf64>
    return
  }
}

// -----

!array = memref<?x?xbf16>
!buffer = !tile.shared<64x64xbf16>
module attributes {tile.target = "sm_90a"} {
  func.func @cp_async_out(%m: !array, %i: index) {
    %b = tile.alloc : !buffer
    // expected-error @+1 {{cannot copy with cp.async: it only reads global memory; leave via out}}
    %k = tile.async_store %b, %m[%i, %i] {via = "cp_async"} : !buffer -> !array
    return
  }

  func.func @tma_with_cache(%m: !array, %i: index) {
    %b = tile.alloc : !buffer
    // expected-error @+1 {{cannot copy with TMA: 'cache' describes a copy by threads}}
    %k = tile.async_copy %m[%i, %i], %b {via = "tma", cache = "cg"} : !array -> !buffer
    return
  }

  // expected-note @+1 {{the array is declared here}}
  func.func @tma_size(%m: memref<3270680000xf16> {tile.align = 16}, %i: index) {
    %b = tile.alloc : !tile.shared<64xf16>
    // expected-error @+1 {{cannot copy with TMA: dimension 0 is too long}}
    %k = tile.async_copy %m[%i], %b {via = "tma"} : memref<3270680000xf16> -> !tile.shared<64xf16>
    return
  }

  // expected-note @+1 {{the array is declared here}}
  func.func @tma_stride(%m: memref<64x511xbf16>, %i: index) {
    %b = tile.alloc : !buffer
    // expected-error @+1 {{cannot copy with TMA: the stride of dimension 0 is 1022 bytes}}
    %k = tile.async_copy %m[%i, %i], %b {via = "tma"} : memref<64x511xbf16> -> !buffer
    return
  }
}

func.func @tma_target(%m: !array {tile.align = 16}, %i: index) {
  %b = tile.alloc : !buffer
  // expected-error @+1 {{expected a target of sm_90a or later, got sm_80}}
  %k = tile.async_copy %m[%i, %i], %b {via = "tma"} : !array -> !buffer
  return
}

// -----

!array = memref<64x64xf16>
!buffer = !tile.shared<64x64xf16>
module attributes {gpu.container_module, tile.target = "sm_90a"} {
  gpu.module @kernels {
    // CHECK-LABEL: @launched
    // CHECK: tile.async_copy {{.*}} via = "cp_async"
    gpu.func @launched(%m: !array {tile.align = 16}) kernel {
      %c0 = arith.constant 0 : index
      %b = tile.alloc : !buffer
      // expected-remark @+1 {{does not use TMA: gpu.launch_func cannot pass tensor maps}}
      %k = tile.async_copy %m[%c0, %c0], %b : !array -> !buffer
      gpu.return
    }
  }
  func.func @host(%m: !array, %n: index) {
    gpu.launch_func @kernels::@launched blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : !array)
    return
  }
}
