// RUN: tile-opt %s --tile-decompose-ops --tile-simplify-kernels --verify-roundtrip \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SM80
// RUN: tile-opt %s --tile-set-target=target=sm_89 --tile-decompose-ops --tile-simplify-kernels \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SM89

// CHECK-LABEL: @groups
// CHECK-DAG: %[[Q:.*]] = arith.uitofp %arg0 : tensor<8x64xi4> to tensor<8x64xf16>
// CHECK-DAG: %[[Z:.*]] = tile.broadcast %{{.*}} : tensor<8x1xf16> -> tensor<8x64xf16>
// CHECK: %[[D:.*]] = arith.subf %[[Q]], %[[Z]]
// CHECK: arith.truncf %arg1 : tensor<8x2xf32> to tensor<8x2xf16>
// CHECK: tile.broadcast %{{.*}} : tensor<8x2x1xf16> -> tensor<8x2x32xf16>
// CHECK: %[[S:.*]] = tile.reshape
// CHECK: arith.mulf %[[D]], %[[S]]
func.func @groups(%q: tensor<8x64xi4>, %s: tensor<8x2xf32>, %z: tensor<8x1xi4>) -> tensor<8x64xf16> {
  %r = tile.dequantize %q, %s, %z {is_unsigned}
      : tensor<8x64xi4>, tensor<8x2xf32>, tensor<8x1xi4> -> tensor<8x64xf16>
  return %r : tensor<8x64xf16>
}

// CHECK-LABEL: @chains
// CHECK: arith.sitofp %arg0 : tensor<8xi4> to tensor<8xbf16>
// CHECK-NEXT: %[[U:.*]] = arith.uitofp %arg0 : tensor<8xi4> to tensor<8xf16>
// CHECK-NEXT: arith.subf %[[U]]
// CHECK-NEXT: %[[WRAPS:.*]] = arith.extsi %arg0 : tensor<8xi4> to tensor<8xi16>
// CHECK-NEXT: arith.uitofp %[[WRAPS]]
// CHECK-NEXT: return
func.func @chains(%q: tensor<8xi4>) -> (tensor<8xbf16>, tensor<8xf16>, tensor<8xf16>)
    attributes {tile.num_warps = 1} {
  %signed = arith.extsi %q : tensor<8xi4> to tensor<8xi32>
  %wide = arith.sitofp %signed : tensor<8xi32> to tensor<8xf32>
  %a = arith.truncf %wide : tensor<8xf32> to tensor<8xbf16>
  %unsigned = arith.extui %q : tensor<8xi4> to tensor<8xi8>
  %eight = arith.constant dense<8> : tensor<8xi8>
  %centred = arith.subi %unsigned, %eight : tensor<8xi8>
  %b = arith.sitofp %centred : tensor<8xi8> to tensor<8xf16>
  %wraps = arith.extsi %q : tensor<8xi4> to tensor<8xi16>
  %c = arith.uitofp %wraps : tensor<8xi16> to tensor<8xf16>
  return %a, %b, %c : tensor<8xbf16>, tensor<8xf16>, tensor<8xf16>
}

// CHECK-LABEL: @arithmetic
// CHECK: %[[X:.*]] = arith.extf %arg0 : f8E5M2 to f32
// CHECK: %[[Y:.*]] = arith.mulf %[[X]], %[[X]] : f32
// CHECK: arith.truncf %[[Y]] : f32 to f8E5M2
func.func @arithmetic(%x: f8E5M2) -> f8E5M2 attributes {tile.num_warps = 1} {
  %y = arith.mulf %x, %x : f8E5M2
  return %y : f8E5M2
}

// CHECK-LABEL: @dots
// CHECK: %[[PACKED:.*]] = tile.local_load %arg0 : {{.*}} -> tensor<16x32xi4>
// CHECK: %[[A:.*]] = arith.uitofp %[[PACKED]]
// CHECK: tile.dot %[[A]], %arg1, %arg4 : tensor<16x32xbf16>, !tile.shared<32x8xbf16>
// SM80: tile.dot {{.*}} : tensor<16x32xf16>, tensor<32x8xf16>
// SM89: tile.dot {{.*}} : tensor<16x32xf8E4M3FN>, tensor<32x8xf8E5M2>
func.func @dots(%a: !tile.shared<16x32xi4>, %b: !tile.shared<32x8xbf16>, %x: tensor<16x32xf8E4M3FN>,
                %y: tensor<32x8xf8E5M2>, %c: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %d = tile.dot %a, %b, %c {unsigned_a} : !tile.shared<16x32xi4>, !tile.shared<32x8xbf16> -> tensor<16x8xf32>
  %e = tile.dot %x, %y, %d : tensor<16x32xf8E4M3FN>, tensor<32x8xf8E5M2> -> tensor<16x8xf32>
  return %e : tensor<16x8xf32>
}
