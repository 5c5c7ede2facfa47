// DEFINE: %{run} = tile-run %s --device ref --arg iota --kernel
// RUN: not %{run} read_destination 2>&1 | FileCheck %s --check-prefix=DESTINATION
// RUN: not %{run} write_source 2>&1 | FileCheck %s --check-prefix=SOURCE
// RUN: not %{run} read_stored 2>&1 | FileCheck %s --check-prefix=STORED
// RUN: not %{run} second_wait 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not %{run} skipped_copy --grid 2 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not %{run} stray_stage 2>&1 | FileCheck %s --check-prefix=STAGE
// RUN: not %{run} stray_memref 2>&1 | FileCheck %s --check-prefix=MEMREF
// RUN: not %{run} repeated_row 2>&1 | FileCheck %s --check-prefix=SCATTER
// RUN: not %{run} endless 2>&1 | FileCheck %s --check-prefix=ENDLESS
// RUN: not %{run} unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %{run} near_misses | FileCheck %s --check-prefix=LEGAL

!array = memref<4x8xi32>
!buffer = !tile.shared<4x8xi32>
!half = !tile.shared<4x4xi32>

gpu.module @kernels {
  gpu.func @read_destination(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %b = tile.alloc : !buffer
    %right = tile.subview %b[0, 4] : !buffer -> !half
    %k = tile.async_copy %m[%c0, %c0], %right : !array -> !half
    // DESTINATION: :[[@LINE+2]]:10: error: in block (0, 0, 0), {{.*}} reads element [0, 4] of the buffer before the wait for a copy that writes it
    // DESTINATION: :[[@LINE-2]]:10: note: the copy starts here
    %t = tile.local_load %b : !buffer -> tensor<4x8xi32>
    gpu.return
  }

  gpu.func @write_source(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %b = tile.alloc : !half
    %k = tile.async_copy %m[%c2, %c2], %b : !array -> !half
    %t = arith.constant dense<1> : tensor<4x4xi32>
    // SOURCE: :[[@LINE+1]]:5: error: {{.*}} writes element [2, 2] of the memref before the wait for a copy that reads it
    tile.store %t, %m[%c0, %c0] : tensor<4x4xi32> -> !array
    gpu.return
  }

  gpu.func @read_stored(%m: !array) kernel {
    %c3 = arith.constant 3 : index
    %b = tile.alloc : !half
    %t = arith.constant dense<1> : tensor<4x4xi32>
    tile.local_store %t, %b : tensor<4x4xi32> -> !half
    %k = tile.async_store %b, %m[%c3, %c3] : !half -> !array
    // STORED: :[[@LINE+1]]:10: error: {{.*}} reads element [3, 3] of the memref before the wait
    %x = memref.load %m[%c3, %c3] : !array
    gpu.return
  }

  gpu.func @second_wait(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %false = arith.constant false
    %b = tile.alloc : !buffer
    %k = tile.async_copy %m[%c0, %c0], %b if %false : !array -> !buffer
    tile.async_wait %k
    // TWICE: :[[@LINE+2]]:5: error: {{.*}} waits on a token a second time
    // TWICE: :[[@LINE-2]]:5: note: the first wait is here
    tile.async_wait %k
    gpu.return
  }

  gpu.func @skipped_copy(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %block = gpu.block_id x
    %first = arith.cmpi eq, %block, %c0 : index
    %b = tile.alloc : !buffer
    %k = tile.async_copy %m[%c0, %c0], %b if %first : !array -> !buffer
    tile.async_wait %k
    // UNWRITTEN: :[[@LINE+2]]:10: error: in block (1, 0, 0), {{.*}} reads element [0, 0] of the buffer, which nothing has written
    // UNWRITTEN: :[[@LINE-4]]:10: note: the buffer is allocated here
    %t = tile.local_load %b : !buffer -> tensor<4x8xi32>
    gpu.return
  }

  gpu.func @stray_stage(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %four = memref.dim %m, %c0 : !array
    %ring = tile.alloc : !tile.shared<3x4x8xi32>
    %b = tile.stage %ring[%four] : !tile.shared<3x4x8xi32> -> !buffer
    // STAGE: :[[@LINE+2]]:10: error: {{.*}} out of bounds: expected indices from 0 to 2 in dimension 0 of its source, got 4
    // STAGE: :[[@LINE-2]]:10: note: the view is made here
    %k = tile.async_copy %m[%c0, %c0], %b : !array -> !buffer
    gpu.return
  }

  gpu.func @stray_memref(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %one = gpu.grid_dim x
    %v = memref.subview %m[%one, 0] [4, 8] [1, 1] : !array to memref<4x8xi32, strided<[8, 1], offset: ?>>
    // MEMREF: :[[@LINE+1]]:10: error: {{.*}} expected indices from 0 to 3 in dimension 0 of its source, got 1 to 4
    %t = tile.load %v[%c0, %c0] : memref<4x8xi32, strided<[8, 1], offset: ?>> -> tensor<4x8xi32>
    gpu.return
  }

  gpu.func @repeated_row(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %t = tile.iota along 1 : tensor<5x8xi32>
    %rows = arith.constant dense<[9, 9, 2, 0, 2]> : tensor<5xi32>
    // SCATTER: :[[@LINE+1]]:5: error: {{.*}} writes element [2, 0] of the memref twice
    tile.scatter %t, %m[%c0, %c0] rows(%rows : tensor<5xi32>) : tensor<5x8xi32> -> !array
    gpu.return
  }

  gpu.func @endless(%m: !array) kernel attributes {tile.num_warps = 1} {
    %zero = gpu.block_id x
    %one = gpu.grid_dim x
    // ENDLESS: :[[@LINE+1]]:5: error: {{.*}} expected a positive step, got 0
    scf.for %i = %zero to %one step %zero {
    }
    gpu.return
  }

  gpu.func @unknown(%m: !array) kernel attributes {tile.num_warps = 1} {
    // UNKNOWN: :[[@LINE+1]]:10: error: the interpreter does not know {{.*}}gpu.thread_id
    %i = gpu.thread_id x
    gpu.return
  }

  // Copies into interleaved columns, a read of their source, an unused view
  // that is out of bounds, and two waits for no copy are all legal.
  // LEGAL: [  0] 0 4 1 5 2 6 3 7
  gpu.func @near_misses(%m: !array) kernel {
    %c0 = arith.constant 0 : index
    %four = memref.dim %m, %c0 : !array
    %b = tile.alloc : !buffer
    %even = tile.subview %b[0, 0] step [1, 2] : !buffer -> !half
    %odd = tile.subview %b[0, 1] step [1, 2] : !buffer -> !half
    %unused = tile.subview %b[%four, 0] : !buffer -> !half
    %k = tile.async_copy %m[%c0, %c0], %even : !array -> !half
    %l = tile.async_copy %m[%c0, %four], %odd : !array -> !half
    %t = tile.load %m[%c0, %c0] : !array -> tensor<4x8xi32>
    %none = tile.no_token
    tile.async_wait %l, %none
    tile.async_wait %k, %none
    tile.print %b : !buffer
    gpu.return
  }
}
