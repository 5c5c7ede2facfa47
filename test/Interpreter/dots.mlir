// RUN: split-file %s %t

// Operands of a tf32 dot round toward zero, with or without mma.
// RUN: tile-run %t/tf32.mlir --device ref | FileCheck %s --check-prefix=TF32
// RUN: tile-run %t/tf32.mlir --device sim | FileCheck %s --check-prefix=TF32
// TF32: [  0] 2048 -2048 2048 2050
// TF32: [  0] 2048 -2048 2048 2050

// The error bounds admit another order of summation, also after further ops,
// RUN: sed 's/%%FIRST/%%high/g; s/%%SECOND/%%low/g; s/SCALE/0.3/' %t/sum.mlir > %t/reversed.mlir
// RUN: sed 's/%%FIRST/%%low/g; s/%%SECOND/%%high/g; s/SCALE/0.3/' %t/sum.mlir > %t/plain.mlir
// RUN: sed 's/%%FIRST/%%low/g; s/%%SECOND/%%high/g; s/SCALE/0.3001/' %t/sum.mlir > %t/wrong.mlir
// DEFINE: %{compare} = --device ref --arg random --arg zeros --against %t/plain.mlir
// RUN: tile-run %t/plain.mlir %{compare} --save 1=%t/plain.npy
// RUN: tile-run %t/reversed.mlir %{compare} --save 1=%t/reversed.npy
// RUN: not cmp -s %t/plain.npy %t/reversed.npy
// but not a result that is off by one part in 3000.
// RUN: not tile-run %t/wrong.mlir %{compare} 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: argument 1: {{.*}}differ

//--- tf32.mlir
#fma = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 1], order = [1, 0]}>
gpu.module @kernels {
  gpu.func @round() kernel attributes {tile.num_warps = 1} {
    %a = arith.constant dense<1.0> : tensor<1x1xf32>
    %b = arith.constant dense<[[2049.0, -2049.0, 2048.9, 2051.0]]> : tensor<1x4xf32>
    %c = arith.constant dense<0.0> : tensor<1x4xf32>
    %d = tile.dot %a, %b, %c {precision = "tf32"} : tensor<1x1xf32>, tensor<1x4xf32> -> tensor<1x4xf32>
    tile.print %d : tensor<1x4xf32>
    %e = arith.constant dense<0.0> : tensor<1x4xf32, #fma>
    %f = tile.dot %a, %b, %e {precision = "tf32", tile.keep} : tensor<1x1xf32>, tensor<1x4xf32> -> tensor<1x4xf32, #fma>
    tile.print %f : tensor<1x4xf32, #fma>
    gpu.return
  }
}

//--- sum.mlir
!t = tensor<16x16xf32>
gpu.module @kernels {
  gpu.func @sum(%in: memref<16x32xf32>, %out: memref<16x16xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %low = tile.load %in[%c0, %c0] : memref<16x32xf32> -> !t
    %high = tile.load %in[%c0, %c16] : memref<16x32xf32> -> !t
    %zero = arith.constant dense<0.0> : !t
    %half = tile.dot %FIRST, %FIRST, %zero : !t, !t -> !t
    %sum = tile.dot %SECOND, %SECOND, %half : !t, !t -> !t
    %scale = arith.constant dense<SCALE> : !t
    %scaled = arith.mulf %sum, %scale : !t
    %result = math.exp %scaled : !t
    tile.store %result, %out[%c0, %c0] : !t -> memref<16x16xf32>
    gpu.return
  }
}
