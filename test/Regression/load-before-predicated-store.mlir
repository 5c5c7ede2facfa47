// RUN: tile-compile %s --target sm_80 --no-remarks | FileCheck %s
// RUN: %if gpu %{ tile-run %s --device gpu --check --arg iota --arg zeros --arg 100 --arg 1 %}

// Each thread overwrites only what it read, so no barrier lies in between. LLVM's
// back end once sank the load into the branch, past the inline PTX of the store.
// CHECK: ld.global.b32
// CHECK: @%p{{[0-9]+}} st.global.b32
// CHECK: bra
// CHECK-NOT: ld.global
#one = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
gpu.module @kernels {
  gpu.func @k(%m: memref<128xi32>, %out: memref<128xi32>, %count: i32, %keeps: i1) kernel {
    %c0 = arith.constant 0 : index
    %old = tile.load %m[%c0] : memref<128xi32> -> tensor<128xi32, #one>
    %places = tile.iota along 0 : tensor<128xi32, #one>
    %counts = tensor.splat %count : tensor<128xi32, #one>
    %mask = arith.cmpi slt, %places, %counts : tensor<128xi32, #one>
    tile.masked_store %counts, %m[%c0] mask(%mask : tensor<128xi1, #one>)
        : tensor<128xi32, #one> -> memref<128xi32>
    scf.if %keeps {
      tile.store %old, %out[%c0] : tensor<128xi32, #one> -> memref<128xi32>
    }
    gpu.return
  }
}
