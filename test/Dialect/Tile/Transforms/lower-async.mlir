// RUN: tile-opt %s --split-input-file --tile-lower-async --tile-lower-async --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=tile.token --implicit-check-not=_wait \
// RUN:       --implicit-check-not=wait_group

!array = memref<?xf32>
!buffer = !tile.shared<128xf32>

// A wait counts the groups after its own, and ends all those before.
// CHECK-LABEL: @counts
// CHECK-COUNT-3: tile.alloc
// CHECK:      tile.cp_async
// CHECK-NEXT: tile.commit_group cp_async
// CHECK-NEXT: tile.cp_async {{.*}} {cache = "ca", tile.keep}
// CHECK-NEXT: tile.commit_group cp_async
// CHECK-NEXT: tile.cp_async {{.*}} if %
// CHECK-NEXT: tile.commit_group cp_async
// CHECK-NEXT: tile.wait_group cp_async 1 for %0, %1 :
// CHECK-NEXT: tile.wait_group cp_async 0 for %2 :
// CHECK-NEXT: return
func.func @counts(%m: !array, %i: index, %p: i1) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  %c = tile.alloc : !buffer
  %ka = tile.async_copy %m[%i], %a : !array -> !buffer
  %kb = tile.async_copy %m[%i], %b {cache = "ca", tile.keep} : !array -> !buffer
  %kc = tile.async_copy %m[%i], %c if %p : !array -> !buffer
  tile.async_wait %kb
  tile.async_wait %ka
  tile.async_wait %kc
  return
}

// The count is that of the path with the fewest commits.
// CHECK-LABEL: @fewest_on_any_path
// CHECK:      scf.if
// CHECK:      tile.wait_group cp_async 0 for %0, %1 :
// CHECK-NEXT: return
func.func @fewest_on_any_path(%m: !array, %i: index, %p: i1) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  %ka = tile.async_copy %m[%i], %a : !array -> !buffer
  %kb = scf.if %p -> !tile.token {
    %k = tile.async_copy %m[%i], %b : !array -> !buffer
    scf.yield %k : !tile.token
  } else {
    %none = tile.no_token
    scf.yield %none : !tile.token
  }
  tile.async_wait %ka
  tile.async_wait %kb
  return
}

// The tokens that leave the loop are dropped, and drained outside it.
// CHECK-LABEL: @ring
// CHECK:      scf.for
// CHECK-NOT:    iter_args
// CHECK-NEXT:   tile.wait_group cp_async 1 for %0 :
// CHECK:        tile.commit_group cp_async
// CHECK-NEXT: }
// CHECK-NEXT: tile.wait_group cp_async 0 for %0 :
func.func @ring(%m: !array, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ring = tile.alloc : !tile.shared<3x128xf32>
  %s0 = tile.stage %ring[%c0] : !tile.shared<3x128xf32> -> !buffer
  %s1 = tile.stage %ring[%c1] : !tile.shared<3x128xf32> -> !buffer
  %k0 = tile.async_copy %m[%c0], %s0 : !array -> !buffer
  %k1 = tile.async_copy %m[%c1], %s1 : !array -> !buffer
  scf.for %i = %c2 to %n step %c1 iter_args(%old = %k0, %new = %k1) -> (!tile.token, !tile.token) {
    tile.async_wait %old
    %stage = arith.remui %i, %c3 : index
    %s = tile.stage %ring[%stage] : !tile.shared<3x128xf32> -> !buffer
    %k = tile.async_copy %m[%i], %s : !array -> !buffer
    scf.yield %new, %k : !tile.token, !tile.token
  }
  return
}

// A dropped store goes on until its buffer is written or its region ends.
// CHECK-LABEL: @dropped_stores
// CHECK:      tile.tma_store
// CHECK-NEXT: tile.commit_group tma_store
// CHECK-NEXT: scf.if
// CHECK:        tile.tma_store
// CHECK-NEXT:   tile.commit_group tma_store
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.wait_group tma_store 0 read for %0, %{{.*}} :
// CHECK-NEXT: }
// CHECK:      tile.wait_group tma_store 0 read for %0 :
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: return
func.func @dropped_stores(%m: !array, %o: !array, %i: index, %p: i1, %t: tensor<128xf32>) {
  %a = tile.alloc : !buffer
  %ka = tile.async_store %a, %m[%i] {via = "tma"} : !buffer -> !array
  scf.if %p {
    %b = tile.alloc : !buffer
    %kb = tile.async_store %b, %o[%i] {via = "tma"} : !buffer -> !array
    %u = tile.local_load %a : !buffer -> tensor<128xf32>
  }
  tile.local_store %t, %a : tensor<128xf32> -> !buffer
  return
}

// The writes of a store are waited for only before an op that may touch them,
// and outside any loop that has no copies.
// CHECK-LABEL: @late_writes
// CHECK:      tile.wait_group tma_store 0 read
// CHECK-NEXT: tile.load %arg1
// CHECK-NEXT: arith.addi
// CHECK-NEXT: tile.load %arg0
// CHECK-NEXT: tile.atomic_add
// CHECK-NEXT: tile.wait_group tma_store 0{{$}}
// CHECK-NEXT: scf.for
func.func @late_writes(%m: !array, %o: !array, %i: index, %n: index) {
  %c128 = arith.constant 128 : index
  %a = tile.alloc : !buffer
  %k = tile.async_store %a, %m[%i] {reduce = "add", via = "tma"} : !buffer -> !array
  tile.async_wait %k
  %t = tile.load %o[%i] : !array -> tensor<128xf32>
  %next = arith.addi %i, %c128 : index
  %u = tile.load %m[%next] : !array -> tensor<128xf32>
  tile.atomic_add %t, %m[%i] : tensor<128xf32> -> !array
  scf.for %j = %i to %n step %c128 {
    %x = memref.load %m[%j] : !array
  }
  return
}

// -----

// RUN: tile-opt %s --split-input-file --tile-lower-async --canonicalize --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=FOLDED

!array = memref<?xf32>
!buffer = !tile.shared<128xf32>

// A free mbarrier is taken again, with the other parity. In straight code all
// the bookkeeping folds away.
// CHECK-LABEL: @parities
// CHECK-COUNT-3: tile.mbarrier_wait
// FOLDED-LABEL: @parities
// FOLDED:      %[[BARS:.*]] = tile.alloc : !tile.shared<2xi64>
// FOLDED-NEXT: tile.mbarrier_init %[[BARS]]
// FOLDED-NEXT: %[[A:.*]] = tile.alloc
// FOLDED-NEXT: %[[B:.*]] = tile.alloc
// FOLDED-NEXT: tile.tma_load {{.*}}, %[[A]], %[[BARS]][%c0_i32]
// FOLDED-NEXT: tile.tma_load {{.*}}, %[[B]], %[[BARS]][%c1_i32]
// FOLDED-NEXT: tile.mbarrier_wait %[[BARS]][%c1_i32], %false {{.*}} for %[[B]]
// FOLDED-NEXT: tile.tma_load {{.*}}, %[[B]], %[[BARS]][%c1_i32]
// FOLDED-NEXT: tile.mbarrier_wait %[[BARS]][%c0_i32], %false {{.*}} for %[[A]]
// FOLDED-NEXT: tile.mbarrier_wait %[[BARS]][%c1_i32], %true {{.*}} for %[[B]]
// FOLDED-NEXT: return
func.func @parities(%m: !array, %i: index) {
  %a = tile.alloc : !buffer
  %b = tile.alloc : !buffer
  %ka = tile.async_copy %m[%i], %a {via = "tma"} : !array -> !buffer
  %kb = tile.async_copy %m[%i], %b {via = "tma"} : !array -> !buffer
  tile.async_wait %kb
  %kc = tile.async_copy %m[%i], %b {via = "tma"} : !array -> !buffer
  tile.async_wait %ka, %kc
  return
}

// A token that may be of either mechanism waits for both.
// CHECK-LABEL: @mixed
// CHECK:      tile.alloc : !tile.shared<1xi64>
// CHECK:      scf.while {{.*}} : (i32, i32, i32) -> (i32, i32, i32)
// CHECK:        tile.wait_group cp_async 0
// CHECK:        tile.mbarrier_wait
// CHECK:        tile.tma_load
// CHECK:        scf.yield
// CHECK:      tile.wait_group cp_async 0
// CHECK:      tile.mbarrier_wait
func.func @mixed(%m: !array, %i: index, %p: i1) {
  %a = tile.alloc : !buffer
  %first = tile.async_copy %m[%i], %a : !array -> !buffer
  %last = scf.while (%k = %first) : (!tile.token) -> !tile.token {
    scf.condition(%p) %k : !tile.token
  } do {
  ^bb0(%k: !tile.token):
    tile.async_wait %k
    %next = tile.async_copy %m[%i], %a {via = "tma"} : !array -> !buffer
    scf.yield %next : !tile.token
  }
  tile.async_wait %last
  return
}

// -----

func.func private @elsewhere(!tile.token)

func.func @escapes() {
  %none = tile.no_token
  // expected-error @below {{cannot follow async copies through 'func.call'}}
  // expected-note @below {{copies and their tokens must stay in one function}}
  call @elsewhere(%none) : (!tile.token) -> ()
  return
}

// -----

func.func @store_by_threads(%m: memref<?xf32>, %i: index) {
  %a = tile.alloc : !tile.shared<128xf32>
  // expected-error @below {{expected a store by TMA, but it has via = "cp_async"; run tile-select-copies first}}
  %k = tile.async_store %a, %m[%i] {via = "cp_async"} : !tile.shared<128xf32> -> memref<?xf32>
  return
}
