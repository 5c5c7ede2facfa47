// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{expected integer elements, got f32}}
  %r = tile.iota along 0 : tensor<8xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected a dimension from 0 to 0, got 1}}
  %r = tile.iota along 1 : tensor<8xi32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{expected a result of rank 2, got 3}}
  %r = tile.broadcast %t : tensor<4x8xf32> -> tensor<2x4x8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{expected an extent of 4 along dimension 0, got 8}}
  %r = tile.broadcast %t : tensor<4x8xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{1x4x8}}
  %r = tile.expand_dims %t along 0 : tensor<4x8xf32> -> tensor<4x1x8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{expected a result of 32 elements, got 30}}
  %r = tile.reshape %t : tensor<4x8xf32> -> tensor<30xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{4x8x2}}
  %r = tile.join %t, %t : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<2x4x8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{expected a last extent of 2, got 8}}
  %r:2 = tile.split %t : tensor<4x8xf32> -> tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>, %m: memref<?x?xf32>, %i: index) {
  // expected-error @+1 {{expected rows of 4 integers}}
  %r = tile.gather %m[%i, %i] rows(%t : tensor<4x8xf32>) : memref<?x?xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x8xf32>, %m: memref<?x?xf32>, %i: index) {
  // expected-error @+1 {{expected a mask of 4x8xi1}}
  tile.masked_store %t, %m[%i, %i] mask(%t : tensor<4x8xf32>) : tensor<4x8xf32> -> memref<?x?xf32>
  return
}

// -----

func.func @f(%t: tensor<8xi8>, %m: memref<?xi8>, %i: index) {
  // expected-error @+1 {{expected integers of at least 32 bits, got 'i8'}}
  tile.atomic_add %t, %m[%i] : tensor<8xi8> -> memref<?xi8>
  return
}
