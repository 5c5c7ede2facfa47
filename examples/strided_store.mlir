// Stores a 4x4 result through a 2x4 buffer with TMA, for sm_90a. One warpgroup
// holds rows 0 and 1, the other rows 2 and 3. The first round stores rows 0 and
// 2, the second rows 1 and 3. docs/strided-stores.md explains it.

#rows = #tile.blocked<{sizePerThread = [2, 1], threadsPerWarp = [1, 32], warpsPerCTA = [2, 4], order = [1, 0]}>
!array = memref<4x4xf32>
!even_rows = memref<2x4xf32, strided<[8, 1]>>
!odd_rows = memref<2x4xf32, strided<[8, 1], offset: 4>>
!result = tensor<4x4xf32, #rows>
!half = tensor<2x4xf32>
!buffer = !tile.shared<2x4xf32>

gpu.module @kernels {
  gpu.func @strided_store(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %result = tile.load %src[%c0, %c0] : !array -> !result
    %buffer = tile.alloc : !buffer

    %even = tile.extract_slice %result[0, 0] step [2, 1] : !result -> !half
    %even_rows = memref.subview %dst[0, 0] [2, 4] [2, 1] : !array to !even_rows
    tile.local_store %even, %buffer : !half -> !buffer
    %first = tile.async_store %buffer, %even_rows[%c0, %c0] : !buffer -> !even_rows
    tile.async_wait %first

    %odd = tile.extract_slice %result[1, 0] step [2, 1] : !result -> !half
    %odd_rows = memref.subview %dst[1, 0] [2, 4] [2, 1] : !array to !odd_rows
    tile.local_store %odd, %buffer : !half -> !buffer
    %second = tile.async_store %buffer, %odd_rows[%c0, %c0] : !buffer -> !odd_rows
    tile.async_wait %second
    gpu.return
  }
}
