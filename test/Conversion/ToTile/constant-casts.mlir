// Upstream's folder would make an infinity of E8M0's NaN.
//
// RUN: tile-opt %s --convert-to-tile -o %t.mlir
// RUN: tile-run %t.mlir --device sim --check --arg random | FileCheck %s
// CHECK-COUNT-4: nan

gpu.module @kernels {
  gpu.func @widen(%out: memref<4xf32>) kernel {
    %c0 = arith.constant 0 : index
    %nan = arith.constant dense<0xFF> : vector<4xf8E8M0FNU>
    %wide = arith.extf %nan : vector<4xf8E8M0FNU> to vector<4xf32>
    vector.store %wide, %out[%c0] : memref<4xf32>, vector<4xf32>
    %back = tile.load %out[%c0] : memref<4xf32> -> tensor<4xf32>
    tile.print "value" %back : tensor<4xf32>
    gpu.return
  }
}
