// The common functions are cheap and need no toolkit; the others say what they lack.

// RUN: env CUDA_HOME=%t tile-compile %s --kernel common --target sm_80 --emit ptx -o - | FileCheck %s
// RUN: not env CUDA_HOME=%t tile-compile %s --kernel rare --target sm_80 --emit ptx -o - 2>&1 | FileCheck %s --check-prefix=RARE

gpu.module @kernels {
  // CHECK:      ld.global
  // CHECK-NEXT: mul.rn.f32
  // CHECK-NEXT: ex2.approx.f32
  // CHECK-NEXT: div.full.f32
  // CHECK-NEXT: rsqrt.approx.f32
  // CHECK-NEXT: div.rn.f32
  // CHECK:      lg2.approx.f32
  // CHECK:      ex2.approx.f32
  gpu.func @common(%array: memref<32xf32>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %x = tile.load %array[%c0] : memref<32xf32> -> tensor<32xf32>
    %exp = math.exp %x : tensor<32xf32>
    %fast = arith.divf %exp, %x fastmath<arcp> : tensor<32xf32>
    %root = math.rsqrt %fast : tensor<32xf32>
    %exact = arith.divf %root, %x : tensor<32xf32>
    %log = math.log %exact : tensor<32xf32>
    %tanh = math.tanh %log : tensor<32xf32>
    tile.store %tanh, %array[%c0] : tensor<32xf32> -> memref<32xf32>
    gpu.return
  }

  // RARE: math.mlir:[[#@LINE+1]]:3: error: the math function __nv_sinf needs libdevice, but {{.*}} cannot be read {{.*}}; install the CUDA Toolkit
  gpu.func @rare(%array: memref<32xf16>) kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %x = tile.load %array[%c0] : memref<32xf16> -> tensor<32xf16>
    %sin = math.sin %x : tensor<32xf16>
    tile.store %sin, %array[%c0] : tensor<32xf16> -> memref<32xf16>
    gpu.return
  }
}
