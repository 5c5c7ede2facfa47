// What upstream's canonicalization makes of our own rewrites still compiles: it
// joins the two casts to a small float, and cannot take a view of an empty view.
//
// RUN: tile-opt %s --tile-decompose-ops --tile-simplify-kernels --canonicalize \
// RUN:   --tile-assign-layouts --canonicalize --tile-expand-conversions \
// RUN:   --convert-tile-to-nvvm --tile-convert-kernel-to-llvm \
// RUN: | tile-run - --device sim --arg iota --arg zeros --arg iota --arg 2 --against %s

!view = memref<?x?xi32, strided<[6, 2], offset: ?>>
gpu.module @kernels {
  gpu.func @k(%src: memref<128xi32>, %dst: memref<128xf8E4M3FN>,
              %cube: memref<4x7x6xi32>, %i: index) kernel {
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %t = tile.load %src[%c0] : memref<128xi32> -> tensor<128xi32>
    %small = arith.sitofp %t : tensor<128xi32> to tensor<128xf8E4M3FN>
    tile.store %small, %dst[%c0] : tensor<128xf8E4M3FN> -> memref<128xf8E4M3FN>

    %empty = memref.subview %cube[%i, 1, 1] [1, %c6, %c0] [1, 1, 2] : memref<4x7x6xi32> to !view
    %ones = arith.constant dense<1> : tensor<8x8xi32>
    tile.store %ones, %empty[%c0, %c0] : tensor<8x8xi32> -> !view
    gpu.return
  }
}
