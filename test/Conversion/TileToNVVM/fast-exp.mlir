// With `afn`, exp and exp2 flush subnormal results, and --check allows that.

// RUN: tile-compile %s --target sm_80 -o - | FileCheck %s
// RUN: tile-run %s --device sim --check --arg zeros:3x256

gpu.module @kernels {
  // CHECK-COUNT-2: ex2.approx.ftz.f32
  // CHECK:         ex2.approx.f32
  gpu.func @powers(%out: memref<3x256xf32>) kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %places = tile.iota along 0 : tensor<256xi32>
    %numbers = arith.sitofp %places : tensor<256xi32> to tensor<256xf32>
    %x = arith.negf %numbers : tensor<256xf32>
    %exp = math.exp %x fastmath<afn> : tensor<256xf32>
    tile.store %exp, %out[%c0, %c0] : tensor<256xf32> -> memref<3x256xf32>
    %exp2 = math.exp2 %x fastmath<fast> : tensor<256xf32>
    tile.store %exp2, %out[%c1, %c0] : tensor<256xf32> -> memref<3x256xf32>
    %kept = math.exp2 %x fastmath<nnan> : tensor<256xf32>
    tile.store %kept, %out[%c2, %c0] : tensor<256xf32> -> memref<3x256xf32>
    gpu.return
  }
}
