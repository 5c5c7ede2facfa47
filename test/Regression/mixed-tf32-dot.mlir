// RUN: tile-run %s --device ref | FileCheck %s
// RUN: tile-run %s --device sim --check | FileCheck %s

// tf32 drops the low bits of an f32, not those of the narrow operand beside it.
// CHECK: [ 0] -9
gpu.module @kernels {
  gpu.func @k() kernel {
    %a = arith.constant dense<-3> : tensor<1x2xi4>
    %b = arith.constant dense<1.5> : tensor<2x1xf32>
    %zero = arith.constant dense<0.0> : tensor<1x1xf32>
    %sum = tile.dot %a, %b, %zero {precision = "tf32"} : tensor<1x2xi4>, tensor<2x1xf32> -> tensor<1x1xf32>
    tile.print %sum : tensor<1x1xf32>
    gpu.return
  }
}
