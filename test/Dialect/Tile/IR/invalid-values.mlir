// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @convert_shape(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected the shape 8x8 after the arrow, got 64}}
  %u = tile.convert_layout %t : tensor<8x8xf32> -> tensor<64xf32>
  return
}

// -----

func.func @slice_rank(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected a window of rank 2, got 1}}
  %s = tile.extract_slice %t[0, 0] : tensor<8x8xf32> -> tensor<8xf32>
  return
}

// -----

func.func @slice_offsets(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected 2 offsets, got 1}}
  %s = tile.extract_slice %t[0] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_steps(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected 2 steps, got 1}}
  %s = tile.extract_slice %t[0, 0] step [2] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_step(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected a step of at least 1 in dimension 1, got 0}}
  %s = tile.extract_slice %t[0, 0] step [1, 0] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_before(%t: tensor<8x8xf32>) {
  // expected-error @below {{got 4 elements from offset -1}}
  %s = tile.extract_slice %t[-1, 0] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_far_before(%t: tensor<8x8xf32>) {
  // expected-error @below {{got 4 elements from offset -9223372036854775808}}
  %s = tile.extract_slice %t[-9223372036854775808, 0] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_beyond(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected it within the extent 8, got 4 elements from offset 2 with step 2}}
  %s = tile.extract_slice %t[0, 2] step [1, 2] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_overflow(%t: tensor<8x8xf32>) {
  // expected-error @below {{out of bounds in dimension 1}}
  %s = tile.extract_slice %t[0, 0] step [1, 9223372036854775807] : tensor<8x8xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_type(%t: tensor<8x8xf32>) {
  // expected-error @below {{expected f32 elements, got f16}}
  %s = tile.extract_slice %t[0, 0] : tensor<8x8xf32> -> tensor<4x4xf16>
  return
}

// -----

func.func @concat_nothing() {
  // expected-error @below {{expected at least 1 piece, got 0}}
  %c = "tile.concat"() <{dim = 0}> : () -> tensor<8x8xf32>
  return
}

// -----

func.func @concat_dimension(%t: tensor<8x8xf32>, %u: tensor<8x8xf32>) {
  // expected-error @below {{expected a dimension from 0 to 1, got 2}}
  %c = tile.concat %t, %u along 2 : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x16xf32>
  return
}

// -----

func.func @concat_piece(%t: tensor<8x8xf32>, %u: tensor<4x4xf32>) {
  // expected-error @below {{expected piece 1 to be 8x4, got 4x4}}
  %c = tile.concat %t, %u along 1 : tensor<8x8xf32>, tensor<4x4xf32> -> tensor<8x12xf32>
  return
}

// -----

func.func @concat_type(%t: tensor<8x8xf32>, %u: tensor<8x8xf16>) {
  // expected-error @below {{expected f32 elements, got f16}}
  %c = tile.concat %t, %u along 1 : tensor<8x8xf32>, tensor<8x8xf16> -> tensor<8x16xf32>
  return
}

// -----

func.func @concat_result(%t: tensor<8x8xf32>, %u: tensor<8x8xf32>) {
  // expected-error @below {{expected the shape 16x8 after the arrow, got 8x16}}
  %c = tile.concat %t, %u along 0 : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x16xf32>
  return
}

// -----

func.func @transpose_kind(%t: tensor<4x8xf32>) {
  // expected-error @below {{expected a tile as the result}}
  %u = tile.transpose %t : tensor<4x8xf32> -> !tile.shared<8x4xf32>
  return
}

// -----

func.func @transpose_order(%t: tensor<4x8xf32>) {
  // expected-error @below {{expected order to be a permutation of 0 to 1, got [1, 1]}}
  %u = tile.transpose %t {order = [1, 1]} : tensor<4x8xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @transpose_shape(%t: tensor<4x8xf32>) {
  // expected-error @below {{expected the shape 8x4 after the arrow, got 4x8}}
  %u = tile.transpose %t : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @dot_rank(%a: tensor<8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected operands of one rank, at least 2, got 8 and 8x8}}
  %d = tile.dot %a, %b, %c : tensor<8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_batch(%a: tensor<2x8x8xf16>, %b: tensor<4x8x8xf16>, %c: tensor<2x8x8xf32>) {
  // expected-error @below {{expected the batch dimensions 2 in both operands, got 4}}
  %d = tile.dot %a, %b, %c : tensor<2x8x8xf16>, tensor<4x8x8xf16> -> tensor<2x8x8xf32>
  return
}

// -----

func.func @dot_k(%a: tensor<8x16xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected K = 16 in both operands, got 8}}
  %d = tile.dot %a, %b, %c : tensor<8x16xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_result(%a: tensor<8x8xf16>, %b: tensor<8x16xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected the shape 8x16 after the arrow, got 8x8}}
  %d = tile.dot %a, %b, %c : tensor<8x8xf16>, tensor<8x16xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_operand_types(%a: tensor<8x8xf16>, %b: tensor<8x8xbf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected f16 elements, got bf16}}
  %d = tile.dot %a, %b, %c : tensor<8x8xf16>, tensor<8x8xbf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_of_booleans(%a: tensor<8x8xi1>, %b: tensor<8x8xi1>, %c: tensor<8x8xi32>) {
  // expected-error @below {{expected operands of a float type or of i2 to i64, got i1}}
  %d = tile.dot %a, %b, %c : tensor<8x8xi1>, tensor<8x8xi1> -> tensor<8x8xi32>
  return
}

// -----

func.func @dot_narrow_sum(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf16>) {
  // expected-error @below {{expected an accumulator of f32 or a wider float type, got f16}}
  %d = tile.dot %a, %b, %c : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf16>
  return
}

// -----

func.func @dot_float_sum(%a: tensor<8x8xi8>, %b: tensor<8x8xi8>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected an accumulator of i8 or a wider integer type, got f32}}
  %d = tile.dot %a, %b, %c : tensor<8x8xi8>, tensor<8x8xi8> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_unsigned(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected integer operands with unsigned_a or unsigned_b, got f16}}
  %d = tile.dot %a, %b, %c {unsigned_a} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_via(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected via to be "mma_sync" or "wgmma", got "fma"}}
  %d = tile.dot %a, %b, %c {via = "fma"} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_precision(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected precision to be "ieee" or "tf32", got "fast"}}
  %d = tile.dot %a, %b, %c {precision = "fast"} : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_tf32(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected f32 operands with precision = "tf32", got f16}}
  %d = tile.dot %a, %b, %c {precision = "tf32"} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_split_rank(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected 3 numbers in split, got 1}}
  %d = tile.dot %a, %b, %c {split = [4]} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_split_uneven(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected split to divide K = 8 into equal pieces, got 3; use a divisor such as 2}}
  %d = tile.dot %a, %b, %c {split = [1, 1, 3]} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}

// -----

func.func @dot_split_zero(%a: tensor<8x8xf16>, %b: tensor<8x8xf16>, %c: tensor<8x8xf32>) {
  // expected-error @below {{expected split to divide M = 8 into equal pieces, got 0}}
  %d = tile.dot %a, %b, %c {split = [0, 1, 1]} : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  return
}
