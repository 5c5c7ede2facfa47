// RUN: tile-opt %s --tile-select-dots --tile-assign-layouts --mlir-print-local-scope -o %t
// RUN: FileCheck %s --input-file %t --implicit-check-not=tile.convert_layout

// A second run finds nothing left to choose.
// RUN: tile-opt %t --tile-assign-layouts --mlir-print-local-scope | diff - %t

// The search finds what trying everything finds.
// RUN: tile-opt %s --tile-select-dots --tile-assign-layouts=report-cost 2>&1 >/dev/null | grep remark: > %t.search
// RUN: tile-opt %s --tile-select-dots --tile-assign-layouts="report-cost exhaustive" 2>&1 >/dev/null | grep remark: | diff - %t.search

!f32 = memref<?x?xf32>
!f16 = memref<?x?xf16>
#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [4, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
#swizzle = #tile.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>

module attributes {tile.target = "sm_90a"} {

// CHECK-LABEL: @column_major
// CHECK: tile.load {{.*}}sizePerThread = [4, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]
func.func @column_major(%m: memref<?x?xf32, strided<[1, ?]>> {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : memref<?x?xf32, strided<[1, ?]>> -> tensor<64x64xf32>
  %u = math.absf %t : tensor<64x64xf32>
  tile.store %u, %m[%c0, %c0] : tensor<64x64xf32> -> memref<?x?xf32, strided<[1, ?]>>
  return
}

// Threads span 32 columns, which divides 96.
// CHECK-LABEL: @odd_extent
// CHECK: tile.load {{.*}}sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1]
func.func @odd_extent(%m: !f32 {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !f32 -> tensor<64x96xf32>
  tile.store %t, %m[%c0, %c0] : tensor<64x96xf32> -> !f32
  return
}

// The accumulator keeps its layout through the loop, the operands are loaded in
// theirs, and the one conversion is of the narrow result.
// CHECK-LABEL: @gemm
// CHECK: arith.constant dense<0.000000e+00> : tensor<128x128xf32, #tile.nvidia_mma<{{.*}}warpsPerCTA = [2, 2]
// CHECK: tile.alloc : !tile.shared<2x128x64xf16, #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
// CHECK: scf.for
// CHECK:   tile.async_copy {{.*}}layout = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8]
// CHECK:   tile.local_load {{.*}} -> tensor<128x64xf16, #tile.dot_op<{opIdx = 0
// CHECK:   tile.local_load {{.*}} -> tensor<64x128xf16, #tile.dot_op<{opIdx = 1
// CHECK: arith.truncf
// CHECK-NEXT: tile.convert_layout {{.*}} -> tensor<128x128xf16, #tile.blocked<{sizePerThread = [1, 8]
func.func @gemm(%m: !f16 {tile.align = 16}, %n: index, %s: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant dense<0.0> : tensor<128x128xf32>
  %ring = tile.alloc : !tile.shared<2x128x64xf16>
  %b = tile.alloc : !tile.shared<64x128xf16>
  %sum = scf.for %k = %c0 to %n step %c64 iter_args(%c = %zero) -> tensor<128x128xf32> {
    %a = tile.stage %ring[%s] : !tile.shared<2x128x64xf16> -> !tile.shared<128x64xf16>
    %ka = tile.async_copy %m[%c0, %k], %a : !f16 -> !tile.shared<128x64xf16>
    %kb = tile.async_copy %m[%k, %c0], %b {via = "tma"} : !f16 -> !tile.shared<64x128xf16>
    tile.async_wait %ka, %kb
    %d = tile.dot %a, %b, %c {via = "mma_sync"} : !tile.shared<128x64xf16>, !tile.shared<64x128xf16> -> tensor<128x128xf32>
    scf.yield %d : tensor<128x128xf32>
  }
  %half = arith.truncf %sum : tensor<128x128xf32> to tensor<128x128xf16>
  tile.store %half, %m[%c0, %c0] : tensor<128x128xf16> -> !f16
  return
}

// With all warps along M, the first result is the second dot's operand as it
// is. An f32 accumulator fills whole sectors, so it is stored as it is too.
// CHECK-LABEL: @chained_dots
// CHECK-COUNT-2: tile.dot {{.*}} -> tensor<64x64xf32, #tile.nvidia_mma<{{.*}}warpsPerCTA = [4, 1]
func.func @chained_dots(%m: !f32 {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %b = tile.alloc : !tile.shared<64x64xf16>
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %s = tile.dot %b, %one, %zero : !tile.shared<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
  %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xf16>
  %o = tile.dot %p, %one, %zero : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
  tile.store %o, %m[%c0, %c0] : tensor<64x64xf32> -> !f32
  return
}

// Both operands take K in the order that lets a thread load 16 weights at once.
// CHECK-LABEL: @widened_operand
// CHECK: tile.load {{.*}}sizePerThread = [1, 16], threadsPerWarp = [8, 4]
func.func @widened_operand(%m: memref<?x?xi8> {tile.align = 16}, %x: f16) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : tensor<16x128xf32>
  %a = tensor.splat %x : tensor<16x64xf16>
  %bytes = tile.load %m[%c0, %c0] : memref<?x?xi8> -> tensor<128x64xi8>
  %turned = tile.transpose %bytes : tensor<128x64xi8> -> tensor<64x128xi8>
  %b = arith.sitofp %turned : tensor<64x128xi8> to tensor<64x128xf16>
  %d = tile.dot %a, %b, %zero : tensor<16x64xf16>, tensor<64x128xf16> -> tensor<16x128xf32>
  return
}

// Both uses share one conversion, which stands outside the loop.
// CHECK-LABEL: @hoisted
// CHECK:      %[[T:.*]] = tile.convert_layout
// CHECK-NEXT: scf.for
// CHECK-NEXT:   tile.dot %[[T]],
// CHECK-NEXT:   tile.dot %[[T]],
func.func @hoisted(%m: memref<?x?xf16, strided<[1, ?]>> {tile.align = 16}, %n: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %t = tile.load %m[%c0, %c0] : memref<?x?xf16, strided<[1, ?]>> -> tensor<64x64xf16>
  %sum = scf.for %k = %c0 to %n step %n iter_args(%c = %zero) -> tensor<64x64xf32> {
    %d = tile.dot %t, %one, %c : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
    %e = tile.dot %t, %one, %d : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %e : tensor<64x64xf32>
  }
  return
}

// The load takes the layout in which its slices are free.
// CHECK-LABEL: @slices
// CHECK: tile.load {{.*}}sizePerThread = [1, 16], threadsPerWarp = [16, 2], warpsPerCTA = [8, 1]
// CHECK-COUNT-2: tile.extract_slice {{.*}} -> tensor<256x32xi8, #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [16, 2]
func.func @slices(%m: memref<?x?xi8> {tile.align = 16}) attributes {tile.num_warps = 8} {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : memref<?x?xi8> -> tensor<256x128xi8>
  %a = tile.extract_slice %t[0, 32] : tensor<256x128xi8> -> tensor<256x32xi8>
  %b = tile.extract_slice %t[0, 96] : tensor<256x128xi8> -> tensor<256x32xi8>
  %sum = arith.addi %a, %b : tensor<256x32xi8>
  tile.store %sum, %m[%c0, %c0] : tensor<256x32xi8> -> memref<?x?xi8>
  return
}

// A conversion with a layout left out disappears, unless it is kept.
// CHECK-LABEL: @user_conversions
// CHECK: tile.load {{.*}}sizePerThread = [1, 4], threadsPerWarp = [2, 16]
// CHECK: tile.convert_layout %{{.*}} {tile.keep}
func.func @user_conversions(%m: !f32 {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !f32 -> tensor<64x64xf32>
  %u = tile.convert_layout %t : tensor<64x64xf32> -> tensor<64x64xf32, #rows>
  %v = tile.convert_layout %u {tile.keep} : tensor<64x64xf32, #rows> -> tensor<64x64xf32>
  tile.store %v, %m[%c0, %c0] : tensor<64x64xf32> -> !f32
  return
}

// A written layout stays, slow as it is, and a splat is made once for each use.
// CHECK-LABEL: @written
// CHECK-DAG: tensor.splat {{.*}}order = [0, 1]
// CHECK-DAG: tensor.splat {{.*}}order = [1, 0]
// CHECK: tile.store {{.*}}order = [0, 1]
// CHECK: tile.store {{.*}}order = [1, 0]
func.func @written(%m: !f32 {tile.align = 16}, %x: f32) {
  %c0 = arith.constant 0 : index
  %t = tensor.splat %x : tensor<64x64xf32>
  %u = tile.convert_layout %t : tensor<64x64xf32> -> tensor<64x64xf32, #columns>
  tile.store %u, %m[%c0, %c0] : tensor<64x64xf32, #columns> -> !f32
  tile.store %t, %m[%c0, %c0] : tensor<64x64xf32> -> !f32
  return
}

// Buffers that meet take one layout, here that which a view of one has.
// CHECK-LABEL: @merged_buffers
// CHECK-COUNT-2: tile.alloc : !tile.shared<32x32xf16, #tile.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4
func.func @merged_buffers(%p: i1) {
  %a = tile.alloc : !tile.shared<32x32xf16>
  %b = tile.alloc : !tile.shared<32x32xf16>
  %v = tile.subview %a[0, 0] : !tile.shared<32x32xf16> -> !tile.shared<16x32xf16, #swizzle>
  %either = arith.select %p, %a, %b : !tile.shared<32x32xf16>
  %t = tile.local_load %either : !tile.shared<32x32xf16> -> tensor<32x32xf16>
  return
}

// The buffer is contiguous where the array is.
// CHECK-LABEL: @narrow_copy
// CHECK: tile.alloc : !tile.shared<128x1x32xf16, #tile.swizzled_shared<{{.*}}order = [0,
// CHECK: tile.async_copy {{.*}}sizePerThread = [8, 1, 1]
func.func @narrow_copy(%m: memref<128x1x32xf16, strided<[1, 128, 128]>> {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %b = tile.alloc : !tile.shared<128x1x32xf16>
  %k = tile.async_copy %m[%c0, %c0, %c0], %b : memref<128x1x32xf16, strided<[1, 128, 128]>> -> !tile.shared<128x1x32xf16>
  return
}

// CHECK-LABEL: @branches_and_while
// CHECK: scf.while {{.*}}sizePerThread = [1, 4], threadsPerWarp = [2, 16]
// CHECK: scf.if {{.*}}sizePerThread = [1, 4], threadsPerWarp = [2, 16]
func.func @branches_and_while(%m: !f32 {tile.align = 16}, %p: i1) {
  %c0 = arith.constant 0 : index
  %unused = arith.constant dense<2> : tensor<3xi32>
  %one = arith.constant dense<1.0> : tensor<64x64xf32>
  %r = scf.while (%t = %one) : (tensor<64x64xf32>) -> tensor<64x64xf32> {
    scf.condition(%p) %t : tensor<64x64xf32>
  } do {
  ^body(%t: tensor<64x64xf32>):
    %next = scf.if %p -> tensor<64x64xf32> {
      %u = tile.load %m[%c0, %c0] : !f32 -> tensor<64x64xf32>
      scf.yield %u : tensor<64x64xf32>
    } else {
      scf.yield %t : tensor<64x64xf32>
    }
    scf.yield %next : tensor<64x64xf32>
  }
  return
}

}
