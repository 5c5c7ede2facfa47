// Upstream's passes must keep kernels right.
// RUN: tile-opt %s --canonicalize --cse --loop-invariant-code-motion | FileCheck %s

!t = tensor<8x8xf32>
!b = !tile.shared<8x8xf32>

// CHECK-LABEL: func @kept(
// CHECK-NEXT: tile.load
// CHECK-NEXT: %[[FIRST:.*]] = tile.convert_layout
// CHECK-NEXT: tile.convert_layout %[[FIRST]]
// CHECK-NEXT: tile.convert_layout %[[FIRST]]
// CHECK-NEXT: tile.extract_slice
// CHECK-NEXT: tile.concat
// CHECK-NEXT: tile.transpose
// CHECK-NEXT: tile.dot
// CHECK-NEXT: tile.alloc
// CHECK-NEXT: tile.subview
// CHECK-NEXT: tile.stage
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.no_token
func.func @kept(%m: memref<?x?xf32>, %t: !t, %b: !b, %i: index, %n: index) {
  %0 = tile.load %m[%i, %i] {tile.keep} : memref<?x?xf32> -> !t
  %1 = tile.convert_layout %t {tile.keep} : !t -> !t
  %2 = tile.convert_layout %1 {tile.keep} : !t -> !t
  %3 = tile.convert_layout %1 {tile.keep} : !t -> !t
  %4 = tile.extract_slice %t[0, 0] {tile.keep} : !t -> !t
  %5 = tile.concat %t along 0 {tile.keep} : !t -> !t
  %6 = tile.transpose %t {order = [0, 1], tile.keep} : !t -> !t
  %7 = tile.dot %t, %t, %t {tile.keep} : !t, !t -> !t
  %8 = tile.alloc {tile.keep} : !b
  %9 = tile.subview %b[0, 0] {tile.keep} : !b -> !b
  %10 = tile.stage %b[%i] {tile.keep} : !b -> !tile.shared<8xf32>
  %11 = tile.local_load %b {tile.keep} : !b -> !t
  scf.for %j = %i to %n step %n {
    %12 = tile.no_token {tile.keep}
  }
  return
}

// CHECK-LABEL: func @reads(
// CHECK-NEXT: %[[BEFORE:.*]] = tile.load
// CHECK-NEXT: tile.store
// CHECK-NEXT: %[[AFTER:.*]] = tile.load
// CHECK-NEXT: tile.dot
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: tile.async_wait
// CHECK-NEXT: tile.dot
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: return %[[BEFORE]], %[[BEFORE]], %[[AFTER]]
func.func @reads(%m: memref<?x?xf32>, %t: !t, %b: !b, %i: index, %k: !tile.token) -> (!t, !t, !t, !t, !t, !t, !t) {
  %0 = tile.load %m[%i, %i] : memref<?x?xf32> -> !t
  %1 = tile.load %m[%i, %i] : memref<?x?xf32> -> !t
  tile.store %t, %m[%i, %i] : !t -> memref<?x?xf32>
  %2 = tile.load %m[%i, %i] : memref<?x?xf32> -> !t
  %3 = tile.dot %t, %b, %t : !t, !b -> !t
  %4 = tile.local_load %b : !b -> !t
  tile.async_wait %k
  %5 = tile.dot %t, %b, %t : !t, !b -> !t
  %6 = tile.local_load %b : !b -> !t
  return %0, %1, %2, %3, %4, %5, %6 : !t, !t, !t, !t, !t, !t, !t
}

// Only the pure ops leave the loop, and each allocation stays its own.
// CHECK-LABEL: func @loop(
// CHECK-NEXT: tile.transpose
// CHECK-NEXT: tile.dot
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.alloc
// CHECK-NEXT: tile.alloc
// CHECK-NEXT: tile.load
// CHECK-NEXT: tile.dot
func.func @loop(%m: memref<?x?xf32>, %t: !t, %b: !b, %i: index, %n: index) {
  scf.for %j = %i to %n step %n {
    %first = tile.alloc : !b
    %second = tile.alloc : !b
    %view = tile.transpose %b : !b -> !b
    %0 = tile.load %m[%i, %i] : memref<?x?xf32> -> !t
    %1 = tile.dot %t, %t, %t : !t, !t -> !t
    %2 = tile.dot %t, %view, %1 : !t, !b -> !t
    tile.local_store %0, %first : !t -> !b
    tile.local_store %2, %second : !t -> !b
  }
  return
}
