// Copies a matrix through shared memory with TMA, one 64x128 tile a block. No
// thread touches an element. At the edges the load reads zeros and the store
// drops them.
//
// The grid is (ceil(rows / 64), ceil(columns / 128)). TMA needs sm_90a, and rows
// that start at multiples of 16 bytes.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!buffer = !tile.shared<64x128xf16>

gpu.module @kernels {
  gpu.func @tma_copy(%src: !matrix {tile.align = 16}, %dst: !matrix {tile.align = 16})
      kernel attributes {tile.num_warps = 1} {
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %row = arith.muli %x, %c64 : index
    %column = arith.muli %y, %c128 : index

    %buffer = tile.alloc : !buffer
    %loaded = tile.async_copy %src[%row, %column], %buffer {via = "tma"} : !matrix -> !buffer
    tile.async_wait %loaded
    %stored = tile.async_store %buffer, %dst[%row, %column] {via = "tma"} : !buffer -> !matrix
    tile.async_wait %stored
    gpu.return
  }
}
