// Any rows of whole chunks go by TMA. Others are refused with an extent that does.
//
// DEFINE: %{shape} =
// DEFINE: %{run} = sed s/SHAPE/%{shape}/ %s | tile-run - --device sim --check --arg iota:310x312 --arg zeros:310x312
// DEFINE: %{refuse} = sed s/SHAPE/%{shape}/ %s | not tile-compile - --target sm_90a 2>&1 | FileCheck %s

// REDEFINE: %{shape} = 300x12
// RUN: %{run}
// REDEFINE: %{shape} = 2x300
// RUN: %{run}
// REDEFINE: %{shape} = 16x6
// RUN: %{refuse} -DEXTENT=8
// REDEFINE: %{shape} = 16x8
// RUN: %{run}

// CHECK: error: cannot copy with TMA: {{.*}}; make that extent [[EXTENT]], or leave via out

!array = memref<?x?xf32>
!buffer = !tile.shared<SHAPExf32>

gpu.module @kernels {
  gpu.func @copy(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16}) kernel {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !buffer
    %in = tile.async_copy %src[%c0, %c0], %buffer {via = "tma"} : !array -> !buffer
    tile.async_wait %in
    %out = tile.async_store %buffer, %dst[%c0, %c0] {via = "tma"} : !buffer -> !array
    gpu.return
  }
}
