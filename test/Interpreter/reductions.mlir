// DEFINE: %{run} = tile-run %s --device sim --check --kernel
// RUN: %{run} nested_slices --arg iota | FileCheck %s --check-prefix=NESTED
// RUN: %{run} small_tensor --arg iota | FileCheck %s --check-prefix=SMALL
// RUN: %{run} shapes | FileCheck %s --check-prefix=SHAPES
// RUN: %{run} steered --arg iota | FileCheck %s --check-prefix=STEERED
// RUN: %{run} rounded --grid 5 --arg random --arg zeros --arg zeros 2>&1 | FileCheck %s --check-prefix=ROUNDED

#cube = #tile.blocked<{sizePerThread = [1, 1, 4], threadsPerWarp = [2, 2, 8], warpsPerCTA = [1, 1, 1], order = [2, 0, 1]}>
#square = #tile.slice<{dim = 2, parent = #cube}>
#pair = #tile.slice<{dim = 1, parent = #square}>
#line = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#copies = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [2, 2], order = [1, 0]}>

gpu.module @kernels {
  // NESTED: 2xf32
  // NESTED-NEXT: 2016 6112
  gpu.func @nested_slices(%m: memref<2x2x32xf32>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %t = tile.load %m[%c0, %c0, %c0] : memref<2x2x32xf32> -> tensor<2x2x32xf32, #cube>
    %rows = tile.reduce %t along 2 : tensor<2x2x32xf32, #cube> -> tensor<2x2xf32, #square> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    %sums = tile.reduce %rows along 1 : tensor<2x2xf32, #square> -> tensor<2xf32, #pair> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    %moved = tile.convert_layout %sums {tile.keep} : tensor<2xf32, #pair> -> tensor<2xf32, #line>
    tile.print %moved : tensor<2xf32, #line>
    gpu.return
  }

  // Four warps hold the row. It counts once, and every thread gets the sum.
  // SMALL: [ 0]{{( +496){64}$}}
  // SMALL: [ 1]{{( +496){64}$}}
  gpu.func @small_tensor(%m: memref<1x32xi32>) kernel {
    %c0 = arith.constant 0 : index
    %t = tile.load %m[%c0, %c0] {tile.keep} : memref<1x32xi32> -> tensor<1x32xi32, #copies>
    %sum = tile.reduce %t along 1 : tensor<1x32xi32, #copies> -> tensor<1xi32> {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      tile.yield %both : i32
    }
    %column = tile.expand_dims %sum along 1 : tensor<1xi32> -> tensor<1x1xi32>
    %all = tile.broadcast %column {tile.keep} : tensor<1x1xi32> -> tensor<2x64xi32, #copies>
    tile.print %all : tensor<2x64xi32, #copies>
    gpu.return
  }

  // SHAPES: [ 0] 0 0 1 1
  // SHAPES-NEXT: [ 1] 2 3 3 6
  // SHAPES: 0 1 3 6
  gpu.func @shapes() kernel {
    %i = tile.iota along 0 : tensor<4xi32>
    %sums = tile.scan %i along 0 : tensor<4xi32> -> tensor<4xi32> {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    %pairs = tile.join %i, %sums : tensor<4xi32>, tensor<4xi32> -> tensor<4x2xi32>
    %rows = tile.reshape %pairs : tensor<4x2xi32> -> tensor<2x4xi32>
    tile.print %rows : tensor<2x4xi32>
    %first, %second = tile.split %pairs : tensor<4x2xi32> -> tensor<4xi32>, tensor<4xi32>
    tile.print %second : tensor<4xi32>
    gpu.return
  }

  // STEERED: gathered
  // STEERED-NEXT: [ 0] 4 -1
  // STEERED-NEXT: [ 1] -1 -1
  // STEERED-NEXT: [ 2] 4 5
  // STEERED: added
  // STEERED-NEXT: [ 0] 0 1
  // STEERED-NEXT: [ 1] 2 3
  // STEERED-NEXT: [ 2] 12 9
  gpu.func @steered(%m: memref<3x2xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %fill = arith.constant -1 : i32
    %rows = arith.constant dense<[1, -2, 1]> : tensor<3xi8>
    %mask = arith.constant dense<[[true, false], [true, true], [true, true]]> : tensor<3x2xi1>
    %t = tile.gather %m[%c1, %c0] rows(%rows : tensor<3xi8>) mask(%mask : tensor<3x2xi1>) fill %fill
        : memref<3x2xi32> -> tensor<3x2xi32>
    tile.print "gathered" %t : tensor<3x2xi32>
    tile.atomic_add %t, %m[%c1, %c0] rows(%rows : tensor<3xi8>) : tensor<3x2xi32> -> memref<3x2xi32>
    %u = tile.load %m[%c0, %c0] : memref<3x2xi32> -> tensor<3x2xi32>
    tile.print "added" %u : tensor<3x2xi32>
    gpu.return
  }

  // The simulator sums in another order than the interpreter.
  // ROUNDED: matches ref
  // ROUNDED-NOT: bit for bit
  gpu.func @rounded(%m: memref<5x500xf32>, %scans: memref<5x500xf32>, %total: memref<500xf32>) kernel {
    %c0 = arith.constant 0 : index
    %row = gpu.block_id x
    %t = tile.load %m[%row, %c0] : memref<5x500xf32> -> tensor<500xf32>
    %sums = tile.scan %t along 0 : tensor<500xf32> -> tensor<500xf32> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    tile.store %sums, %scans[%row, %c0] : tensor<500xf32> -> memref<5x500xf32>
    tile.atomic_add %t, %total[%c0] : tensor<500xf32> -> memref<500xf32>
    gpu.return
  }
}
