// RUN: tile-compile %s --target sm_80 --report text --no-remarks | FileCheck %s

#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [1, 2], order = [1, 0]}>
!array = memref<16x64xf32>
!tile = tensor<16x64xf32, #rows>

gpu.module @kernels {
  gpu.func @combine(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                    %c: memref<8x96xf32> {tile.align = 16})
      kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %a[%c0, %c0] {tile.keep} : !array -> !tile

    // Four rows a thread cross eight lanes and two warps.
    // CHECK:      [[@LINE+3]] tile.reduce shfl 12 4{{$}}
    // CHECK-NEXT: [[@LINE+2]] tile.reduce st.shared.b32 4 4 4/4{{$}}
    // CHECK-NEXT: [[@LINE+1]] tile.reduce ld.shared.b32 8 4 8/8{{$}}
    %sums = tile.reduce %tile along 1 : !tile -> tensor<16xf32> {
    ^bb0(%x: f32, %y: f32):
      %sum = arith.addf %x, %y : f32
      tile.yield %sum : f32
    }
    // CHECK-NEXT: [[@LINE+1]] tile.scan shfl
    %prefixes = tile.scan %tile along 0 : !tile -> !tile {
    ^bb0(%x: f32, %y: f32):
      %larger = arith.maximumf %x, %y : f32
      tile.yield %larger : f32
    }

    %zeros = arith.constant dense<0.0> : tensor<16xf32>
    %signs = arith.cmpf ogt, %sums, %zeros : tensor<16xf32>
    %column = tile.expand_dims %signs along 1 : tensor<16xi1> -> tensor<16x1xi1>
    %by_row = tile.broadcast %column : tensor<16x1xi1> -> tensor<16x64xi1, #rows>
    // CHECK-NEXT: [[@LINE+1]] tile.masked_store st.global.v4.b32 4 16
    tile.masked_store %prefixes, %a[%c0, %c0] mask(%by_row : tensor<16x64xi1, #rows>) : !tile -> !array
    %by_element = arith.cmpf ogt, %prefixes, %tile : !tile
    // CHECK-NEXT: [[@LINE+1]] tile.masked_store st.global.b32 16 4
    tile.masked_store %tile, %b[%c0, %c0] mask(%by_element : tensor<16x64xi1, #rows>) : !tile -> !array
    // CHECK-NEXT: [[@LINE+1]] tile.atomic_add atom.global.add 16 4
    tile.atomic_add %tile, %b[%c0, %c0] : !tile -> !array

    %indices = tile.iota along 0 : tensor<12xi32>
    // CHECK-NEXT: [[@LINE+1]] tile.gather ld.global.v4.b32
    %chosen = tile.gather %a[%c0, %c0] rows(%indices : tensor<12xi32>) : !array -> tensor<12x64xf32, #rows>
    // CHECK-NEXT: [[@LINE+2]] tile.reshape st.shared.b32 12 4 {{.*}} shared
    // CHECK-NEXT: [[@LINE+1]] tile.reshape ld.shared.b32 {{.*}} shared
    %reshaped = tile.reshape %chosen : tensor<12x64xf32, #rows> -> tensor<8x96xf32>
    tile.store %reshaped, %c[%c0, %c0] : tensor<8x96xf32> -> memref<8x96xf32>
    gpu.return
  }
}

// CHECK: Dimension 1 is spread over warps
// CHECK: No wider, because the op is atomic, or its mask may differ within a vector.
