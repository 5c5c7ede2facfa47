// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @not_strided(%m: memref<8xf32, affine_map<(i) -> (i mod 2)>>, %i: index) {
  // expected-error @below {{expected a strided memref}}
  %t = tile.load %m[%i] : memref<8xf32, affine_map<(i) -> (i mod 2)>> -> tensor<8xf32>
  return
}

// -----

func.func @memory_space(%m: memref<8xf32, 3>, %i: index) {
  // expected-error @below {{expected a memref in global memory, got the memory space 3}}
  %t = tile.load %m[%i] : memref<8xf32, 3> -> tensor<8xf32>
  return
}

// -----

func.func @indices(%m: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expected 2 indices, got 1}}
  %t = tile.load %m[%i] : memref<?x?xf32> -> tensor<8xf32>
  return
}

// -----

func.func @rank(%m: memref<?xf32>, %i: index) {
  // expected-error @below {{expected a tile of rank at most 1, the memref's, got 2}}
  %t = tile.load %m[%i] : memref<?xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @element_type(%t: tensor<8xf16>, %m: memref<?xf32>, %i: index) {
  // expected-error @below {{expected f32 elements, got f16}}
  tile.store %t, %m[%i] : tensor<8xf16> -> memref<?xf32>
  return
}

// -----

func.func @via(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{expected via to be "cp_async" or "tma", got "dma"}}
  %k = tile.async_copy %m[%i, %i], %b {via = "dma"} : memref<?x?xf32> -> !tile.shared<8x8xf32>
  return
}

// -----

func.func @cache(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{expected cache to be "ca" or "cg", got "cs"}}
  %k = tile.async_copy %m[%i, %i], %b {cache = "cs"} : memref<?x?xf32> -> !tile.shared<8x8xf32>
  return
}

// -----

func.func @misspelt_option(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{has no option 'vai'; expected one of: cache, layout, via, tile.keep}}
  %k = tile.async_copy %m[%i, %i], %b {vai = "tma"} : memref<?x?xf32> -> !tile.shared<8x8xf32>
  return
}

// -----

#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
func.func @shared_layout_on_copy(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{has an invalid layout}}
  %k = tile.async_copy %m[%i, %i], %b {layout = #rows} : memref<?x?xf32> -> !tile.shared<8x8xf32>
  return
}

// -----

#layout = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [8, 1], order = [1, 0]}>
func.func @warps_of_copy(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{the layout has 8 warps, but the kernel has 4}}
  %k = tile.async_store %b, %m[%i, %i] {layout = #layout} : !tile.shared<8x8xf32> -> memref<?x?xf32>
  return
}

// -----

func.func @no_tokens() {
  // expected-error @below {{expected at least 1 token, got 0}}
  "tile.async_wait"() : () -> ()
  return
}

// -----

func.func @token_twice(%m: memref<?x?xf32>, %b: !tile.shared<8x8xf32>, %i: index) {
  %k = tile.async_copy %m[%i, %i], %b : memref<?x?xf32> -> !tile.shared<8x8xf32>
  // expected-error @below {{expected each token at most once}}
  tile.async_wait %k, %k
  return
}

// -----

func.func @mbarriers(%b: !tile.shared<8x8xf32>) {
  // expected-error @below {{expected mbarriers in a 1-D buffer of i64}}
  tile.mbarrier_init %b : !tile.shared<8x8xf32>
  return
}

// -----

func.func @offset() {
  // expected-error @below {{expected an offset of at least 0, got -16}}
  %b = tile.alloc {offset = -16} : !tile.shared<8x8xf32>
  return
}

// -----

#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
func.func @layout_of_another_rank() {
  // expected-error @below {{has an invalid layout}}
  %b = tile.alloc : !tile.shared<64xf16, #rows>
  return
}

// -----

func.func @stage_of_a_row(%b: !tile.shared<8xf32>, %i: index) {
  // expected-error @below {{expected a ring of rank at least 2, got 1}}
  %v = tile.stage %b[%i] : !tile.shared<8xf32> -> !tile.shared<1xf32>
  return
}

// -----

func.func @stage_shape(%b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{expected the shape 8 after the arrow, got 1x8}}
  %v = tile.stage %b[%i] : !tile.shared<8x8xf32> -> !tile.shared<1x8xf32>
  return
}

// -----

#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#plain = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func.func @stage_layout(%b: !tile.shared<2x8x64xf16, #rows>, %i: index) {
  // expected-error @below {{expected a view in its source's layout}}
  %v = tile.stage %b[%i] : !tile.shared<2x8x64xf16, #rows> -> !tile.shared<8x64xf16, #plain>
  return
}

// -----

#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#plain = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func.func @subview_layout(%b: !tile.shared<8x64xf16, #rows>) {
  // expected-error @below {{expected a view in its source's layout}}
  %v = tile.subview %b[0, 0] : !tile.shared<8x64xf16, #rows> -> !tile.shared<8x32xf16, #plain>
  return
}

// -----

#rows = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#plain = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func.func @transpose_layout(%b: !tile.shared<8x64xf16, #rows>) {
  // expected-error @below {{expected a view in its source's layout}}
  %v = tile.transpose %b : !tile.shared<8x64xf16, #rows> -> !tile.shared<64x8xf16, #plain>
  return
}

// -----

func.func @subview_bounds(%b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{expected it within the extent 8, got 4 elements from offset 6 with step 1}}
  %v = tile.subview %b[0, 6] : !tile.shared<8x8xf32> -> !tile.shared<8x4xf32>
  return
}

// -----

func.func @subview_too_large_anywhere(%b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{out of bounds in dimension 0}}
  %v = tile.subview %b[%i, 0] step [2, 1] : !tile.shared<8x8xf32> -> !tile.shared<5x8xf32>
  return
}

// -----

func.func @subview_values(%b: !tile.shared<8x8xf32>, %i: index) {
  // expected-error @below {{expected 0 offsets that are values, got 1}}
  %v = "tile.subview"(%b, %i) <{static_offsets = array<i64: 0, 0>}> : (!tile.shared<8x8xf32>, index) -> !tile.shared<8x8xf32>
  return
}

// -----

func.func @local_load_shape(%b: !tile.shared<8x8xf32>) {
  // expected-error @below {{expected the shape 8x8 after the arrow, got 8x4}}
  %t = tile.local_load %b : !tile.shared<8x8xf32> -> tensor<8x4xf32>
  return
}

// -----

func.func @local_store_type(%t: tensor<8x8xi32>, %b: !tile.shared<8x8xf32>) {
  // expected-error @below {{expected i32 elements, got f32}}
  tile.local_store %t, %b : tensor<8x8xi32> -> !tile.shared<8x8xf32>
  return
}

// -----

func.func @local_store_window(%t: tensor<16x8xf32>, %b: !tile.shared<8x8xf32>) {
  // expected-error @below {{out of bounds in dimension 0}}
  tile.local_store %t from [9, 0], %b : tensor<16x8xf32> -> !tile.shared<8x8xf32>
  return
}

// -----

func.func @unknown_reduction(%b: !tile.shared<8xi32>, %m: memref<?xi32>, %i: index) {
  // expected-error @+1 {{expected reduce to be "add", "min", "max", "umin", "umax", "and", "or" or "xor", got "mul"}}
  %k = tile.async_store %b, %m[%i] {reduce = "mul"} : !tile.shared<8xi32> -> memref<?xi32>
  return
}

// -----

func.func @bitwise_floats(%t: tensor<8xf32>, %m: memref<?xf32>, %i: index) {
  // expected-error @+1 {{expected elements of i32, i64 or index for reduce = "xor", got f32}}
  tile.atomic_reduce %t, %m[%i] {reduce = "xor"} : tensor<8xf32> -> memref<?xf32>
  return
}

// -----

func.func @read_of_a_load() {
  // expected-error @+1 {{expected 'read' only on a wait for tma_store}}
  tile.wait_group cp_async 0 read
  return
}
