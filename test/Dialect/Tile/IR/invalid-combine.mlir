// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @dim(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{expected a dimension from 0 to 1, got 2}}
  %r = tile.reduce %t along 2 : tensor<4x8xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  return
}

// -----

func.func @count(%t: tensor<8xf32>) {
  // expected-error @+1 {{expected 2 results, got 1}}
  %r = tile.reduce %t, %t along 0 : tensor<8xf32>, tensor<8xf32> -> f32 {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  return
}

// -----

func.func @shapes(%t: tensor<8xf32>, %u: tensor<4xf32>) {
  // expected-error @+1 {{expected every tile to be 8, got 4}}
  %r:2 = tile.reduce %t, %u along 0 : tensor<8xf32>, tensor<4xf32> -> f32, f32 {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32):
    tile.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @scalar(%t: tensor<8xf32>) {
  // expected-error @+1 {{expected a result of type f32, got tensor<1xf32>}}
  %r = tile.reduce %t along 0 : tensor<8xf32> -> tensor<1xf32> {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  return
}

// -----

func.func @arguments(%t: tensor<8xf32>) {
  // expected-error @+1 {{expected a combiner that takes ('f32', 'f32'), got ('f32')}}
  %r = tile.scan %t along 0 : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32):
    tile.yield %a : f32
  }
  return
}

// -----

func.func @yield(%t: tensor<8xf32>, %i: i32) {
  %r = tile.scan %t along 0 : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    // expected-error @+1 {{expected a tile.yield of ('f32')}}
    tile.yield %i : i32
  }
  return
}

// -----

func.func @effect(%t: tensor<8xf32>, %m: memref<f32>) {
  %r = tile.scan %t along 0 : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    // expected-error @+1 {{cannot stand in a combiner}}
    %x = memref.load %m[] : memref<f32>
    tile.yield %x : f32
  }
  return
}
