// RUN: tile-compile %s --kernel second | FileCheck %s --check-prefix=PTX
// PTX: .target sm_86
// PTX-NOT: first
// PTX: .entry second
// PTX: mul.rn.f32
// PTX: add.rn.f32

// RUN: tile-compile - --kernel first --target sm_90a --emit llvm -o - < %s | FileCheck %s --check-prefix=LLVM
// LLVM: define ptx_kernel void @first

// Bytecode and lowered IR give the same code as the source.
// RUN: tile-compile %s --kernel second -o %t.ptx
// RUN: tile-opt %s --emit-bytecode | tile-compile - --kernel second | diff - %t.ptx
// RUN: tile-opt %s --tile-lower-to-nvvm | tile-compile - --kernel second | diff - %t.ptx

// RUN: tile-compile %s --kernel second 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK
// RUN: tile-compile %s --kernel second --no-remarks 2>&1 >/dev/null | count 0
// REMARK: remark: {{.*}}4 bytes

// A refusal leaves the output as it was.
// RUN: not tile-compile %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=WHICH
// RUN: not tile-compile %s --kernel third 2>&1 | FileCheck %s --check-prefix=THIRD
// RUN: not tile-compile %s --kernel first --target sm_70 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not tile-compile %t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: echo | not tile-compile - 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %python -c "print('module {' * 20000)" | not tile-compile - 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// DEEP: :1:0: error: in column 2056, brackets are nested more than 256 deep
// WHICH: error: there are 2 kernels; choose with --kernel one of first, second
// THIRD: error: expected one kernel called 'third', found 0
// TARGET: error: {{.*}}sm_70
// MISSING: error: cannot read
// NONE: error: expected a kernel, found none

module attributes {tile.target = "sm_86"} {
  gpu.module @kernels {
    gpu.func @first() kernel {
      gpu.return
    }
    gpu.func @second(%m: memref<?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %x = tile.load %m[%c0] : memref<?xf32> -> tensor<512xf32>
      %square = arith.mulf %x, %x : tensor<512xf32>
      %sum = arith.addf %square, %x : tensor<512xf32>
      tile.store %sum, %m[%c0] : tensor<512xf32> -> memref<?xf32>
      gpu.return
    }
  }
}
