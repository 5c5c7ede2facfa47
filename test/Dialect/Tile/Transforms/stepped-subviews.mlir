// Upstream's folds and lowering crash where a subview drops one of several unit
// dimensions that have steps.
//
// RUN: tile-run %s --device sim --target sm_90a --check --arg iota --arg zeros --arg 16 --save 1=%t.npy
// RUN: tile-run %s --device sim --target sm_80 --check --arg iota --arg zeros --arg 16
// RUN: %python -c "import numpy; assert (numpy.load('%t.npy') == [range(160, 176)]).all()"

!view = memref<1x?xf32, strided<[48, 1], offset: 160>>
!row = memref<1x16xf32>

gpu.module @kernels {
  gpu.func @row(%src: memref<4x8x16xf32>, %dst: !row, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %view = memref.subview %src[1, 2, 0] [1, 1, %n] [2, 3, 1] : memref<4x8x16xf32> to !view
    %width = memref.dim %view, %c1 : !view
    %first = arith.subi %width, %n : index
    %tile = tile.load %view[%c0, %first] : !view -> tensor<1x16xf32>
    tile.store %tile, %dst[%c0, %c0] : tensor<1x16xf32> -> !row
    gpu.return
  }
}
