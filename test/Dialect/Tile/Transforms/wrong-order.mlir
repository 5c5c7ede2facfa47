// Passes in an order that would give a race are refused.
//
// DEFINE: %{prepare} = tile-opt %s --tile-assign-layouts --tile-allocate-shared
// RUN: %{prepare} --tile-insert-barriers | FileCheck %s --check-prefix=MARKED
// RUN: %{prepare} --tile-insert-barriers --canonicalize --cse --tile-check-kernels --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --check-prefix=LOWERED --implicit-check-not=tile.synchronized
// RUN: not %{prepare} --convert-tile-to-nvvm 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not %{prepare} --tile-insert-barriers --tile-expand-conversions --convert-tile-to-nvvm 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RACE
// RUN: not %{prepare} --tile-insert-barriers --tile-set-target=target=sm_90a --convert-tile-to-nvvm 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RACE
// MARKED: gpu.func @swap({{.*}}tile.synchronized
// LOWERED: tile.manifest
// RACE: error: cannot lower 'gpu.func': its accesses may lack barriers; run --tile-insert-barriers first
//
// So is a second target for a kernel that is lowered.
//
// RUN: tile-opt %s --tile-lower-to-nvvm=target=sm_90a | not tile-compile - --target sm_80 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TARGET
// TARGET: error: @swap is already lowered for sm_90a, not sm_80; leave out the target
//
// So are offsets that no longer hold.
//
// RUN: %{prepare} -o %t.mlir
// RUN: sed 's/offset = 512/offset = 256/' %t.mlir | not tile-opt --tile-insert-barriers 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OVERLAP
// RUN: sed 's/offset = 512/offset = 1024/' %t.mlir | not tile-opt --tile-insert-barriers 2>&1 \
// RUN:   | FileCheck %s --check-prefix=END
// RUN: sed 's/offset = 0/offset = 2/' %t.mlir | not tile-opt --tile-insert-barriers 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALIGNED
// OVERLAP: error: the buffer at offset {{.*}} shares bytes with another while both are in use; leave the offset out
// END: error: the buffer at offset 1024 ends at byte 1536, but tile.shared_bytes is 1024
// ALIGNED: error: the buffer at offset 2 must start at a multiple of

!buffer = !tile.shared<128xf32>
gpu.module @kernels {
  gpu.func @swap(%m: memref<128xf32>, %n: memref<128xf32>, %i: index) kernel {
    %a = tile.alloc : !buffer
    %b = tile.alloc : !buffer
    %x = tile.load %m[%i] : memref<128xf32> -> tensor<128xf32>
    %y = tile.load %n[%i] : memref<128xf32> -> tensor<128xf32>
    tile.local_store %x, %a : tensor<128xf32> -> !buffer
    tile.local_store %y, %b : tensor<128xf32> -> !buffer
    %u = tile.local_load %a : !buffer -> tensor<128xf32>
    %v = tile.local_load %b : !buffer -> tensor<128xf32>
    tile.store %u, %n[%i] : tensor<128xf32> -> memref<128xf32>
    tile.store %v, %m[%i] : tensor<128xf32> -> memref<128xf32>
    gpu.return
  }
}
