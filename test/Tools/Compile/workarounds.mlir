// RUN: tile-compile %s --target sm_90a --no-remarks | FileCheck %s --implicit-check-not=neg.bf16

// Conversion/TileToNVVM/narrowing.py checks the values, where there is a GPU.
// CHECK: add.rn.f64 [[SUM:%rd[0-9]+]], %
// CHECK: cvt.u32.u64 %low0, [[SUM]]; st.global.b32 {{.*}}, {%low0};
// CHECK: xor.b16 {{.*}}, 0x8000;
gpu.module @kernels {
  gpu.func @k(%x: f64, %low: memref<128xi32>, %m: memref<128xbf16>, %n: memref<128xf32>) kernel {
    %c0 = arith.constant 0 : index
    %sum = arith.addf %x, %x : f64
    %bits = arith.bitcast %sum : f64 to i64
    %word = arith.trunci %bits : i64 to i32
    %words = tensor.splat %word : tensor<128xi32>
    tile.store %words, %low[%c0] : tensor<128xi32> -> memref<128xi32>
    %t = tile.load %m[%c0] : memref<128xbf16> -> tensor<128xbf16>
    %negated = arith.negf %t : tensor<128xbf16>
    %wide = arith.extf %negated : tensor<128xbf16> to tensor<128xf32>
    tile.store %wide, %n[%c0] : tensor<128xf32> -> memref<128xf32>
    gpu.return
  }
}
