// Transposes a matrix through a buffer whose layout is a poor one, one 64x64
// tile a block. See docs/tutorial.md.

#rows = #tile.cute<"(64,64):(64,1)">
!array = memref<?x?xf16>
!buffer = !tile.shared<64x64xf16, #rows>

gpu.module @kernels {
  gpu.func @transpose(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16}) kernel {
    %c64 = arith.constant 64 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %column = arith.muli %x, %c64 : index
    %row = arith.muli %y, %c64 : index
    %buffer = tile.alloc : !buffer
    %copied = tile.async_copy %src[%row, %column], %buffer : !array -> !buffer
    tile.async_wait %copied
    %tile = tile.local_load %buffer : !buffer -> tensor<64x64xf16>
    %turned = tile.transpose %tile : tensor<64x64xf16> -> tensor<64x64xf16>
    tile.store %turned, %dst[%column, %row] : tensor<64x64xf16> -> !array
    gpu.return
  }
}
