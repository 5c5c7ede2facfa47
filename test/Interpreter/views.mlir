// The simulator runs what upstream's lowerings make of the same ops.
// DEFINE: %{run} = tile-run %s --arg iota:4x8 --kernel
// RUN: %{run} affine --device ref --grid 3 | FileCheck %s --check-prefix=AFFINE
// RUN: %{run} affine --device sim --grid 3 | FileCheck %s --check-prefix=AFFINE
// RUN: %{run} views --device ref | FileCheck %s --check-prefix=VIEWS
// RUN: %{run} views --device sim | FileCheck %s --check-prefix=VIEWS
// RUN: not %{run} stray --device ref 2>&1 | FileCheck %s --check-prefix=STRAY

!array = memref<?x8xi32>
!columns = memref<8x?xi32, strided<[1, 8]>>
!diagonal = memref<4xi32, strided<[9], offset: ?>>

gpu.module @kernels {
  // AFFINE: {{^ +}}2 -2 -1 -4 4{{$}}
  // AFFINE: {{^ +}}0 -1 -1 -3 3{{$}}
  // AFFINE: {{^ +}}1 -1 0 -2 3{{$}}
  gpu.func @affine(%m: !array) kernel attributes {tile.num_warps = 1} {
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x
    %i = affine.apply affine_map<(b) -> (b - 4)>(%block)
    %0 = affine.apply affine_map<(i)[n] -> (i mod n)>(%i)[%blocks]
    %1 = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
    %2 = affine.apply affine_map<(i) -> (i ceildiv 3)>(%i)
    %3 = affine.min affine_map<(i)[n] -> (n, i)>(%i)[%blocks]
    %4 = affine.max affine_map<(i)[n] -> (n, -i)>(%i)[%blocks]
    %t0 = tensor.splat %0 : tensor<1xindex>
    %t1 = tensor.splat %1 : tensor<1xindex>
    %t2 = tensor.splat %2 : tensor<1xindex>
    %t3 = tensor.splat %3 : tensor<1xindex>
    %t4 = tensor.splat %4 : tensor<1xindex>
    %t = tile.concat %t0, %t1, %t2, %t3, %t4 along 0
        : tensor<1xindex>, tensor<1xindex>, tensor<1xindex>, tensor<1xindex>, tensor<1xindex> -> tensor<5xindex>
    tile.print %t : tensor<5xindex>
    gpu.return
  }

  gpu.func @views(%m: !array) kernel attributes {tile.num_warps = 1} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c30 = arith.constant 30 : index
    // VIEWS: {{^ +}}10 18 26 0{{$}}
    %columns = memref.transpose %m (i, j) -> (j, i) : !array to !columns
    %0 = tile.load %columns[%c2, %c1] : !columns -> tensor<4xi32>
    tile.print %0 : tensor<4xi32>

    // VIEWS: {{^ +}}30 31 0 0{{$}}
    %flat = memref.collapse_shape %m [[0, 1]] : !array into memref<?xi32>
    %1 = tile.load %flat[%c30] : memref<?xi32> -> tensor<4xi32>
    tile.print %1 : tensor<4xi32>

    // VIEWS: {{^ +}}22 23 0 0{{$}}
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
        : !array -> memref<i32>, index, index, index, index, index
    %cube = memref.expand_shape %m [[0], [1, 2]] output_shape [%sizes#0, 2, 4]
        : !array into memref<?x2x4xi32>
    %2 = tile.load %cube[%c2, %c1, %c2] : memref<?x2x4xi32> -> tensor<4xi32>
    tile.print %2 : tensor<4xi32>

    // VIEWS: {{^ +}}13 22 31 0{{$}}
    %diagonal = memref.reinterpret_cast %base to offset: [%sizes#0], sizes: [4], strides: [9]
        : memref<i32> to !diagonal
    %3 = tile.load %diagonal[%c1] : !diagonal -> tensor<4xi32>
    tile.print %3 : tensor<4xi32>
    gpu.return
  }

  gpu.func @stray(%m: !array) kernel {
    %c5 = arith.constant 5 : index
    // STRAY: :[[@LINE+4]]:10: error: {{.*}} reach past the argument
    // STRAY: :[[@LINE+1]]:17: note: the view is made here
    %diagonal = memref.reinterpret_cast %m to offset: [%c5], sizes: [4], strides: [9]
        : !array to !diagonal
    %t = tile.load %diagonal[%c5] : !diagonal -> tensor<4xi32>
    gpu.return
  }
}
