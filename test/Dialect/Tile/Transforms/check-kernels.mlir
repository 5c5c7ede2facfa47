// RUN: tile-opt %s --tile-check-kernels --split-input-file --verify-diagnostics

// expected-error @+1 {{expected a memref or a scalar as argument 0 of a kernel, got 'tensor<8xf32>'; pass a memref}}
func.func @tile_argument(%t: tensor<8xf32>) attributes {tile.num_warps = 1} {
  return
}

// -----

// expected-error @+1 {{a kernel cannot return 'tensor<8xf32>'; write it to a memref}}
func.func @tile_result() -> tensor<8xf32> attributes {tile.num_warps = 1} {
  %t = arith.constant dense<1.0> : tensor<8xf32>
  return %t : tensor<8xf32>
}

// -----

// expected-error @+1 {{expected a kernel body of 1 block, got 2; write branches and loops with scf}}
func.func @blocks() attributes {tile.num_warps = 1} {
  return
^unreached:
  return
}

// -----

func.func private @callee()
func.func @call() attributes {tile.num_warps = 1} {
  // expected-error @+1 {{a kernel cannot make calls; inline the callee}}
  call @callee() : () -> ()
  return
}

// -----

// Functions that are no kernels are left alone.
func.func @host(%t: tensor<?xf32>, %i: index) -> f32 {
  %x = tensor.extract %t[%i] : tensor<?xf32>
  return %x : f32
}

func.func @foreign_op(%i: index) attributes {tile.num_warps = 1} {
  %t = arith.constant dense<1.0> : tensor<8xf32>
  // expected-error @+1 {{'tensor.extract' is not supported on tiles}}
  %x = tensor.extract %t[%i] : tensor<8xf32>
  return
}

// -----

func.func @foreign_region() {
  // expected-note @+1 {{the enclosing op is here}}
  scf.execute_region {
    // expected-error @+1 {{tiles are not supported inside 'scf.execute_region'}}
    %b = tile.alloc : !tile.shared<8xf32>
    scf.yield
  }
  return
}

// -----

func.func @sparse_constant() attributes {tile.num_warps = 1} {
  // expected-error @+1 {{expected the elements of a constant tile as dense<...>}}
  %t = arith.constant sparse<[[1]], [2.0]> : tensor<8xf32>
  return
}

// -----

func.func @dynamic(%x: f32, %n: index) attributes {tile.num_warps = 1} {
  // expected-error @+1 {{expected a tile with a static shape, got 'tensor<?xf32>'}}
  %t = tensor.splat %x[%n] : tensor<?xf32>
  return
}

// -----

func.func @element_type(%x: i24) attributes {tile.num_warps = 1} {
  // expected-error @+1 {{invalid tile: expected elements of}}
  %t = tensor.splat %x : tensor<8xi24>
  return
}

// -----

#one_warp = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
func.func @warp_count() attributes {tile.num_warps = 2} {
  // expected-error @+1 {{the layout has 1 warp, but the kernel has 2}}
  %t = arith.constant dense<1.0> : tensor<64xf32, #one_warp>
  return
}

// -----

func.func @large_tile(%x: f32) attributes {tile.num_warps = 4} {
  // expected-error @+1 {{elements of a tile in each thread, got 8192 (1048576 over 128 threads); loop over smaller tiles}}
  %t = tensor.splat %x : tensor<16x65536xf32>
  return
}

// -----

#all = #tile.blocked<{sizePerThread = [2, 4, 1024], threadsPerWarp = [32, 1, 1], warpsPerCTA = [4, 1, 1], order = [2, 1, 0]}>
func.func @replicated_tile(%x: f32) attributes {tile.num_warps = 4} {
  // expected-error @+1 {{but its layout gives each 8192; spread the threads}}
  %t = tensor.splat %x : tensor<2x4x1024xf32, #all>
  return
}

// -----

func.func @thread_index(%m: memref<?xf32>) {
  // expected-note @+1 {{the difference comes from 'gpu.thread_id'}}
  %id = gpu.thread_id x
  %i = arith.addi %id, %id : index
  // expected-error @+1 {{an operand of 'tile.load' differs between threads}}
  %t = tile.load %m[%i] : memref<?xf32> -> tensor<8xf32>
  return
}

// -----

func.func @thread_branch(%n: index) {
  // expected-note @+1 {{the difference comes from 'gpu.lane_id'}}
  %id = gpu.lane_id
  %first = arith.cmpi ult, %id, %n : index
  // expected-note @+1 {{threads part ways here}}
  scf.if %first {
    // expected-error @+1 {{the control flow around 'tile.alloc' differs between threads}}
    %b = tile.alloc : !tile.shared<8xf32>
  }
  return
}

// -----

// The trip count differs, and so does the sum.
func.func @thread_trips(%n: index, %x: f32) attributes {tile.num_warps = 1} {
  // expected-note @+1 {{the difference comes from}}
  %id = gpu.thread_id x
  %sum = scf.for %i = %n to %id step %n iter_args(%s = %x) -> f32 {
    %next = arith.addf %s, %x : f32
    scf.yield %next : f32
  }
  // expected-error @+1 {{an operand of 'tensor.splat' differs between threads}}
  %t = tensor.splat %sum : tensor<8xf32>
  return
}

// -----

func.func @thread_carried(%m: memref<?xf32>, %n: index) {
  // expected-note @+1 {{the difference comes from}}
  %id = gpu.thread_id x
  %last = scf.while (%i = %n) : (index) -> index {
    %more = arith.cmpi ult, %i, %n : index
    // expected-note @+1 {{threads part ways here}}
    scf.condition(%more) %i : index
  } do {
  ^body(%i: index):
    // expected-error @+1 {{the control flow around 'tile.load' differs}}
    %t = tile.load %m[%n] : memref<?xf32> -> tensor<8xf32>
    scf.yield %id : index
  }
  return
}

// -----

// A loop may carry a thread's own value beside a common one.
func.func @thread_apart(%m: memref<?xf32>, %n: index) {
  %id = gpu.thread_id x
  %r:2 = scf.for %i = %n to %n step %n iter_args(%own = %id, %common = %n) -> (index, index) {
    %t = tile.load %m[%common] : memref<?xf32> -> tensor<8xf32>
    scf.yield %own, %i : index, index
  }
  %t = tile.load %m[%r#1] : memref<?xf32> -> tensor<8xf32>
  return
}

// -----

func.func @escape(%p: i1) {
  %outer = tile.alloc : !tile.shared<8xf32>
  %b = scf.if %p -> !tile.shared<8xf32> {
    // expected-note @+1 {{it is allocated here}}
    %inner = tile.alloc : !tile.shared<16xf32>
    %view = tile.subview %inner[8] : !tile.shared<16xf32> -> !tile.shared<8xf32>
    // expected-error @+1 {{a buffer may not leave the region that allocates it; move its tile.alloc before the 'scf.if'}}
    scf.yield %view : !tile.shared<8xf32>
  } else {
    scf.yield %outer : !tile.shared<8xf32>
  }
  return
}

// -----

func.func @two_waits(%m: memref<?xf32>, %i: index) {
  %b = tile.alloc : !tile.shared<8xf32>
  %k = tile.async_copy %m[%i], %b : memref<?xf32> -> !tile.shared<8xf32>
  // expected-note @+1 {{the first wait is here}}
  tile.async_wait %k
  // expected-error @+1 {{a token is waited on at most once, but this is its second wait}}
  tile.async_wait %k
  return
}

// -----

func.func @wait_in_loop(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %b = tile.alloc : !tile.shared<8xf32>
  %k = tile.async_copy %m[%c0], %b : memref<?xf32> -> !tile.shared<8xf32>
  // expected-note @+1 {{the loop is here}}
  scf.for %i = %c0 to %c2 step %c1 {
    // expected-error @+1 {{each trip of a loop waits on this one}}
    tile.async_wait %k
  }
  return
}

// -----

func.func @read_in_flight(%m: memref<?xf32>, %i: index) {
  %b = tile.alloc : !tile.shared<16xf32>
  %half = tile.subview %b[8] : !tile.shared<16xf32> -> !tile.shared<8xf32>
  // expected-note @+1 {{the copy starts here}}
  %k = tile.async_copy %m[%i], %half : memref<?xf32> -> !tile.shared<8xf32>
  // expected-error @+1 {{'tile.local_load' reads a buffer that a copy is still writing; put a tile.async_wait}}
  %t = tile.local_load %b : !tile.shared<16xf32> -> tensor<16xf32>
  tile.async_wait %k
  return
}

// -----

func.func @write_in_flight(%m: memref<?xf32>, %i: index) {
  %b = tile.alloc : !tile.shared<8xf32>
  // expected-note @+1 {{the copy starts here}}
  %k = tile.async_store %b, %m[%i] : !tile.shared<8xf32> -> memref<?xf32>
  %t = tile.local_load %b : !tile.shared<8xf32> -> tensor<8xf32>
  // expected-error @+1 {{'tile.local_store' writes a buffer that a copy is still reading}}
  tile.local_store %t, %b : tensor<8xf32> -> !tile.shared<8xf32>
  return
}

// -----

// Other windows, unknown stages, and a wait in each branch are all legal.
func.func @legal(%m: memref<?xf32>, %i: index, %j: index, %p: i1) {
  %ring = tile.alloc : !tile.shared<2x16xf32>
  %this = tile.stage %ring[%i] : !tile.shared<2x16xf32> -> !tile.shared<16xf32>
  %that = tile.stage %ring[%j] : !tile.shared<2x16xf32> -> !tile.shared<16xf32>
  %low = tile.subview %this[0] : !tile.shared<16xf32> -> !tile.shared<8xf32>
  %high = tile.subview %this[8] : !tile.shared<16xf32> -> !tile.shared<8xf32>
  %k = tile.async_copy %m[%i], %low : memref<?xf32> -> !tile.shared<8xf32>
  %t = tile.local_load %high : !tile.shared<8xf32> -> tensor<8xf32>
  %u = tile.local_load %that : !tile.shared<16xf32> -> tensor<16xf32>
  scf.if %p {
    tile.async_wait %k
  } else {
    tile.async_wait %k
  }
  %v = tile.local_load %low : !tile.shared<8xf32> -> tensor<8xf32>
  return
}

// -----

func.func @thread_in_combiner() {
  // expected-note @+1 {{the difference comes from}}
  %id = gpu.thread_id x
  %t = tile.iota along 0 : tensor<8xindex>
  // expected-error @+1 {{an operand of 'tile.reduce' differs between threads}}
  %r = tile.reduce %t along 0 : tensor<8xindex> -> index {
  ^bb0(%a: index, %b: index):
    %sum = arith.addi %a, %id : index
    tile.yield %sum : index
  }
  return
}

// -----

func.func @foreign_combiner() {
  %t = tile.iota along 0 : tensor<8xindex>
  %r = tile.reduce %t along 0 : tensor<8xindex> -> index {
  ^bb0(%a: index, %b: index):
    // expected-error @+1 {{expected only arith and math ops in a combiner, got 'gpu.block_id'}}
    %id = gpu.block_id x
    tile.yield %id : index
  }
  return
}

// -----

func.func @memory_of_one_thread() {
  %c0 = arith.constant 0 : index
  // expected-note @+1 {{the difference comes from 'memref.alloca'}}
  %own = memref.alloca() : memref<64xf32>
  // expected-error @+1 {{an operand of 'tile.load' differs between threads}}
  %t = tile.load %own[%c0] : memref<64xf32> -> tensor<64xf32>
  return
}

// -----

func.func @upstream_on_packed(%m: memref<8xi4>, %x: i4, %i: index) attributes {tile.num_warps = 1} {
  // expected-error @+1 {{'memref.atomic_rmw' would give each element of 'memref<8xi4>' a byte, but they are packed}}
  %old = memref.atomic_rmw addi %x, %m[%i] : (i4, memref<8xi4>) -> i4
  return
}
