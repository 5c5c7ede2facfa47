gpu.module @kernels {
  // dst = src + addend, in tiles of 4x16.
  gpu.func @add(%src: memref<?x?xi32, strided<[?, 1]>>, %dst: memref<?x?xi32, strided<[?, 1]>>, %addend: i32)
      kernel attributes {tile.num_warps = 1} {
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %row = arith.muli %x, %c4 : index
    %column = arith.muli %y, %c16 : index
    %tile = tile.load %src[%row, %column] : memref<?x?xi32, strided<[?, 1]>> -> tensor<4x16xi32>
    %addends = tensor.splat %addend : tensor<4x16xi32>
    %sum = arith.addi %tile, %addends : tensor<4x16xi32>
    tile.store %sum, %dst[%row, %column] : tensor<4x16xi32> -> memref<?x?xi32, strided<[?, 1]>>
    gpu.return
  }

  gpu.func @promised(%src: memref<?x?xf16, strided<[?, 1]>> {tile.align = 16}, %dst: memref<8x32xf16>,
                     %column: index {tile.multiple_of = 8})
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %src[%c0, %column] : memref<?x?xf16, strided<[?, 1]>> -> tensor<8x32xf16>
    tile.store %tile, %dst[%c0, %c0] : tensor<8x32xf16> -> memref<8x32xf16>
    gpu.return
  }

  gpu.func @to_rows(%src: memref<?x?xbf16, strided<[1, ?]>>, %dst: memref<?x?xbf16>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %src[%c0, %c0] : memref<?x?xbf16, strided<[1, ?]>> -> tensor<8x8xbf16>
    tile.store %tile, %dst[%c0, %c0] : tensor<8x8xbf16> -> memref<?x?xbf16>
    gpu.return
  }

  gpu.func @dot(%a: memref<16x32xf16>, %b: memref<32x8xf16>, %c: memref<16x8xf32>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %lhs = tile.load %a[%c0, %c0] : memref<16x32xf16> -> tensor<16x32xf16>
    %rhs = tile.load %b[%c0, %c0] : memref<32x8xf16> -> tensor<32x8xf16>
    %acc = tile.load %c[%c0, %c0] : memref<16x8xf32> -> tensor<16x8xf32>
    %sum = tile.dot %lhs, %rhs, %acc : tensor<16x32xf16>, tensor<32x8xf16> -> tensor<16x8xf32>
    tile.store %sum, %c[%c0, %c0] : tensor<16x8xf32> -> memref<16x8xf32>
    gpu.return
  }

  gpu.func @by_tma(%src: memref<8x32xi32>, %dst: memref<8x32xi32>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !tile.shared<8x32xi32>
    %copied = tile.async_copy %src[%c0, %c0], %buffer {via = "tma"} : memref<8x32xi32> -> !tile.shared<8x32xi32>
    tile.async_wait %copied
    %tile = tile.local_load %buffer : !tile.shared<8x32xi32> -> tensor<8x32xi32>
    tile.store %tile, %dst[%c0, %c0] : tensor<8x32xi32> -> memref<8x32xi32>
    gpu.return
  }
}
