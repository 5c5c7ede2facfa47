// One array is passed twice, and other threads read what each has just written.
//
// DEFINE: %{run} = tile-run %s --check --arg iota:64x64 --arg same:0 --arg zeros:64x64
// RUN: %{run} --kernel loads --device sim --target sm_80
// RUN: %{run} --kernel copies --device sim --target sm_80
// RUN: %{run} --kernel copies --device sim --target sm_90a
// RUN: %if gpu %{ %{run} --kernel loads --device gpu %}
// RUN: %if gpu %{ %{run} --kernel copies --device gpu %}
//
// The store through one argument shows in the load through the other.
//
// RUN: %{run} --kernel loads --device sim --save 0=%t.0.npy --save 2=%t.2.npy
// RUN: cmp %t.0.npy %t.2.npy
//
// RUN: not %{run} --kernel unmarked 2>&1 | FileCheck %s --check-prefix=UNMARKED
// UNMARKED: error: {{.*}}overlap{{.*}}tile.may_alias
// RUN: not tile-run %s --kernel loads --arg same:1 --arg zeros:1x1 --arg zeros:1x1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LATER
// LATER: error: argument 0 ('same:1'): expected the number of an earlier array
// RUN: not %{run} --kernel loads --pitch 1=80 2>&1 | FileCheck %s --check-prefix=PITCH
// PITCH: error: {{.*}}it lies where argument 0 does

!array = memref<?x?xi32>
!tile = tensor<64x64xi32>
!buffer = !tile.shared<64x64xi32>

gpu.module @kernels {
  gpu.func @loads(%a: !array, %b: !array, %out: !array) kernel attributes {tile.may_alias} {
    %c0 = arith.constant 0 : index
    %before = tile.load %b[%c0, %c0] : !array -> !tile
    %turned = tile.transpose %before : !tile -> !tile
    tile.store %turned, %a[%c0, %c0] : !tile -> !array
    %after = tile.load %b[%c0, %c0] : !array -> !tile
    tile.store %after, %out[%c0, %c0] : !tile -> !array
    gpu.return
  }

  gpu.func @copies(%a: !array, %b: !array, %out: !array) kernel attributes {tile.may_alias} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c3 step %c1 {
      %buffer = tile.alloc : !buffer
      %copy = tile.async_copy %b[%c1, %c0], %buffer : !array -> !buffer
      tile.async_wait %copy
      %rows = tile.local_load %buffer : !buffer -> !tile
      tile.store %rows, %a[%c0, %c0] : !tile -> !array
    }
    gpu.return
  }

  gpu.func @unmarked(%a: !array, %b: !array, %out: !array) kernel {
    %c0 = arith.constant 0 : index
    %rows = tile.load %b[%c0, %c0] : !array -> !tile
    tile.store %rows, %a[%c0, %c0] : !tile -> !array
    gpu.return
  }
}
