// RUN: split-file %s %t
// RUN: tile-opt %t/loop.mlir --tile-set-target=target=sm_90a --tile-assign-layouts --tile-specialize-warps --tile-specialize-warps | FileCheck %s
// RUN: not tile-opt %t/loop.mlir --tile-specialize-warps 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: sed 's/%%out\[%%k/%%in[%%k/' %t/loop.mlir | not tile-opt --tile-set-target=target=sm_90a --tile-specialize-warps 2>&1 | FileCheck %s --check-prefix=WRITTEN
// RUN: sed 's|// ATOMIC ||' %t/loop.mlir | not tile-opt --tile-set-target=target=sm_90a --tile-specialize-warps 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: sed 's/"tma"/"cp_async"/' %t/loop.mlir | not tile-opt --tile-set-target=target=sm_90a --tile-specialize-warps 2>&1 | FileCheck %s --check-prefix=PLAIN

// CHECK: %[[RING:.*]] = tile.alloc : !tile.shared<3x64x64xf16
// CHECK: tile.mbarrier_init %[[FULL:.*]] :
// CHECK: tile.mbarrier_init %[[EMPTY:.*]] {arrivals = 4 : i32}
// CHECK: tile.producer_warp {
// CHECK: scf.for
// CHECK: tile.mbarrier_wait %[[EMPTY]]
// CHECK: tile.tma_load {{.*}}, %[[FULL]]
// CHECK-NOT: tile.producer_warp
// CHECK: scf.for
// CHECK-NOT: tile.tma_load
// CHECK: tile.mbarrier_wait %[[FULL]]
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: tile.proxy_fence
// CHECK-NEXT: tile.mbarrier_arrive %[[EMPTY]]

// TARGET: error: cannot specialise warps: expected sm_90a, got sm_80
// WRITTEN: error: cannot specialise warps: no loop with stages has a TMA load
// WRITTEN: note: this may write what it reads
// FLAG: note: this may order it after another block's writes
// PLAIN: note: this load does not go by TMA

//--- loop.mlir
!array = memref<?x64xf16>
!stage = !tile.shared<64x64xf16>
func.func @copy(%in: !array {tile.align = 16}, %out: !array, %n: index)
    attributes {tile.specialize_warps = true} {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  // ATOMIC %one = arith.constant 1.0 : f16
  // ATOMIC %flag = memref.atomic_rmw addf %one, %out[%c0, %c0] : (f16, !array) -> f16
  scf.for %k = %c0 to %n step %c64 {
    %buffer = tile.alloc : !stage
    %token = tile.async_copy %in[%k, %c0], %buffer {via = "tma"} : !array -> !stage
    tile.async_wait %token
    %tile = tile.local_load %buffer : !stage -> tensor<64x64xf16>
    tile.store %tile, %out[%k, %c0] : tensor<64x64xf16> -> !array
  } {tile.stages = 3}
  return
}
