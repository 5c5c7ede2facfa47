// Each kernel's copies run with cp.async, and then with TMA. The simulator
// finds races and missing fences, and the interpreter gives the values.
//
// RUN: sed 's/ {via = "tma"}//' %s > %t.mlir
// DEFINE: %{arguments} =
// DEFINE: %{check} = \
// DEFINE:   tile-run %t.mlir --device sim --target sm_80 --check %{arguments} && \
// DEFINE:   tile-run %s --device sim --target sm_90a --check %{arguments}

!row = memref<?xf32>
!matrix = memref<?x?xf32, strided<[?, 1]>>
!line = !tile.shared<64xf32>
!box = !tile.shared<16x64xf32>
!swizzled = !tile.shared<16x32xf32, #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>>

gpu.module @kernels {
  // A ring of three stages, of which each trip leaves two in flight. It ends on
  // a ragged tile, whose fill must be right in every stage.
  // REDEFINE: %{arguments} = --kernel ring --arg random:50 --arg zeros:64 --arg 0 --arg 0 --arg 1
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel ring --arg random:50 --arg zeros:64 --arg 0 --arg 1 --arg 1
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel ring --arg random:114 --arg zeros:64 --arg 0 --arg 2 --arg 1
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel ring --arg random:242 --arg zeros:64 --arg 3 --arg 4 --arg 2
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel ring --arg random:690 --arg zeros:64 --arg -2 --arg 12 --arg 1
  // RUN: %{check}
  gpu.func @ring(%src: !row, %dst: !row, %first: index, %last: index, %step: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c64 = arith.constant 64 : index
    %one = arith.constant 1.0 : f32
    %zeros = arith.constant dense<0.0> : tensor<64xf32>
    %ring = tile.alloc : !tile.shared<3x64xf32>

    %second = arith.addi %first, %step : index
    %has0 = arith.cmpi slt, %first, %last : index
    %has1 = arith.cmpi slt, %second, %last : index
    %at0 = arith.muli %first, %c64 : index
    %at1 = arith.muli %second, %c64 : index
    %s0 = tile.stage %ring[%c0] : !tile.shared<3x64xf32> -> !line
    %s1 = tile.stage %ring[%c1] : !tile.shared<3x64xf32> -> !line
    %k0 = tile.async_copy %src[%at0], %s0 fill %one if %has0 {via = "tma"} : !row -> !line
    %k1 = tile.async_copy %src[%at1], %s1 fill %one if %has1 {via = "tma"} : !row -> !line
    %ahead = arith.muli %step, %c2 : index
    %r:4 = scf.for %i = %first to %last step %step
        iter_args(%sum = %zeros, %this = %c0, %old = %k0, %new = %k1)
        -> (tensor<64xf32>, index, !tile.token, !tile.token) {
      tile.async_wait %old
      %j = arith.addi %i, %ahead : index
      %more = arith.cmpi slt, %j, %last : index
      %at = arith.muli %j, %c64 : index
      %this1 = arith.addi %this, %c1 : index
      %this2 = arith.addi %this, %c2 : index
      %next = arith.remui %this1, %c3 : index
      %free = arith.remui %this2, %c3 : index
      %to = tile.stage %ring[%free] : !tile.shared<3x64xf32> -> !line
      %k = tile.async_copy %src[%at], %to fill %one if %more {via = "tma"} : !row -> !line
      %from = tile.stage %ring[%this] : !tile.shared<3x64xf32> -> !line
      %t = tile.local_load %from : !line -> tensor<64xf32>
      %twice = arith.addf %sum, %sum : tensor<64xf32>
      %added = arith.addf %twice, %t : tensor<64xf32>
      scf.yield %added, %next, %new, %k : tensor<64xf32>, index, !tile.token, !tile.token
    }
    tile.store %r#0, %dst[%c0] : tensor<64xf32> -> !row
    gpu.return
  }

  // Stages of 16 bytes, which are read and then refilled, waited for backwards.
  // REDEFINE: %{arguments} = --kernel tiny_ring --arg random:48 --arg zeros:48
  // RUN: %{check}
  gpu.func @tiny_ring(%src: !row, %dst: !row) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %c48 = arith.constant 48 : index
    %c4 = arith.constant 4 : index
    %ring = tile.alloc : !tile.shared<3x4xf32>
    %a = tile.stage %ring[%c1] : !tile.shared<3x4xf32> -> !tile.shared<4xf32>
    %b = tile.stage %ring[%c2] : !tile.shared<3x4xf32> -> !tile.shared<4xf32>
    scf.for %i = %c0 to %c48 step %c8 {
      %j = arith.addi %i, %c4 : index
      %ka = tile.async_copy %src[%i], %a {via = "tma"} : !row -> !tile.shared<4xf32>
      %kb = tile.async_copy %src[%j], %b {via = "tma"} : !row -> !tile.shared<4xf32>
      tile.async_wait %kb
      %tb = tile.local_load %b : !tile.shared<4xf32> -> tensor<4xf32>
      tile.async_wait %ka
      %ta = tile.local_load %a : !tile.shared<4xf32> -> tensor<4xf32>
      tile.store %tb, %dst[%i] : tensor<4xf32> -> !row
      tile.store %ta, %dst[%j] : tensor<4xf32> -> !row
    }
    gpu.return
  }

  // A skipped copy keeps what threads wrote, and so does a loop of no trips.
  // Nobody waits for the store.
  // REDEFINE: %{arguments} = --kernel skip --arg random:128 --arg zeros:64 --arg false --arg 0
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel skip --arg random:128 --arg zeros:64 --arg false --arg 2
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel skip --arg random:128 --arg zeros:64 --arg true --arg 1
  // RUN: %{check}
  gpu.func @skip(%src: !row, %dst: !row, %p: i1, %trips: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %buffer = tile.alloc : !line
    %t = tile.load %src[%c0] : !row -> tensor<64xf32>
    tile.local_store %t, %buffer : tensor<64xf32> -> !line
    scf.for %i = %c0 to %trips step %c1 {
      %k = tile.async_copy %src[%c64], %buffer if %p {via = "tma"} : !row -> !line
      tile.async_wait %k
    }
    %k = tile.async_store %buffer, %dst[%c0] {via = "tma"} : !line -> !row
    gpu.return
  }

  // A box that overhangs, starts before the array, starts at a misaligned
  // column, and ends within 16 bytes. Then the stored window is read back.
  // REDEFINE: %{arguments} = --kernel window --arg random:8x64 --arg random:8x64 --arg zeros:16x64 --arg 0 --arg 0
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel window --arg random:20x72 --arg random:20x72 --arg zeros:16x64 --arg -3 --arg -4
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel window --arg random:20x72 --arg random:20x72 --arg zeros:16x64 --arg 1 --arg -2
  // RUN: %{check}
  // REDEFINE: %{arguments} = --kernel window --arg random:20x72 --arg random:20x58 --pitch 1=64 --arg zeros:16x64 --arg 1 --arg 4
  // RUN: %{check}
  gpu.func @window(%src: !matrix, %dst: !matrix, %back: !matrix, %i: index, %j: index) kernel {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !box
    %loaded = tile.async_copy %src[%i, %j], %buffer {via = "tma"} : !matrix -> !box
    tile.async_wait %loaded
    %stored = tile.async_store %buffer, %dst[%i, %j] {via = "tma"} : !box -> !matrix
    tile.async_wait %stored
    %t = tile.load %dst[%i, %j] : !matrix -> tensor<16x64xf32>
    tile.store %t, %back[%c0, %c0] : tensor<16x64xf32> -> !matrix
    gpu.return
  }

  // The swizzle acts on the address, so the small buffer must not shift it.
  // REDEFINE: %{arguments} = --kernel swizzle_phase --arg random:16x32 --arg zeros:17x32
  // RUN: %{check}
  gpu.func @swizzle_phase(%src: !matrix, %dst: !matrix) kernel attributes {tile.shared_bytes = 128} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %small = tile.alloc : !tile.shared<32xf32>
    %buffer = tile.alloc : !swizzled
    %ks = tile.async_copy %src[%c0, %c0], %small {via = "tma"} : !matrix -> !tile.shared<32xf32>
    %kb = tile.async_copy %src[%c0, %c0], %buffer {via = "tma"} : !matrix -> !swizzled
    tile.async_wait %ks, %kb
    %t = tile.local_load %buffer : !swizzled -> tensor<16x32xf32>
    %s = tile.local_load %small : !tile.shared<32xf32> -> tensor<32xf32>
    tile.store %t, %dst[%c0, %c0] : tensor<16x32xf32> -> !matrix
    tile.store %s, %dst[%c16, %c0] : tensor<32xf32> -> !matrix
    gpu.return
  }
}
