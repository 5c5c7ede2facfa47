// RUN: tile-opt %s --tile-select-dots --tile-select-copies --tile-assign-layouts --tile-expand-conversions --verify-diagnostics

!pitch = memref<128x32xf32, strided<[1, 129]>>
!unknown = memref<?x?xf32, strided<[?, ?]>>
#padded = #tile.padded_shared<[64:+16] {order = [1, 0], shape = [8, 64]}>
#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>

module attributes {tile.target = "sm_90a"} {

func.func @arrays(%pitch: !pitch, %unknown: !unknown, %plain: memref<?xf32>, %aligned: memref<?xf32> {tile.align = 16},
                  %any: index, %even: index {tile.multiple_of = 4}) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  // expected-remark-re @+1 {{each access moves 4 bytes instead of 16, {{.*}} the stride of dimension 1 is 516 bytes, so pad it}}
  %0 = tile.load %pitch[%c0, %c0] : !pitch -> tensor<128x32xf32>
  // expected-remark @+1 {{the stride of dimension 1 is known only at run time}}
  %1 = tile.load %unknown[%c0, %c0] : !unknown -> tensor<32x32xf32>
  // expected-remark @+1 {{promise that with tile.align = 16}}
  %2 = tile.load %plain[%c0] : memref<?xf32> -> tensor<1024xf32>
  // expected-remark-re @+1 {{each access moves 8 bytes instead of 16, {{.*}} start the window at a multiple of 16 bytes}}
  %3 = tile.load %aligned[%c2] : memref<?xf32> -> tensor<1024xf32>
  // expected-remark @+1 {{the kernel tests that and falls back to single elements}}
  %4 = tile.load %aligned[%any] : memref<?xf32> -> tensor<1024xf32>
  %5 = tile.load %aligned[%even] : memref<?xf32> -> tensor<1024xf32>
  // One element a thread gains nothing from a promise.
  %6 = tile.load %plain[%c0] : memref<?xf32> -> tensor<128xf32>
  return
}

func.func @copies(%plain: memref<?xf16>, %aligned: memref<?xf16> {tile.align = 16}, %any: index) {
  %c0 = arith.constant 0 : index
  %b = tile.alloc : !tile.shared<1024xf16>
  // expected-remark @+2 {{this copy does not use TMA: the array's base is not known to be a multiple of 16 bytes}}
  // expected-remark-re @+1 {{this copy uses plain loads and stores {{.*}} tile.align = 16}}
  %0 = tile.async_copy %plain[%c0], %b : memref<?xf16> -> !tile.shared<1024xf16>
  // expected-remark @+1 {{falls back from TMA to plain accesses}}
  %1 = tile.async_copy %aligned[%any], %b {via = "tma"} : memref<?xf16> -> !tile.shared<1024xf16>
  %2 = tile.async_copy %aligned[%c0], %b : memref<?xf16> -> !tile.shared<1024xf16>
  return
}

func.func @tma_edges(%m: memref<8x466xi8, strided<[512, 1]>> {tile.align = 16}, %n: memref<?x?xi8> {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %before = arith.constant -4 : index
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %b = tile.alloc : !tile.shared<8x64xi8>
  %0 = tile.async_copy %n[%before, %c0], %b fill %zero {via = "tma"} : memref<?x?xi8> -> !tile.shared<8x64xi8>
  // expected-remark @+1 {{TMA fills only with zeros}}
  %1 = tile.async_copy %n[%c0, %c0], %b fill %one {via = "tma"} : memref<?x?xi8> -> !tile.shared<8x64xi8>
  %padded = tile.alloc : !tile.shared<8x64xi8, #padded>
  // expected-remark @+1 {{a window that crosses the array's edge may fall back}}
  %2 = tile.async_store %padded, %n[%c0, %c0] {via = "tma"} : !tile.shared<8x64xi8, #padded> -> memref<?x?xi8>
  // expected-remark @+1 {{the 466 elements along dimension 1 end inside one}}
  %3 = tile.async_store %b, %m[%c0, %c0] {via = "tma"} : !tile.shared<8x64xi8> -> memref<8x466xi8, strided<[512, 1]>>
  return
}

func.func @dots(%m: memref<?x?xi8> {tile.align = 16}) {
  %c0 = arith.constant 0 : index
  %t = tile.load %m[%c0, %c0] : memref<?x?xi8> -> tensor<64x64xi8>
  %turned = tile.transpose %t : tensor<64x64xi8> -> tensor<64x64xi8>
  %c = arith.constant dense<0> : tensor<64x64xi32>
  %r = arith.constant dense<0> : tensor<64x64xi32, #rows>
  %0 = tile.dot %t, %turned, %c : tensor<64x64xi8>, tensor<64x64xi8> -> tensor<64x64xi32>
  // expected-remark @+1 {{operand B takes a slower path, because it is not contiguous along K}}
  %1 = tile.dot %t, %t, %c : tensor<64x64xi8>, tensor<64x64xi8> -> tensor<64x64xi32>
  // expected-remark @+1 {{this dot uses plain multiplies and adds, because mma.sync needs}}
  %2 = tile.dot %t, %t, %r {tile.keep} : tensor<64x64xi8>, tensor<64x64xi8> -> tensor<64x64xi32, #rows>
  return
}

}
