// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @no_dimension(%t: tensor<f32>) {
  // expected-error @below {{expected at least 1 dimension, got 0}}
  tile.print %t : tensor<f32>
  return
}

// -----

func.func @dynamic(%t: tensor<4x?xf32>) {
  // expected-error @below {{expected a static extent of at least 1 in dimension 1}}
  tile.print %t : tensor<4x?xf32>
  return
}

// -----

func.func @empty(%t: tensor<0xf32>) {
  // expected-error @below {{expected a static extent of at least 1 in dimension 0}}
  tile.print %t : tensor<0xf32>
  return
}

// -----

func.func @rank(%t: tensor<1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @below {{expected at most 8 dimensions, got 9}}
  tile.print %t : tensor<1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @size(%t: tensor<65536x65536xf32>) {
  // expected-error @below {{expected at most 2^30 elements}}
  tile.print %t : tensor<65536x65536xf32>
  return
}

// -----

func.func @unsigned(%t: tensor<4xui8>) {
  // expected-error @below {{expected signless integers, got ui8; write i8}}
  tile.print %t : tensor<4xui8>
  return
}

// -----

func.func @six_bits(%t: tensor<4xf6E2M3FN>) {
  // expected-error @below {{or f64, got f6E2M3FN; use the next wider of these}}
  tile.print %t : tensor<4xf6E2M3FN>
  return
}

// -----

func.func @narrow_atomic(%t: tensor<4xf8E5M2>, %m: memref<4xf8E5M2>, %i: index) {
  // expected-error @below {{expected floats of at least 16 bits, got 'f8E5M2'}}
  tile.atomic_add %t, %m[%i] : tensor<4xf8E5M2> -> memref<4xf8E5M2>
  return
}

// -----

func.func @odd_width(%t: tensor<4xi24>) {
  // expected-error @below {{expected elements of i1, i2, i4, i8, i16, i32, i64, index, f4E2M1FN, f8E4M3FN, f8E5M2, f8E8M0FNU, f16, bf16, f32 or f64, got i24}}
  tile.print %t : tensor<4xi24>
  return
}

// -----

func.func @foreign_encoding(%t: tensor<4xf32, "rows">) {
  // expected-error @below {{expected a layout such as #tile.blocked, got "rows"}}
  tile.print %t : tensor<4xf32, "rows">
  return
}

// -----

#layout = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
func.func @warps(%t: tensor<8x8xf32, #layout>) attributes {tile.num_warps = 2} {
  // expected-error @below {{the layout has 1 warp, but the kernel has 2; change the layout, or set tile.num_warps = 1}}
  tile.print %t : tensor<8x8xf32, #layout>
  return
}

// -----

#layout = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
func.func @lanes(%t: tensor<8x8xf32, #layout>) {
  // expected-error @below {{the layout has 64 lanes in a warp, but the kernel has 32; change the layout, or set tile.warp_size = 64}}
  tile.print %t : tensor<8x8xf32, #layout>
  return
}

// -----

// expected-error @below {{invalid buffer: expected a static extent of at least 1 in dimension 0}}
func.func private @f(!tile.shared<?x4xf32>)

// -----

// expected-error @below {{invalid buffer: expected elements of i1, i2, i4, i8}}
func.func private @f(!tile.shared<4xi3>)

// -----

#layout = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
// expected-error @below {{expected a shared layout on a buffer}}
func.func private @f(!tile.shared<8x8xf32, #layout>)
