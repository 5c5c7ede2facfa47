// dst = transpose(src), for matrices of any size, with no layout written.
//
// Each block moves one 64x64 tile; the grid is (ceil(columns / 64),
// ceil(rows / 64)). Tiles that hang over an edge need no code of their own,
// because reads outside a memref give zero and writes there are dropped.
//
//   tile-opt examples/transpose.mlir --tile-assign-layouts

gpu.module @kernels {
  gpu.func @transpose(%src: memref<?x?xf32>, %dst: memref<?x?xf32>)
      kernel attributes {tile.num_warps = 4} {
    %size = arith.constant 64 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %column = arith.muli %x, %size : index
    %row = arith.muli %y, %size : index
    %tile = tile.load %src[%row, %column] : memref<?x?xf32> -> tensor<64x64xf32>
    %turned = tile.transpose %tile : tensor<64x64xf32> -> tensor<64x64xf32>
    tile.store %turned, %dst[%column, %row] : tensor<64x64xf32> -> memref<?x?xf32>
    gpu.return
  }
}
