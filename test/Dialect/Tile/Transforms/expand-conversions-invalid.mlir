// RUN: tile-opt %s --tile-expand-conversions --split-input-file --verify-diagnostics

func.func @no_layout(%m: memref<?xf32>, %i: index) {
  // expected-error @+1 {{expected a layout on 'tensor<8xf32>'; run tile-assign-layouts first}}
  %t = tile.load %m[%i] : memref<?xf32> -> tensor<8xf32>
  return
}

// -----

#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
func.func @shared_operand() {
  %b = tile.alloc : !tile.shared<8x8xf32>
  %c = arith.constant dense<0.0> : tensor<8x8xf32, #rows>
  // expected-error @+1 {{run tile-select-dots first}}
  %d = tile.dot %b, %b, %c : !tile.shared<8x8xf32>, !tile.shared<8x8xf32> -> tensor<8x8xf32, #rows>
  return
}

func.func @long_dot() {
  %a = arith.constant dense<0.0> : tensor<128x256xf32, #rows>
  %b = arith.constant dense<0.0> : tensor<256x32xf32, #rows>
  %c = arith.constant dense<0.0> : tensor<128x32xf32, #rows>
  // expected-error @+1 {{elements of a dot's operand in each thread, got 8192; loop over shorter pieces of K}}
  %d = tile.dot %a, %b, %c : tensor<128x256xf32, #rows>, tensor<256x32xf32, #rows> -> tensor<128x32xf32, #rows>
  return
}

// -----

!array = memref<?x?xf16>
#columns = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>

// expected-note @+1 {{the array is declared here}}
func.func @no_promise(%m: !array, %i: index) {
  %b = tile.alloc : !tile.shared<64x64xf16>
  // expected-error-re @+1 {{cannot copy with cp.async: {{.*}} multiples of 2 bytes; {{.*}} tile.align = 16, or leave via out}}
  %k = tile.async_copy %m[%i, %i], %b {via = "cp_async"} : !array -> !tile.shared<64x64xf16>
  return
}

// expected-note @+1 {{the array is declared here}}
func.func @narrow_cg(%m: !array {tile.align = 8}, %i: index) {
  %b = tile.alloc : !tile.shared<64x64xf16>
  // expected-error-re @+1 {{cannot copy with cp.async.cg: it moves 16 bytes at a time, but {{.*}} multiples of 8 bytes}}
  %k = tile.async_copy %m[%i, %i], %b {cache = "cg"} : !array -> !tile.shared<64x64xf16>
  return
}

// expected-note @+1 {{the array is declared here}}
func.func @crossed_buffer(%m: !array {tile.align = 16}, %i: index) {
  %b = tile.alloc : !tile.shared<64x64xf16, #columns>
  // expected-error @+1 {{the buffer keeps only 1 neighbouring element along dimension 1 side by side}}
  %k = tile.async_copy %m[%i, %i], %b {via = "cp_async"} : !array -> !tile.shared<64x64xf16, #columns>
  return
}

// expected-note @+1 {{the array is declared here}}
func.func @transposed_tma(%m: !array {tile.align = 16}, %i: index) {
  %b = tile.alloc : !tile.shared<64x64xf16, #columns>
  // expected-error @+1 {{cannot copy with TMA: the 64 elements along dimension 1 cannot be cut into rows that are contiguous in the buffer}}
  %k = tile.async_copy %m[%i, %i], %b {via = "tma"} : !array -> !tile.shared<64x64xf16, #columns>
  return
}
