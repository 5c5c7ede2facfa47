// RUN: tile-opt %s --tile-decompose-ops --tile-assign-layouts --tile-expand-conversions --mlir-print-local-scope -o %t
// RUN: FileCheck %s --input-file %t --implicit-check-not=tile.convert_layout --implicit-check-not=scratch
// RUN: tile-opt %t --tile-assign-layouts --tile-expand-conversions --mlir-print-local-scope | diff - %t

!matrix = memref<?x?xf32>
!tile = tensor<4x1024xf32>
#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#diagonal = #tile.linear<{register = [[1]], lane = [[3], [4], [8], [16], [32]], warp = [[0], [0]], block = []}>

// Nothing moves between the load and the store but the sums.
// CHECK-LABEL: @normalise
// CHECK: tile.load {{.*}} -> tensor<4x1024xf32, #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1]
func.func @normalise(%m: !matrix {tile.align = 16}, %w: memref<?xf32> {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !matrix -> !tile
  %sums = tile.reduce %t along 1 : !tile -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }
  %scales = arith.negf %sums : tensor<4xf32>
  %column = tile.expand_dims %scales along 1 : tensor<4xf32> -> tensor<4x1xf32>
  %by_row = tile.broadcast %column : tensor<4x1xf32> -> !tile
  %weights = tile.load %w[%c0] : memref<?xf32> -> tensor<1024xf32>
  %row = tile.expand_dims %weights along 0 : tensor<1024xf32> -> tensor<1x1024xf32>
  %by_column = tile.broadcast %row : tensor<1x1024xf32> -> !tile
  %scaled = arith.mulf %t, %by_row : !tile
  %result = arith.mulf %scaled, %by_column : !tile
  tile.store %result, %m[%c0, %c0] : !tile -> !matrix
  return
}

// Each warp takes whole rows, which spares the reduction its shared memory.
// CHECK-LABEL: @warps_leave_the_dimension
// CHECK: tile.reduce %{{[0-9]+}} along 1 :
func.func @warps_leave_the_dimension(%m: !matrix {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !matrix -> !tile
  %sums = tile.reduce %t along 1 : !tile -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }
  return
}

// CHECK-LABEL: @reshapes
// CHECK: tile.reshape %{{[0-9]+}} : tensor<64x64xf32
// CHECK: tile.reshape %{{[0-9]+}} scratch(%{{.*}} : !tile.shared<60xi8>) : tensor<3x5xf32
func.func @reshapes(%m: !matrix {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !matrix -> tensor<64x64xf32, #rows>
  %free = tile.reshape %t : tensor<64x64xf32, #rows> -> tensor<16x256xf32>
  tile.store %free, %m[%c0, %c0] : tensor<16x256xf32> -> !matrix
  %u = tile.load %m[%c0, %c0] : !matrix -> tensor<3x5xf32>
  %moved = tile.reshape %u : tensor<3x5xf32> -> tensor<5x3xf32>
  return
}

// The rows are loaded, and the iota made, in the layouts that their users need.
// CHECK-LABEL: @rows_and_masks
// CHECK: tile.gather {{.*}} -> tensor<16x128xf32, #tile.blocked<{sizePerThread = [1, 4]
func.func @rows_and_masks(%m: !matrix {tile.align = 16}, %index: memref<?xi32> {tile.align = 16}, %n: i32) {
  %c0 = arith.constant 0 : index
  %rows = tile.load %index[%c0] : memref<?xi32> -> tensor<16xi32>
  %t = tile.gather %m[%c0, %c0] rows(%rows : tensor<16xi32>) : !matrix -> tensor<16x128xf32>
  %places = tile.iota along 0 : tensor<16x1xi32>
  %limit = tensor.splat %n : tensor<16x1xi32>
  %inside = arith.cmpi slt, %places, %limit : tensor<16x1xi32>
  %mask = tile.broadcast %inside : tensor<16x1xi1> -> tensor<16x128xi1>
  tile.masked_store %t, %m[%c0, %c0] mask(%mask : tensor<16x128xi1>) : tensor<16x128xf32> -> !matrix
  return
}

// The small result is converted to its written layout, not the large source.
// CHECK-LABEL: @written_result
// CHECK: %[[SUMS:.*]] = tile.reduce
// CHECK: tile.convert_layout %[[SUMS]]{{.*}} -> tensor<64xf32
func.func @written_result(%m: !matrix {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !matrix -> tensor<64x64xf32>
  %sums = tile.reduce %t along 1 : tensor<64x64xf32> -> tensor<64xf32, #line> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }
  return
}

// CHECK-LABEL: @scans
// CHECK: tile.scan %{{[0-9]+}} along 0 scratch(
// CHECK: tile.convert_layout
// CHECK: tile.scan
// CHECK: tile.convert_layout
func.func @scans(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %t = tile.iota along 0 : tensor<128xi32, #line>
  %across_warps = tile.scan %t along 0 : tensor<128xi32, #line> -> tensor<128xi32> {
  ^bb0(%a: i32, %b: i32):
    tile.yield %a : i32
  }
  %u = tile.load %m[%c0] : memref<?xi32> -> tensor<64xi32, #diagonal>
  %inseparable = tile.scan %u along 0 : tensor<64xi32, #diagonal> -> tensor<64xi32> {
  ^bb0(%a: i32, %b: i32):
    tile.yield %a : i32
  }
  return
}
