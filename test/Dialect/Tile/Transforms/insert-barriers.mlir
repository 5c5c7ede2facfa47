// RUN: tile-opt %s --tile-lower-async --tile-allocate-shared \
// RUN:   --tile-insert-barriers --tile-insert-barriers \
// RUN:   | FileCheck %s --implicit-check-not=gpu.barrier --implicit-check-not=proxy_fence
// RUN: not tile-opt %s --tile-insert-barriers 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: cannot place barriers for a buffer that has no offset; run tile-allocate-shared first

#singles = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#quads = #tile.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!array = memref<?xi16>
!tile = tensor<256xi16>
!owned = tensor<256xi16, #singles>
!replicated = tensor<256xi16, #quads>
!buffer = !tile.shared<256xi16>
!half = !tile.shared<128xi16>
!ring = !tile.shared<3x256xi16>

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @hazards
// CHECK:      tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_store
func.func @hazards(%t: !tile) {
  %a = tile.alloc : !buffer
  %same_bytes = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  tile.local_store %t, %a : !tile -> !buffer
  %u = tile.local_load %a : !buffer -> !tile
  %v = tile.local_load %a : !buffer -> !tile
  tile.local_store %t, %same_bytes : !tile -> !buffer
  return
}

// CHECK-LABEL: @windows
// CHECK-COUNT-2: tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_store
func.func @windows(%t: tensor<128xi16>) {
  %a = tile.alloc : !buffer
  %low = tile.subview %a[0] : !buffer -> !half
  %high = tile.subview %a[128] : !buffer -> !half
  %even = tile.subview %a[0] step [2] : !buffer -> !half
  %odd = tile.subview %a[1] step [2] : !buffer -> !half
  tile.local_store %t, %low : tensor<128xi16> -> !half
  tile.local_store %t, %high : tensor<128xi16> -> !half
  tile.local_store %t, %even : tensor<128xi16> -> !half
  tile.local_store %t, %odd : tensor<128xi16> -> !half
  return
}

// A conversion's own barrier orders what is around it too.
// CHECK-LABEL: @conversions
// CHECK:      tile.convert_layout
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.convert_layout
func.func @conversions(%t: !owned) {
  %a = tile.alloc : !buffer
  %scratch = tile.alloc : !tile.shared<512xi8>
  tile.local_store %t, %a : !owned -> !buffer
  %u = tile.convert_layout %t scratch(%scratch : !tile.shared<512xi8>) : !owned -> !replicated
  %v = tile.local_load %a : !buffer -> !tile
  %w = tile.convert_layout %t scratch(%scratch : !tile.shared<512xi8>) : !owned -> !replicated
  return
}

// Reductions take turns with their bytes. Only a repeated one needs a barrier.
// CHECK-LABEL: @reductions
// CHECK:      scf.for
// CHECK:        gpu.barrier
// CHECK-NEXT:   tile.reduce
func.func @reductions(%t: !owned, %n: index) {
  %s0 = tile.alloc : !tile.shared<16xi8>
  %r0 = tile.reduce %t along 0 scratch(%s0 : !tile.shared<16xi8>) : !owned -> i16 {
  ^bb0(%x: i16, %y: i16):
    %z = arith.addi %x, %y : i16
    tile.yield %z : i16
  }
  %s1 = tile.alloc : !tile.shared<16xi8>
  %r1 = tile.reduce %t along 0 scratch(%s1 : !tile.shared<16xi8>) : !owned -> i16 {
  ^bb0(%x: i16, %y: i16):
    %z = arith.addi %x, %y : i16
    tile.yield %z : i16
  }
  %s2 = tile.alloc : !tile.shared<16xi8>
  %r2 = tile.reduce %t along 0 scratch(%s2 : !tile.shared<16xi8>) : !owned -> i16 {
  ^bb0(%x: i16, %y: i16):
    %z = arith.addi %x, %y : i16
    tile.yield %z : i16
  }
  scf.for %i = %n to %n step %n {
    %s3 = tile.alloc : !tile.shared<16xi8>
    %r3 = tile.reduce %t along 0 scratch(%s3 : !tile.shared<16xi8>) : !owned -> i16 {
    ^bb0(%x: i16, %y: i16):
      %z = arith.addi %x, %y : i16
      tile.yield %z : i16
    }
  }
  return
}

// Only the first iteration needs the barrier, and the loop may not run at all.
// CHECK-LABEL: @before_the_loop
// CHECK:      gpu.barrier
// CHECK-NEXT: scf.while
func.func @before_the_loop(%t: !tile, %p: i1) {
  %a = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  scf.while : () -> () {
    scf.condition(%p)
  } do {
    %u = tile.local_load %a : !buffer -> !tile
    scf.yield
  }
  %v = tile.local_load %a : !buffer -> !tile
  return
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

// The stage that is written is not the one that is read.
// CHECK-LABEL: @remainder(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_load
func.func @remainder(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c1 : index
    %this = arith.remui %i, %c3 : index
    %next = arith.remui %j, %c3 : index
    %to = tile.stage %ring[%next] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
  }
  return
}

// Here it is, and the barrier between the two frees the older stages too.
// CHECK-LABEL: @same_stage(
// CHECK:      tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
func.func @same_stage(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c3 : index
    %this = arith.remui %i, %c3 : index
    %next = arith.remui %j, %c3 : index
    %to = tile.stage %ring[%next] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
  }
  return
}

// Unsigned, -1 and 0 are both multiples of 3.
// CHECK-LABEL: @may_be_negative(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
func.func @may_be_negative(%t: !tile, %n: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %ring = tile.alloc : !ring
  scf.for %i = %n to %c3 step %c1 {
    %j = arith.addi %i, %c1 : index
    %this = arith.remui %i, %c3 : index
    %next = arith.remui %j, %c3 : index
    %to = tile.stage %ring[%next] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
  }
  return
}

// A carried stage that wraps around.
// CHECK-LABEL: @wrap_around(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_load
func.func @wrap_around(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 iter_args(%this = %c0) -> index {
    %j = arith.addi %this, %c1 : index
    %fits = arith.cmpi slt, %j, %c3 : index
    %next = arith.select %fits, %j, %c0 : index
    %to = tile.stage %ring[%next] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
    scf.yield %next : index
  }
  return
}

// A carried stage that toggles.
// CHECK-LABEL: @toggle(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_load
func.func @toggle(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 iter_args(%this = %c0) -> index {
    %next = arith.xori %this, %c1 : index
    %to = tile.stage %ring[%next] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
    scf.yield %next : index
  }
  return
}

// A carried stage that follows another.
// CHECK-LABEL: @follower(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.local_load
func.func @follower(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 iter_args(%this = %c0, %last = %c2) -> (index, index) {
    %wraps = arith.cmpi eq, %this, %c2 : index
    %j = arith.addi %this, %c1 : index
    %next = arith.select %wraps, %c0, %j : index
    %to = tile.stage %ring[%last] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
    scf.yield %next, %this : index, index
  }
  return
}

// The same, but the two meet in the first iteration.
// CHECK-LABEL: @follower_starts_level(
// CHECK:      gpu.barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
func.func @follower_starts_level(%t: !tile, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %ring = tile.alloc : !ring
  scf.for %i = %c0 to %n step %c1 iter_args(%this = %c0, %last = %c0) -> (index, index) {
    %wraps = arith.cmpi eq, %this, %c2 : index
    %j = arith.addi %this, %c1 : index
    %next = arith.select %wraps, %c0, %j : index
    %to = tile.stage %ring[%last] : !ring -> !buffer
    %from = tile.stage %ring[%this] : !ring -> !buffer
    tile.local_store %t, %to : !tile -> !buffer
    %u = tile.local_load %from : !buffer -> !tile
    scf.yield %next, %this : index, index
  }
  return
}

// Each thread reads what it copied itself, whichever stages those are.
// CHECK-LABEL: @own_copies
func.func @own_copies(%m: !array, %n: index, %this: index) {
  %ring = tile.alloc : !ring
  scf.for %i = %n to %n step %n {
    %to = tile.stage %ring[%i] : !ring -> !buffer
    %k = tile.async_copy %m[%i], %to {layout = #singles} : !array -> !buffer
    tile.async_wait %k
    %from = tile.stage %ring[%this] : !ring -> !buffer
    %t = tile.local_load %from : !buffer -> !owned
  }
  return
}

// One barrier both publishes this stage and frees the last.
// CHECK-LABEL: @pipeline_cp_async
// CHECK:      scf.for
// CHECK-NEXT:   tile.wait_group cp_async 2
// CHECK:        gpu.barrier
// CHECK-NEXT:   tile.cp_async
func.func @pipeline_cp_async(%a: !array, %b: !array, %n: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %as = tile.alloc : !ring
  %bs = tile.alloc : !ring
  %a0 = tile.stage %as[%c0] : !ring -> !buffer
  %ka0 = tile.async_copy %a[%c0], %a0 if %p {via = "cp_async"} : !array -> !buffer
  %b0 = tile.stage %bs[%c0] : !ring -> !buffer
  %kb0 = tile.async_copy %b[%c0], %b0 if %p {via = "cp_async"} : !array -> !buffer
  %a1 = tile.stage %as[%c1] : !ring -> !buffer
  %ka1 = tile.async_copy %a[%c1], %a1 if %p {via = "cp_async"} : !array -> !buffer
  %b1 = tile.stage %bs[%c1] : !ring -> !buffer
  %kb1 = tile.async_copy %b[%c1], %b1 if %p {via = "cp_async"} : !array -> !buffer
  scf.for %i = %c0 to %n step %c1 iter_args(%wa = %ka0, %wb = %kb0, %na = %ka1, %nb = %kb1)
      -> (!tile.token, !tile.token, !tile.token, !tile.token) {
    tile.async_wait %wa, %wb
    %j = arith.addi %i, %c2 : index
    %more = arith.cmpi slt, %j, %n : index
    %this = arith.remui %i, %c3 : index
    %next = arith.remui %j, %c3 : index
    %to_a = tile.stage %as[%next] : !ring -> !buffer
    %ka = tile.async_copy %a[%j], %to_a if %more {via = "cp_async"} : !array -> !buffer
    %to_b = tile.stage %bs[%next] : !ring -> !buffer
    %kb = tile.async_copy %b[%j], %to_b if %more {via = "cp_async"} : !array -> !buffer
    %from_a = tile.stage %as[%this] : !ring -> !buffer
    %ta = tile.local_load %from_a : !buffer -> !tile
    %from_b = tile.stage %bs[%this] : !ring -> !buffer
    %tb = tile.local_load %from_b : !buffer -> !tile
    scf.yield %na, %nb, %ka, %kb : !tile.token, !tile.token, !tile.token, !tile.token
  }
  return
}

// CHECK-LABEL: @pipeline_tma
// CHECK:      tile.mbarrier_init
// CHECK:      tile.proxy_fence{{$}}
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: scf.if
// CHECK:      scf.for
// CHECK-COUNT-2: tile.mbarrier_wait
// CHECK:        tile.proxy_fence{{$}}
// CHECK-NEXT:   gpu.barrier
// CHECK-NEXT:   scf.if
func.func @pipeline_tma(%a: !array, %b: !array, %n: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %as = tile.alloc : !ring
  %bs = tile.alloc : !ring
  %a0 = tile.stage %as[%c0] : !ring -> !buffer
  %ka0 = tile.async_copy %a[%c0], %a0 if %p {via = "tma"} : !array -> !buffer
  %b0 = tile.stage %bs[%c0] : !ring -> !buffer
  %kb0 = tile.async_copy %b[%c0], %b0 if %p {via = "tma"} : !array -> !buffer
  %a1 = tile.stage %as[%c1] : !ring -> !buffer
  %ka1 = tile.async_copy %a[%c1], %a1 if %p {via = "tma"} : !array -> !buffer
  %b1 = tile.stage %bs[%c1] : !ring -> !buffer
  %kb1 = tile.async_copy %b[%c1], %b1 if %p {via = "tma"} : !array -> !buffer
  scf.for %i = %c0 to %n step %c1 iter_args(%wa = %ka0, %wb = %kb0, %na = %ka1, %nb = %kb1)
      -> (!tile.token, !tile.token, !tile.token, !tile.token) {
    tile.async_wait %wa, %wb
    %j = arith.addi %i, %c2 : index
    %more = arith.cmpi slt, %j, %n : index
    %this = arith.remui %i, %c3 : index
    %next = arith.remui %j, %c3 : index
    %to_a = tile.stage %as[%next] : !ring -> !buffer
    %ka = tile.async_copy %a[%j], %to_a if %more {via = "tma"} : !array -> !buffer
    %to_b = tile.stage %bs[%next] : !ring -> !buffer
    %kb = tile.async_copy %b[%j], %to_b if %more {via = "tma"} : !array -> !buffer
    %from_a = tile.stage %as[%this] : !ring -> !buffer
    %ta = tile.local_load %from_a : !buffer -> !tile
    %from_b = tile.stage %bs[%this] : !ring -> !buffer
    %tb = tile.local_load %from_b : !buffer -> !tile
    scf.yield %na, %nb, %ka, %kb : !tile.token, !tile.token, !tile.token, !tile.token
  }
  return
}

//===----------------------------------------------------------------------===//
// TMA
//===----------------------------------------------------------------------===//

// The loop's barrier does not count, as the loop may not run.
// CHECK-LABEL: @zero_trips
// CHECK:      scf.for
// CHECK-NEXT:   gpu.barrier
// CHECK-NEXT: }
// CHECK-NEXT: tile.proxy_fence{{$}}
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.tma_store
func.func @zero_trips(%t: !tile, %m: !array, %n: index) {
  %a = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  scf.for %i = %n to %n step %n {
    gpu.barrier
  }
  %k = tile.async_store %a, %m[%n] {via = "tma"} : !buffer -> !array
  return
}

// CHECK-LABEL: @fence_joins_a_barrier
// CHECK:      tile.local_store
// CHECK-NEXT: tile.proxy_fence{{$}}
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
// CHECK-NEXT: tile.tma_store
func.func @fence_joins_a_barrier(%t: !tile, %m: !array, %i: index) {
  %a = tile.alloc : !buffer
  tile.local_store %t, %a : !tile -> !buffer
  %u = tile.local_load %a : !buffer -> !tile
  %k = tile.async_store %a, %m[%i] {via = "tma"} : !buffer -> !array
  return
}

// CHECK-LABEL: @store_then_load
// CHECK:      tile.store
// CHECK-NEXT: tile.proxy_fence global
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.tma_store
// CHECK:      tile.wait_group tma_store 0 read
// CHECK-NEXT: tile.wait_group tma_store 0
// CHECK-NEXT: tile.proxy_fence global
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.load
func.func @store_then_load(%t: !tile, %m: !array, %i: index) {
  %a = tile.alloc : !buffer
  tile.store %t, %m[%i] : !tile -> !array
  %k = tile.async_store %a, %m[%i] {via = "tma"} : !buffer -> !array
  tile.async_wait %k
  %u = tile.load %m[%i] : !array -> !tile
  return
}

#halves = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [8, 1], order = [1, 0]}>
!matrix = memref<?x?xf32>
!rows = tensor<32x32xf32, #halves>
!block = !tile.shared<32x32xf32>

// Each warpgroup writes and stores its own rows, so only the read by threads of
// both needs the whole block.
// CHECK-LABEL: @warpgroups
// CHECK:      tile.local_store
// CHECK-NEXT: tile.proxy_fence
// CHECK-NEXT: tile.warpgroup_barrier
// CHECK-NEXT: tile.tma_store {{.*}} {owners = #
// CHECK:      tile.wait_group tma_store 0 read
// CHECK-NEXT: tile.warpgroup_barrier
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: tile.transpose
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.local_load
func.func @warpgroups(%t: !rows, %m: !matrix {tile.align = 16}, %i: index) attributes {tile.num_warps = 8} {
  %a = tile.alloc : !block
  tile.local_store %t, %a : !rows -> !block
  %k = tile.async_store %a, %m[%i, %i] {via = "tma"} : !block -> !matrix
  tile.async_wait %k
  tile.local_store %t, %a : !rows -> !block
  %b = tile.transpose %a : !block -> !block
  %u = tile.local_load %b : !block -> !rows
  return
}

//===----------------------------------------------------------------------===//
// Global memory
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @distinct_arguments
func.func @distinct_arguments(%a: !array, %b: !array, %i: index) {
  %t = tile.load %a[%i] : !array -> !tile
  tile.store %t, %b[%i] : !tile -> !array
  return
}

// CHECK-LABEL: @may_alias
// CHECK:      tile.load
// CHECK-NEXT: gpu.barrier
func.func @may_alias(%a: !array, %b: !array, %i: index) attributes {tile.may_alias} {
  %t = tile.load %a[%i] : !array -> !owned
  tile.store %t, %b[%i] : !owned -> !array
  return
}

// Each thread updates its own elements, and each iteration its own window.
// CHECK-LABEL: @in_place
func.func @in_place(%m: !array, %first: index, %n: index, %step: index) {
  %c256 = arith.constant 256 : index
  scf.for %i = %first to %n step %step {
    %at = arith.muli %i, %c256 : index
    %t = tile.load %m[%at] : !array -> !owned
    tile.store %t, %m[%at] : !owned -> !array
  }
  return
}

// CHECK-LABEL: @replicas_read
// CHECK:      tile.load
// CHECK-NEXT: gpu.barrier
func.func @replicas_read(%m: !array, %i: index) {
  %t = tile.load %m[%i] : !array -> !replicated
  tile.store %t, %m[%i] : !replicated -> !array
  return
}

// CHECK-LABEL: @iterations_overlap
// CHECK:      scf.for
// CHECK-NEXT:   gpu.barrier
func.func @iterations_overlap(%t: !owned, %m: !array, %first: index, %n: index) {
  %c255 = arith.constant 255 : index
  scf.for %i = %first to %n step %c255 {
    tile.store %t, %m[%i] : !owned -> !array
  }
  return
}

// CHECK-LABEL: @views
// CHECK-COUNT-2: tile.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.store
func.func @views(%t: !tile, %m: memref<4x256xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = memref.subview %m[1, 0] [1, 256] [1, 1] : memref<4x256xi16> to memref<256xi16, strided<[1], offset: 256>>
  tile.store %t, %row[%c0] : !tile -> memref<256xi16, strided<[1], offset: 256>>
  tile.store %t, %m[%c0, %c0] : !tile -> memref<4x256xi16>
  tile.store %t, %m[%c1, %c0] : !tile -> memref<4x256xi16>
  return
}

// One thread stores scalars, and all load them.
// CHECK-LABEL: @scalars
// CHECK:      memref.store
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
func.func @scalars(%x: i16, %m: !array, %i: index) attributes {tile.num_warps = 4} {
  memref.store %x, %m[%i] : !array
  memref.store %x, %m[%i] : !array
  %y = memref.load %m[%i] : !array
  memref.store %y, %m[%i] : !array
  return
}

// CHECK-LABEL: @copy_reads_until_its_wait
// CHECK:      tile.wait_group
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.store
func.func @copy_reads_until_its_wait(%t: !tile, %m: !array, %i: index) {
  %a = tile.alloc : !buffer
  %k = tile.async_copy %m[%i], %a : !array -> !buffer
  tile.async_wait %k
  tile.store %t, %m[%i] : !tile -> !array
  return
}

// Chosen rows may be any, in any thread, but the columns are still known.
// CHECK-LABEL: @chosen_rows
// CHECK-COUNT-2: tile.scatter
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.gather
func.func @chosen_rows(%t: tensor<4x8xi32>, %rows: tensor<4xi32>, %m: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  tile.scatter %t, %m[%c0, %c0] rows(%rows : tensor<4xi32>) : tensor<4x8xi32> -> memref<?x?xi32>
  tile.scatter %t, %m[%c0, %c8] rows(%rows : tensor<4xi32>) : tensor<4x8xi32> -> memref<?x?xi32>
  %u = tile.gather %m[%c8, %c0] rows(%rows : tensor<4xi32>) : memref<?x?xi32> -> tensor<4x8xi32>
  return
}

// CHECK-LABEL: @atomics
// CHECK:      tile.store
// CHECK-NEXT: gpu.barrier
// CHECK-COUNT-2: tile.atomic_add
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: tile.load
func.func @atomics(%t: tensor<8xi32>, %m: memref<?xi32>, %i: index) {
  tile.store %t, %m[%i] : tensor<8xi32> -> memref<?xi32>
  tile.atomic_add %t, %m[%i] : tensor<8xi32> -> memref<?xi32>
  tile.atomic_add %t, %m[%i] : tensor<8xi32> -> memref<?xi32>
  %u = tile.load %m[%i] : memref<?xi32> -> tensor<8xi32>
  return
}

// CHECK-LABEL: @masked_in_place
func.func @masked_in_place(%k: tensor<256xi1, #singles>, %m: !array, %i: index) {
  %t = tile.masked_load %m[%i] mask(%k : tensor<256xi1, #singles>) : !array -> !owned
  tile.masked_store %t, %m[%i] mask(%k : tensor<256xi1, #singles>) : !owned -> !array
  return
}

// Not every thread would reach a barrier in the branch, and one thread's index
// plus one is another's.
// CHECK-LABEL: @per_thread
// CHECK:      tile.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: scf.if
// CHECK:      }
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
func.func @per_thread(%t: !tile, %x: i16, %m: !array, %i: index) {
  %c1 = arith.constant 1 : index
  %id = gpu.thread_id x
  %next = arith.addi %id, %c1 : index
  %is_one = arith.cmpi eq, %id, %c1 : index
  tile.store %t, %m[%i] : !tile -> !array
  scf.if %is_one {
    %y = memref.load %m[%i] : !array
    memref.store %y, %m[%i] : !array
  }
  memref.store %x, %m[%id] : !array
  memref.store %x, %m[%next] : !array
  return
}
