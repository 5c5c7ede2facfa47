// RUN: tile-opt %s --tile-decompose-ops --tile-split-dot 2>/dev/null | FileCheck %s

// Each piece is read, widened and scaled right before its dot.
// CHECK-LABEL: @scaled
// CHECK-NOT: tensor<16x128x
// CHECK: tile.subview %arg0[0, 0] : !tile.shared<16x64xi8> -> !tile.shared<16x16xi8>
// CHECK: tile.bitcast %{{.*}} : tensor<16x16xi8> -> tensor<16x32xf4E2M1FN>
// CHECK: arith.extf %{{.*}} : tensor<16x32xf4E2M1FN> to tensor<16x32xbf16>
// CHECK: tile.extract_slice %arg1[0, 0] : tensor<16x2xf8E8M0FNU> -> tensor<16x1xf8E8M0FNU>
// CHECK: tile.broadcast %{{.*}} : tensor<16x1x1xbf16> -> tensor<16x1x32xbf16>
// CHECK: tile.dot
// CHECK: tile.subview %arg0[0, 16]
// CHECK: tile.dot
// CHECK: tile.subview %arg0[0, 32]
// CHECK: tile.extract_slice %arg1[0, 1]
// CHECK-COUNT-2: tile.dot
// CHECK-NEXT: return
func.func @scaled(%a: !tile.shared<16x64xi8>, %s: tensor<16x2xf8E8M0FNU>, %b: !tile.shared<128x8xbf16>,
                  %c: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %bytes = tile.local_load %a : !tile.shared<16x64xi8> -> tensor<16x64xi8>
  %q = tile.bitcast %bytes : tensor<16x64xi8> -> tensor<16x128xf4E2M1FN>
  %w = tile.dequantize %q, %s : tensor<16x128xf4E2M1FN>, tensor<16x2xf8E8M0FNU> -> tensor<16x128xbf16>
  %d = tile.dot %w, %b, %c {split = [1, 1, 4]} : tensor<16x128xbf16>, !tile.shared<128x8xbf16> -> tensor<16x8xf32>
  return %d : tensor<16x8xf32>
}

// Bytes that the kernel unpacks itself.
// CHECK-LABEL: @joined
// CHECK-NOT: tile.extract_slice
// CHECK: tile.concat {{.*}} -> tensor<16x16x2xi8>
// CHECK: tile.dot
// CHECK: tile.subview %arg0[0, 16]
// CHECK-NOT: tile.extract_slice
// CHECK: tile.dot
func.func @joined(%a: !tile.shared<16x32xi8>, %b: !tile.shared<64x8xi8>, %c: tensor<16x8xi32>)
    -> tensor<16x8xi32> {
  %bytes = tile.local_load %a : !tile.shared<16x32xi8> -> tensor<16x32xi8>
  %mask = arith.constant dense<15> : tensor<16x32xi8>
  %four = arith.constant dense<4> : tensor<16x32xi8>
  %low = arith.andi %bytes, %mask : tensor<16x32xi8>
  %high = arith.shrui %bytes, %four : tensor<16x32xi8>
  %pairs = tile.join %low, %high : tensor<16x32xi8>, tensor<16x32xi8> -> tensor<16x32x2xi8>
  %q = tile.reshape %pairs : tensor<16x32x2xi8> -> tensor<16x64xi8>
  %d = tile.dot %q, %b, %c {split = [1, 1, 2]} : tensor<16x64xi8>, !tile.shared<64x8xi8> -> tensor<16x8xi32>
  return %d : tensor<16x8xi32>
}

// A piece that takes one group and a half is no window of the groups.
// CHECK-LABEL: @ragged
// CHECK: %[[S:.*]] = tile.reshape %{{.*}} : tensor<16x3x32xf16> -> tensor<16x96xf16>
// CHECK: tile.extract_slice %[[S]][0, 48]
func.func @ragged(%q: tensor<16x96xi4>, %s: tensor<16x3xf16>, %b: !tile.shared<96x8xf16>,
                  %c: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %w = tile.dequantize %q, %s : tensor<16x96xi4>, tensor<16x3xf16> -> tensor<16x96xf16>
  %d = tile.dot %w, %b, %c {split = [1, 1, 2]} : tensor<16x96xf16>, !tile.shared<96x8xf16> -> tensor<16x8xf32>
  return %d : tensor<16x8xf32>
}
