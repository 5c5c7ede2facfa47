// Copies a matrix, one 32x128 tile a block. See docs/tutorial.md.

!array = memref<?x?xf16>

gpu.module @kernels {
  gpu.func @copy(%src: !array, %dst: !array) kernel {
    %c32 = arith.constant 32 : index
    %c128 = arith.constant 128 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %column = arith.muli %x, %c128 : index
    %row = arith.muli %y, %c32 : index
    %tile = tile.load %src[%row, %column] : !array -> tensor<32x128xf16>
    tile.store %tile, %dst[%row, %column] : tensor<32x128xf16> -> !array
    gpu.return
  }
}
