gpu.module @kernels {
  gpu.func @k(%src: memref<?x?xf32, strided<[?, 1]>> {tile.align = 16}, %dst: memref<?xf32, strided<[1], offset: 2>>,
              %count: i32, %scale: f32, %bias: bf16) kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %tile = tile.load %src[%c0, %c0] : memref<?x?xf32, strided<[?, 1]>> -> tensor<64xf32>
    tile.store %tile, %dst[%c0] : tensor<64xf32> -> memref<?xf32, strided<[1], offset: 2>>
    gpu.return
  }
}
