// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4x8xi8>) {
  // expected-error @+1 {{expected the shape 4x16 after the arrow, got 4x8}}
  %r = tile.bitcast %t : tensor<4x8xi8> -> tensor<4x8xi4>
  return
}

// -----

func.func @f(%t: tensor<4x8xi8>) {
  // expected-error @+1 {{expected the shape 16x8 after the arrow, got 8x16}}
  %r = tile.bitcast %t : tensor<4x8xi8> -> tensor<8x16xi2>
  return
}

// -----

func.func @f(%t: tensor<4x7xi4>) {
  // expected-error @+1 {{expected dimension 1 to hold whole elements of i8, got 28 bits}}
  %r = tile.bitcast %t : tensor<4x7xi4> -> tensor<4x4xi8>
  return
}

// -----

func.func @f(%t: tensor<4x8xi4>) {
  // expected-error @+1 {{expected a result of rank 2, got 1}}
  %r = tile.bitcast %t : tensor<4x8xi4> -> tensor<4xi32>
  return
}

// -----

func.func @f(%t: tensor<8xi1>) {
  // expected-error @+1 {{expected elements with a width in memory of their own, got i1}}
  %r = tile.bitcast %t : tensor<8xi1> -> tensor<1xi8>
  return
}

// -----

func.func @f(%q: tensor<4x8xi4>, %s: tensor<4x3xf16>) {
  // expected-error @+1 {{expected a number of scales along dimension 1 that divides 8, got 3}}
  %r = tile.dequantize %q, %s : tensor<4x8xi4>, tensor<4x3xf16> -> tensor<4x8xf16>
  return
}

// -----

func.func @f(%q: tensor<4x8xi4>, %s: tensor<4x1xf16>, %z: tensor<4xi4>) {
  // expected-error @+1 {{expected zeros of rank 2, got 1}}
  %r = tile.dequantize %q, %s, %z : tensor<4x8xi4>, tensor<4x1xf16>, tensor<4xi4> -> tensor<4x8xf16>
  return
}

// -----

func.func @f(%q: tensor<8xi4>, %s: tensor<1xi8>) {
  // expected-error @+1 {{expected float scales, got i8}}
  %r = tile.dequantize %q, %s : tensor<8xi4>, tensor<1xi8> -> tensor<8xf16>
  return
}

// -----

func.func @f(%q: tensor<8xi4>, %s: tensor<1xf16>) {
  // expected-error @+1 {{expected a result of f16, bf16, f32 or f64, got f8E5M2}}
  %r = tile.dequantize %q, %s : tensor<8xi4>, tensor<1xf16> -> tensor<8xf8E5M2>
  return
}

// -----

func.func @f(%q: tensor<8xi4>, %s: tensor<1xf16>) {
  // expected-error @+1 {{expected the shape 8 after the arrow, got 4}}
  %r = tile.dequantize %q, %s : tensor<8xi4>, tensor<1xf16> -> tensor<4xf16>
  return
}

// -----

func.func @f(%q: tensor<8xindex>, %s: tensor<1xf16>) {
  // expected-error @+1 {{expected elements of a fixed width, got index}}
  %r = tile.dequantize %q, %s : tensor<8xindex>, tensor<1xf16> -> tensor<8xf16>
  return
}

// -----

func.func @f(%q: tensor<8xf4E2M1FN>, %s: tensor<1xf16>) {
  // expected-error @+1 {{expected an integer source with is_unsigned, got f4E2M1FN}}
  %r = tile.dequantize %q, %s {is_unsigned} : tensor<8xf4E2M1FN>, tensor<1xf16> -> tensor<8xf16>
  return
}

// -----

func.func @f(%a: tensor<8x8xi4>, %b: tensor<8x8xf16>, %c: tensor<8x8xi32>) {
  // expected-error @+1 {{expected an accumulator of a wider float type, got i32}}
  %r = tile.dot %a, %b, %c : tensor<8x8xi4>, tensor<8x8xf16> -> tensor<8x8xi32>
  return
}

// -----

func.func @f(%a: tensor<8x8xi16>, %b: tensor<8x8xf8E5M2>, %c: tensor<8x8xf32>) {
  // expected-error @+1 {{expected i16 elements, got f8E5M2}}
  %r = tile.dot %a, %b, %c : tensor<8x8xi16>, tensor<8x8xf8E5M2> -> tensor<8x8xf32>
  return
}

// -----

func.func @f(%a: tensor<8x8xi4>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @+1 {{expected integer operands with unsigned_a or unsigned_b, got f16}}
  %r = tile.dot %a, %b, %c {unsigned_b} : tensor<8x8xi4>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}
