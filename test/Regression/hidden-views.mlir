// RUN: tile-opt %s --tile-assign-layouts --tile-insert-barriers | FileCheck %s

// Other threads read what these kernels write through a view of the argument.
!array = memref<32x32xf32>
!rows = tensor<32x32xf32, #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>>
!columns = tensor<32x32xf32, #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>>

// CHECK-LABEL: @unranked
// CHECK:       tile.store
// CHECK-NEXT:  gpu.barrier
func.func @unranked(%a: !array, %i: index) {
  %unranked = memref.cast %a : !array to memref<*xf32>
  %view = memref.cast %unranked : memref<*xf32> to !array
  %ones = arith.constant dense<1.0> : !rows
  tile.store %ones, %view[%i, %i] : !rows -> !array
  %t = tile.load %a[%i, %i] {tile.keep} : !array -> !columns
  return
}

// CHECK-LABEL: @switch
// CHECK:       tile.store
// CHECK-NEXT:  gpu.barrier
func.func @switch(%a: !array, %b: !array, %i: index) {
  %view = scf.index_switch %i -> !array
  case 0 {
    scf.yield %a : !array
  }
  default {
    scf.yield %b : !array
  }
  %ones = arith.constant dense<1.0> : !rows
  tile.store %ones, %view[%i, %i] : !rows -> !array
  %t = tile.load %a[%i, %i] {tile.keep} : !array -> !columns
  return
}
