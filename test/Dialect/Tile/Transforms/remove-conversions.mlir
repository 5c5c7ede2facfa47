// RUN: tile-opt %s --tile-remove-conversions --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: tile-opt %t --tile-remove-conversions --verify-diagnostics | diff %t -

// CHECK-DAG: #[[$WIDE:.*]] = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1]
// CHECK-DAG: #[[$NARROW:.*]] = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1]
#wide = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#narrow = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [4, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
#replicas = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], warpsPerCTA = [2, 2], order = [1, 0]}>
!wide = tensor<64x64xf32, #wide>
!narrow = tensor<64x64xf32, #narrow>
!columns = tensor<64x64xf32, #columns>
!array = memref<?x?xf32>
!buffer = !tile.shared<64x64xf32>

// CHECK-LABEL: func @through_control_flow(
// CHECK-NOT: tile.convert_layout
// CHECK: tile.load {{.*}} -> tensor<64x64xf32, #[[$WIDE]]>
// CHECK-NOT: tile.convert_layout
// CHECK: return
func.func @through_control_flow(%m: !array {tile.align = 16}, %n: index, %p: i1, %x: f32) -> !wide {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : !narrow
  %splat = tensor.splat %x : !narrow
  %sum = scf.for %i = %c0 to %n step %n iter_args(%s = %zero) -> !narrow {
    %t = tile.load %m[%i, %c0] : !array -> !narrow
    %u = scf.if %p -> !narrow {
      %e = math.exp %t : !narrow
      scf.yield %e : !narrow
    } else {
      scf.yield %splat : !narrow
    }
    %next = arith.addf %s, %u : !narrow
    scf.yield %next : !narrow
  }
  %last = scf.while (%s = %sum) : (!narrow) -> !narrow {
    scf.condition(%p) %s : !narrow
  } do {
  ^bb0(%s: !narrow):
    %negative = arith.cmpf olt, %s, %zero : !narrow
    %next = arith.select %negative, %zero, %s : tensor<64x64xi1, #narrow>, !narrow
    scf.yield %next : !narrow
  }
  // expected-remark @below {{removed a conversion: its producers now work in}}
  %r = tile.convert_layout %last : !narrow -> !wide
  return %r : !wide
}

// CHECK-LABEL: func @through_slices_and_transposes(
// CHECK-NOT: tile.convert_layout
// CHECK: return
func.func @through_slices_and_transposes(%m: !array {tile.align = 16}) -> tensor<64x32xf32, #columns> {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !array -> !narrow
  %s = tile.extract_slice %t[32, 0] : !narrow -> tensor<32x64xf32, #narrow>
  // expected-remark @below {{removed a conversion: its producers now work in}}
  %w = tile.convert_layout %s : tensor<32x64xf32, #narrow> -> tensor<32x64xf32, #wide>
  %u = tile.transpose %w : tensor<32x64xf32, #wide> -> tensor<64x32xf32, #columns>
  return %u : tensor<64x32xf32, #columns>
}

// CHECK-LABEL: func @into_a_store(
// CHECK-NOT: tile.convert_layout
// CHECK: tile.store {{.*}} : tensor<64x64xf32, #[[$NARROW]]>
func.func @into_a_store(%t: !narrow, %m: !array {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  // expected-remark @below {{removed a conversion: its users now work in}}
  %u = tile.convert_layout %t : !narrow -> !wide
  %v = arith.negf %u : !wide
  tile.store %v, %m[%c0, %c0] : !wide -> !array
  return
}

// Either access would lose its vectors and its coalescing.
// CHECK-LABEL: func @dearer_accesses(
// CHECK-COUNT-2: tile.convert_layout
func.func @dearer_accesses(%t: !columns, %m: !array {tile.align = 16}) -> !columns {
  %c0 = arith.constant 0 : index
  %loaded = tile.load %m[%c0, %c0] : !array -> !wide
  %u = tile.convert_layout %loaded : !wide -> !columns
  %v = tile.convert_layout %t : !columns -> !wide
  tile.store %v, %m[%c0, %c0] : !wide -> !array
  return %u : !columns
}

// Two warps would read each element.
// CHECK-LABEL: func @no_second_read(
// CHECK: tile.convert_layout
func.func @no_second_read(%m: !array {tile.align = 16}) -> tensor<64x64xf32, #replicas> {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : !array -> !wide
  %u = tile.convert_layout %t : !wide -> tensor<64x64xf32, #replicas>
  return %u : tensor<64x64xf32, #replicas>
}

// The second load stands before the write, as the first does.
// CHECK-LABEL: func @reload(
// CHECK-NEXT: tile.alloc
// CHECK-NEXT: tile.local_load {{.*}} #[[$NARROW]]>
// CHECK-NEXT: tile.local_load {{.*}} #[[$WIDE]]>
// CHECK-NEXT: tile.local_store
// CHECK-NEXT: return
func.func @reload(%other: !wide) -> (!wide, !narrow) {
  %b = tile.alloc : !buffer
  %t = tile.local_load %b : !buffer -> !wide
  tile.local_store %other, %b : !wide -> !buffer
  // expected-remark @below {{removed a conversion: the buffer is read again instead}}
  %u = tile.convert_layout %t : !wide -> !narrow
  return %t, %u : !wide, !narrow
}

// CHECK-LABEL: func @out_of_a_loop(
// CHECK: tile.convert_layout
// CHECK-NEXT: scf.for
// CHECK-NEXT: tile.dot
// CHECK-NEXT: scf.yield
// CHECK: tile.convert_layout
func.func @out_of_a_loop(%m: !array {tile.align = 16}, %a: !buffer, %n: index) {
  %c0 = arith.constant 0 : index
  // expected-remark @below {{moved a conversion next to this op, where it costs less}}
  %first = tile.load %m[%c0, %c0] : !array -> !wide
  %last = scf.for %i = %c0 to %n step %n iter_args(%s = %first) -> !wide {
    // expected-remark @below {{removed a conversion}}
    %c = tile.convert_layout %s : !wide -> !columns
    %d = tile.dot %a, %a, %c : !buffer, !buffer -> !columns
    // expected-remark @below {{removed a conversion}}
    %next = tile.convert_layout %d : !columns -> !wide
    scf.yield %next : !wide
  }
  // expected-remark @below {{moved a conversion next to this op, where it costs less}}
  tile.store %last, %m[%c0, %c0] : !wide -> !array
  return
}

// CHECK-LABEL: func @chain(
// CHECK-NEXT: %[[ONLY:.*]] = tile.convert_layout %arg0
// CHECK-NEXT: return %[[ONLY]]
func.func @chain(%t: !wide) -> !narrow {
  // expected-remark @below {{removed a conversion}}
  %u = tile.convert_layout %t : !wide -> !columns
  %v = tile.convert_layout %u : !columns -> !narrow
  return %v : !narrow
}

// CHECK-LABEL: func @left_alone(
// CHECK-COUNT-4: tile.convert_layout
func.func @left_alone(%b: !buffer, %t: !wide) -> (!narrow, !narrow, !narrow, tensor<64x16xf32, #narrow>) {
  %kept = tile.local_load %b {tile.keep} : !buffer -> !wide
  %0 = tile.convert_layout %kept : !wide -> !narrow
  %loaded = tile.local_load %b : !buffer -> !wide
  %1 = tile.convert_layout %loaded {tile.keep} : !wide -> !narrow
  %free = tile.local_load %b : !buffer -> tensor<64x64xf32>
  %2 = tile.convert_layout %free : tensor<64x64xf32> -> !narrow
  %repaired = tile.convert_layout %t : !wide -> !narrow
  %3 = tile.extract_slice %repaired[0, 16] : !narrow -> tensor<64x16xf32, #narrow>
  return %0, %1, %2, %3 : !narrow, !narrow, !narrow, tensor<64x16xf32, #narrow>
}

// The mask, the rows and the bias follow the tile.
// CHECK-LABEL: func @through_shapes_and_masks(
// CHECK-NOT: tile.convert_layout
// CHECK: return
!row = tensor<1x64xf32, #narrow>
!rows = tensor<64xi32, #tile.slice<{dim = 1, parent = #narrow}>>
!mask = tensor<64x64xi1, #narrow>
func.func @through_shapes_and_masks(%m: !array {tile.align = 16}, %x: f32, %p: i1, %r: i32) -> !wide {
  %c0 = arith.constant 0 : index
  %mask = tensor.splat %p : !mask
  %rows = tensor.splat %r : !rows
  %t = tile.gather %m[%c0, %c0] rows(%rows : !rows) mask(%mask : !mask) : !array -> !narrow
  %flat = tensor.splat %x : tensor<64xf32, #tile.slice<{dim = 0, parent = #narrow}>>
  %row = tile.reshape %flat : tensor<64xf32, #tile.slice<{dim = 0, parent = #narrow}>> -> !row
  %bias = tile.broadcast %row : !row -> !narrow
  %sum = arith.addf %t, %bias : !narrow
  // expected-remark @below {{removed a conversion: its producers now work in}}
  %u = tile.convert_layout %sum : !narrow -> !wide
  return %u : !wide
}

// CHECK-LABEL: func @resource(
// CHECK: tile.convert_layout
func.func @resource() -> !narrow {
  %t = arith.constant dense_resource<weights> : !wide
  %u = tile.convert_layout %t : !wide -> !narrow
  return %u : !narrow
}
