// The simulator refuses these misuses although the lowered code is sound.
//
// DEFINE: %{run} = tile-run %s --device sim --arg iota:8x32 --arg zeros:8x32

!array = memref<?x?xf32>
!row = !tile.shared<1x32xf32>
!tile = tensor<1x32xf32>

gpu.module @kernels {
  // RUN: %{run} --kernel forgets --arg 1 --check
  // RUN: rm -f %t.npy && not %{run} --kernel forgets --arg 0 --save 1=%t.npy 2>&1 | FileCheck %s --check-prefix=WAIT
  // RUN: not ls %t.npy
  gpu.func @forgets(%src: !array, %dst: !array, %waits: i1) kernel {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !row
    %token = tile.async_copy %src[%c0, %c0], %buffer : !array -> !row
    scf.if %waits {
      tile.async_wait %token
    }
    // WAIT: :[[@LINE+1]]:{{.*}} error: {{.*}} before the wait for a copy that writes it
    %t = tile.local_load %buffer : !row -> !tile
    tile.store %t, %dst[%c0, %c0] : !tile -> !array
    gpu.return
  }

  // The view is at row grid_dim - %back, so the blocks that are interpreted must
  // see the whole grid.
  // RUN: %{run} --kernel wraps --grid 8 --arg 5
  // RUN: not %{run} --kernel wraps --grid 8 --arg 4 2>&1 | FileCheck %s --check-prefix=BOUNDS
  gpu.func @wraps(%src: !array, %dst: !array, %back: index) kernel {
    %c0 = arith.constant 0 : index
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x
    %at = arith.subi %blocks, %back : index
    %buffer = tile.alloc : !tile.shared<4x32xf32>
    %token = tile.async_copy %src[%c0, %c0], %buffer : !array -> !tile.shared<4x32xf32>
    tile.async_wait %token
    %view = tile.subview %buffer[%at, 0] : !tile.shared<4x32xf32> -> !row
    // BOUNDS: :[[@LINE+1]]:{{.*}} error: {{.*}}out of bounds
    %t = tile.local_load %view : !row -> !tile
    tile.store %t, %dst[%block, %c0] : !tile -> !array
    gpu.return
  }

  // What the interpreter cannot run is left to the simulator.
  // RUN: %{run} --kernel per_thread 2>&1 | count 0
  gpu.func @per_thread(%src: !array, %dst: !array) kernel {
    %c0 = arith.constant 0 : index
    %thread = gpu.thread_id x
    %buffer = tile.alloc : !row
    %token = tile.async_copy %src[%c0, %c0], %buffer : !array -> !row
    gpu.return
  }
}
