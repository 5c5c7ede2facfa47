// RUN: tile-opt %s --tile-split-dot --verify-diagnostics --split-input-file | FileCheck %s

!sum = tensor<64x64xf32>

// Each piece is read and widened right before its dot.
// CHECK-LABEL: func @along_k(
// CHECK-NEXT: %[[A0:.*]] = tile.subview %arg0[0, 0] : {{.*}} -> !tile.shared<64x16xi8>
// CHECK-NEXT: tile.local_load %[[A0]]
// CHECK-NEXT: arith.sitofp
// CHECK-NEXT: tensor.splat %arg2 : tensor<64x16xf16>
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: %[[B0:.*]] = tile.subview %arg1[0, 0] : {{.*}} -> !tile.shared<64x16xf16>
// CHECK-NEXT: tile.local_load %[[B0]]
// CHECK-NEXT: tile.transpose
// CHECK-NEXT: %[[D0:.*]] = tile.dot %{{.*}}, %{{.*}}, %arg3 {via = "mma_sync"}
// CHECK: tile.subview %arg0[0, 16]
// CHECK: tile.subview %arg1[0, 16]
// CHECK: %[[D1:.*]] = tile.dot %{{.*}}, %{{.*}}, %[[D0]] {via = "mma_sync"}
// CHECK-NEXT: return %[[D1]]
func.func @along_k(%a: !tile.shared<64x32xi8>, %b: !tile.shared<64x32xf16>, %scale: f16, %c: !sum) -> !sum {
  %narrow = tile.local_load %a : !tile.shared<64x32xi8> -> tensor<64x32xi8>
  %wide = arith.sitofp %narrow : tensor<64x32xi8> to tensor<64x32xf16>
  %scales = tensor.splat %scale : tensor<64x32xf16>
  %scaled = arith.mulf %wide, %scales : tensor<64x32xf16>
  %rows = tile.local_load %b : !tile.shared<64x32xf16> -> tensor<64x32xf16>
  %columns = tile.transpose %rows : tensor<64x32xf16> -> tensor<32x64xf16>
  // expected-remark @below {{cut the dot into 1 x 1 x 2 pieces along M, N and K}}
  %d = tile.dot %scaled, %columns, %c {split = [1, 1, 2], via = "mma_sync"} : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
  return %d : !sum
}

// CHECK-LABEL: func @along_m_and_n(
// CHECK-DAG: tile.extract_slice %arg0[0, 16, 0] : {{.*}} -> tensor<3x16x8xf32>
// CHECK-DAG: tile.extract_slice %arg1[0, 0, 8] : {{.*}} -> tensor<3x8x8xf32>
// CHECK-DAG: tile.extract_slice %arg2[0, 16, 8] : {{.*}} -> tensor<3x16x8xf32>
// CHECK-COUNT-2: tile.concat {{.*}} along 2 : {{.*}} -> tensor<3x16x16xf32>
// CHECK-NEXT: tile.concat {{.*}} along 1 : {{.*}} -> tensor<3x32x16xf32>
func.func @along_m_and_n(%a: tensor<3x32x8xf32>, %b: tensor<3x8x16xf32>, %c: tensor<3x32x16xf32>) -> tensor<3x32x16xf32> {
  // expected-remark @below {{2 x 2 x 1 pieces}}
  %d = tile.dot %a, %b, %c {split = [2, 2, 1]} : tensor<3x32x8xf32>, tensor<3x8x16xf32> -> tensor<3x32x16xf32>
  return %d : tensor<3x32x16xf32>
}

// CHECK-LABEL: func @not_past_a_write(
// CHECK-COUNT-2: tile.local_load {{.*}} -> tensor<64x32xf32>
// CHECK-NEXT: tile.local_store
// CHECK-NOT: tile.local_load
// CHECK: return
func.func @not_past_a_write(%b: !sum, %c: !sum) -> !sum {
  %buffer = tile.alloc : !tile.shared<64x64xf32>
  %a = tile.local_load %buffer : !tile.shared<64x64xf32> -> !sum
  tile.local_store %b, %buffer : !sum -> !tile.shared<64x64xf32>
  // expected-remark @below {{cut the dot}}
  %d = tile.dot %a, %b, %c {split = [1, 1, 2]} : !sum, !sum -> !sum
  return %d : !sum
}

// The pieces of A would have half lines.
// CHECK-LABEL: func @global_loads(
// CHECK-NEXT: tile.load %arg0{{.*}} -> tensor<64x64xf16>
// CHECK-COUNT-2: tile.load %arg0{{.*}} fill %arg2 {{.*}} -> tensor<32x64xf16>
// CHECK-COUNT-2: tile.extract_slice
func.func @global_loads(%m: memref<?x?xf16>, %i: index, %one: f16, %c: !sum) -> !sum {
  %a = tile.load %m[%i, %i] : memref<?x?xf16> -> tensor<64x64xf16>
  %b = tile.load %m[%i, %i] fill %one : memref<?x?xf16> -> tensor<64x64xf16>
  // expected-remark @below {{cut the dot}}
  %d = tile.dot %a, %b, %c {split = [1, 1, 2]} : tensor<64x64xf16>, tensor<64x64xf16> -> !sum
  return %d : !sum
}

// -----

#threads = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
!array = memref<?x?xf16>
!stage = !tile.shared<64x64xf16>
!ring = !tile.shared<2x64x64xf16>
!sum = tensor<64x64xf32>

// CHECK-LABEL: func @tokens_through_loops(
// CHECK: %[[FIRST:.*]] = tile.async_copy {{.*}} {layout = #blocked} : {{.*}} -> !tile.shared<64x32xf16>
// CHECK: %[[SECOND:.*]] = tile.async_copy
// CHECK: %[[LOOP:.*]]:3 = scf.for {{.*}} iter_args(%[[K0:.*]] = %[[FIRST]], %{{.*}} = %arg3, %[[K1:.*]] = %[[SECOND]])
// CHECK-NEXT: tile.async_wait %[[K0]], %[[K1]]
// CHECK: %[[NEXT:.*]]:2 = scf.if
// CHECK-COUNT-2: tile.async_copy {{.*}} fill %arg4 if %arg2 {layout = #blocked}
// CHECK: else
// CHECK-COUNT-2: tile.no_token
// CHECK: scf.yield %[[NEXT]]#0, %{{.*}}, %[[NEXT]]#1
// CHECK: %[[WHILE:.*]]:2 = scf.while (%{{.*}} = %[[LOOP]]#0, %{{.*}} = %[[LOOP]]#2)
// CHECK: tile.async_wait %[[WHILE]]#0, %[[WHILE]]#1
func.func @tokens_through_loops(%m: !array, %n: index, %p: i1, %c: !sum, %one: f16, %b: !stage) -> !sum {
  %ring = tile.alloc : !ring
  %stage = tile.stage %ring[%n] : !ring -> !stage
  // expected-remark @below {{cut the copy into 2 pieces of 64x32}}
  %first = tile.async_copy %m[%n, %n], %stage {layout = #threads} : !array -> !stage
  %r:2 = scf.for %i = %n to %n step %n iter_args(%k = %first, %s = %c) -> (!tile.token, !sum) {
    tile.async_wait %k
    %a = tile.stage %ring[%i] : !ring -> !stage
    // expected-remark @below {{cut the dot}}
    %d = tile.dot %a, %b, %s {split = [1, 1, 2]} : !stage, !stage -> !sum
    %next = scf.if %p -> !tile.token {
      // expected-remark @below {{cut the copy into 2 pieces of 64x32}}
      %again = tile.async_copy %m[%i, %n], %a fill %one if %p {layout = #threads} : !array -> !stage
      scf.yield %again : !tile.token
    } else {
      %none = tile.no_token
      scf.yield %none : !tile.token
    }
    scf.yield %next, %d : !tile.token, !sum
  }
  %last = scf.while (%k = %r#0) : (!tile.token) -> !tile.token {
    scf.condition(%p) %k : !tile.token
  } do {
  ^bb0(%k: !tile.token):
    scf.yield %k : !tile.token
  }
  tile.async_wait %last
  return %r#1 : !sum
}

// CHECK-LABEL: func @whole_copies(
// CHECK-COUNT-5: tile.async_copy {{.*}} -> !tile.shared<64x64xf16>
// CHECK-NOT: tile.async_copy
// CHECK: return
func.func @whole_copies(%m: !array, %i: index, %c: !sum) -> (!sum, !tile.token) {
  %ring = tile.alloc : !ring
  %other_ring = tile.alloc : !ring
  %single = tile.alloc : !stage
  %a = tile.stage %ring[%i] : !ring -> !stage
  %b = tile.stage %other_ring[%i] : !ring -> !stage
  // expected-remark @below {{stays whole: it fills a ring, and rows of 32 bytes would split its 128-byte lines}}
  %0 = tile.async_copy %m[%i, %i], %a : !array -> !stage
  // expected-remark @below {{stays whole: it fills a ring, and a thread would have under 4 vectors of each piece}}
  %1 = tile.async_copy %m[%i, %i], %b : !array -> !stage
  // expected-remark @below {{stays whole: TMA is faster with fewer boxes}}
  %2 = tile.async_copy %m[%i, %i], %single {via = "tma"} : !array -> !stage
  // expected-remark @below {{stays whole: it has tile.keep}}
  %3 = tile.async_copy %m[%i, %i], %single {tile.keep} : !array -> !stage
  // expected-remark @below {{stays whole: its token passes through an op other than}}
  %4 = tile.async_copy %m[%i, %i], %single : !array -> !stage
  // expected-remark @below {{cut the dot}}
  %d = tile.dot %a, %b, %c {split = [1, 1, 4]} : !stage, !stage -> !sum
  // expected-remark @below {{cut the dot}}
  %e = tile.dot %single, %b, %d {split = [1, 1, 4]} : !stage, !stage -> !sum
  return %e, %4 : !sum, !tile.token
}

// -----

!t = tensor<64x64xf32>
func.func @kept(%t: !t) {
  // expected-error @below {{cannot split a dot that has tile.keep; drop one of the two}}
  %d = tile.dot %t, %t, %t {split = [1, 1, 2], tile.keep} : !t, !t -> !t
  return
}

// -----

!t = tensor<64x64xf32>
func.func @too_many_pieces(%t: !t) {
  // expected-error @below {{expected a split into at most 1024 pieces, got [64, 64, 1]}}
  %d = tile.dot %t, %t, %t {split = [64, 64, 1]} : !t, !t -> !t
  return
}
