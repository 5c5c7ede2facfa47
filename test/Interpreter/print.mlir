// RUN: tile-run %s --arg iota --device ref > %t.ref
// RUN: FileCheck %s --strict-whitespace --match-full-lines < %t.ref
// RUN: tile-run %s --arg iota --device sim | diff %t.ref -
// RUN: %if gpu %{ tile-run %s --arg iota --device gpu | diff %t.ref - %}
// RUN: tile-opt %s --tile-expand-prints | FileCheck %s --check-prefix=EXPANDED

#swizzled = #tile.swizzled_shared<{vec = 2, perPhase = 1, maxPhase = 2, order = [1, 0]}>
gpu.module @kernels {
  gpu.func @tables(%m: memref<2x2x3xi8>) kernel {
    %c0 = arith.constant 0 : index

    // EXPANDED: %[[TILE:.*]] = tile.load
    // EXPANDED-NEXT: %[[BUFFER:.*]] = tile.alloc : !tile.shared<2x2x3xi8>
    // EXPANDED-NEXT: tile.local_store %[[TILE]], %[[BUFFER]]
    // EXPANDED-NEXT: tile.print "sums" %[[BUFFER]]
    //      CHECK:sums: 2x2x3xi8 in block (0, 0, 0)
    // CHECK-NEXT:[  0,   0]    0    1    2
    // CHECK-NEXT:[  0,   1]    3    4    5
    // CHECK-NEXT:[  1,   0]    6    7    8
    // CHECK-NEXT:[  1,   1]    9   10   11
    %t = tile.load %m[%c0, %c0, %c0] : memref<2x2x3xi8> -> tensor<2x2x3xi8>
    tile.print "sums" %t : tensor<2x2x3xi8>

    // A label is not a format, and a NaN has no sign.
    // CHECK-NEXT:100%s %n: 5xf16 in block (0, 0, 0)
    // CHECK-NEXT:    0.099976          -0         nan        -inf  5.9605e-08
    %floats = arith.constant dense<[0.1, -0.0, 0xFE00, 0xFC00, 0x0001]> : tensor<5xf16>
    tile.print "100%s %n" %floats : tensor<5xf16>

    // More columns than one call of printf takes.
    // CHECK-NEXT:1x35xi1 in block (0, 0, 0)
    // CHECK-NEXT:[  0] 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1
    %bits = arith.constant dense<[[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                   1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                   1, 1, 1]]> : tensor<1x35xi8>
    %truths = arith.trunci %bits : tensor<1x35xi8> to tensor<1x35xi1>
    tile.print %truths : tensor<1x35xi1>

    // CHECK-NEXT:view: 3x2xi64 in block (0, 0, 0)
    // CHECK-NEXT:[  0]                   -2                    6
    // CHECK-NEXT:[  1]                    3                    7
    // CHECK-NEXT:[  2]                    4 -9223372036854775808
    %wide = arith.constant dense<[[1, -2, 3, 4], [5, 6, 7, -9223372036854775808]]> : tensor<2x4xi64>
    %b = tile.alloc : !tile.shared<2x4xi64, #swizzled>
    tile.local_store %wide, %b : tensor<2x4xi64> -> !tile.shared<2x4xi64, #swizzled>
    %right = tile.subview %b[0, 1] : !tile.shared<2x4xi64, #swizzled> -> !tile.shared<2x3xi64>
    %view = tile.transpose %right : !tile.shared<2x3xi64> -> !tile.shared<3x2xi64>
    tile.print "view" %view : !tile.shared<3x2xi64>
    gpu.return
  }
}
