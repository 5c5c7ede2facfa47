// RUN: tile-opt %s --tile-assign-layouts --split-input-file --verify-diagnostics

// expected-error @+1 {{expected warps of 32 lanes, got 64; run tile-retarget-warps first}}
func.func @wide_warps() attributes {tile.warp_size = 64} {
  %b = tile.alloc : !tile.shared<8xf32>
  return
}

// -----

#plain = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func.func @view_layout() {
  // expected-note @+1 {{the allocation is here}}
  %b = tile.alloc : !tile.shared<8x16xf32>
  // expected-error @+1 {{cannot take this view's layout; write the layout on the tile.alloc only}}
  %v = tile.transpose %b : !tile.shared<8x16xf32> -> !tile.shared<16x8xf32, #plain>
  return
}

// -----

func.func @not_decomposed() {
  %t = tile.iota along 0 : tensor<8xi32>
  // expected-error @+1 {{expected no 'tile.expand_dims' here; run tile-decompose-ops first}}
  %e = tile.expand_dims %t along 1 : tensor<8xi32> -> tensor<8x1xi32>
  return
}
