// RUN: tile-opt %s --tile-retarget-warps --tile-retarget-warps --verify-diagnostics --split-input-file \
// RUN:   --mlir-print-local-scope | FileCheck %s

#rows = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 2], warpsPerCTA = [2, 1], order = [1, 0]}>
#row = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 64], warpsPerCTA = [2, 1], order = [1, 0]}>
#linear = #tile.linear<{register = [], lane = [[1], [2], [4], [8], [16], [64]], warp = [[32]], block = []}>

// CHECK-LABEL: func @every_place(
// CHECK-SAME: lane = {{\[}}[1], [2], [4], [8], [16]], warp = {{\[}}[64], [32]]
// CHECK-SAME: attributes {tile.num_warps = 4 : i64}
// expected-remark @below {{each warp of 64 lanes becomes two of 32: tile.num_warps 2 becomes 4}}
func.func @every_place(%t: tensor<128xf32, #linear>, %m: memref<?x?xi8>, %b: !tile.shared<64x32xi8>, %i: index)
    attributes {tile.num_warps = 2, tile.warp_size = 64} {
  // CHECK: arith.constant dense<0> : {{.*}} threadsPerWarp = [1, 32], warpsPerCTA = [2, 2]
  %zero = arith.constant dense<0> : tensor<2x64xi8, #row>
  // CHECK: scf.for {{.*}} threadsPerWarp = [1, 32], warpsPerCTA = [2, 2]
  %r = scf.for %j = %i to %i step %i iter_args(%x = %zero) -> tensor<2x64xi8, #row> {
    scf.yield %x : tensor<2x64xi8, #row>
  }
  // CHECK: tile.async_copy {{.*}} threadsPerWarp = [16, 2], warpsPerCTA = [4, 1]
  %k = tile.async_copy %m[%i, %i], %b {layout = #rows} : memref<?x?xi8> -> !tile.shared<64x32xi8>
  // CHECK: tile.load {{.*}} #tile.slice<{dim = 1, {{.*}} threadsPerWarp = [16, 2], warpsPerCTA = [4, 1]
  // expected-remark @below {{the layouts change in spite of tile.keep}}
  %u = tile.load %m[%i, %i] {tile.keep} : memref<?x?xi8> -> tensor<64xi8, #tile.slice<{dim = 1, parent = #rows}>>
  // CHECK: tile.iota along 1 : {{.*}} threadsPerWarp = [1, 32], warpsPerCTA = [2, 2]
  %columns = tile.iota along 1 : tensor<2x64xi8, #row>
  // CHECK: tile.scan {{.*}} threadsPerWarp = [1, 32], warpsPerCTA = [2, 2]
  %sums = tile.scan %columns along 1 : tensor<2x64xi8, #row> -> tensor<2x64xi8, #row> {
  ^bb0(%x: i8, %y: i8):
    %sum = arith.addi %x, %y : i8
    tile.yield %sum : i8
  }
  return
}

// CHECK-LABEL: func @has_32_lanes(
// CHECK-SAME: tile.num_warps = 2 : i64, tile.warp_size = 32
func.func @has_32_lanes() attributes {tile.num_warps = 2, tile.warp_size = 32} {
  return
}

// -----

#row = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
func.func private @callee(tensor<64xf32, #row>)
func.func @caller(%t: tensor<64xf32, #row>) attributes {tile.num_warps = 1, tile.warp_size = 64} {
  // expected-error @below {{cannot retarget a call that passes tiles with layouts; inline it}}
  call @callee(%t) : (tensor<64xf32, #row>) -> ()
  return
}
