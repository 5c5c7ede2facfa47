// Cuts a 256x128 tile into four 256x32 slices, and stores them in reverse order.
//
// One pass of the 64-lane warps covers 64x128, so a slice cuts across lanes. The
// compiler reshapes threadsPerWarp to [32, 2] and loads the tile in that layout.
// See docs/slicing.md.
//
//   tile-opt slice_registers.mlir --tile-legalize-slices --tile-remove-conversions
//   tile-run slice_registers.mlir --grid 2 --arg random:500x128 --arg zeros:500x128 --check

#wide = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8], warpsPerCTA = [8, 1], order = [1, 0]}>

gpu.module @kernels {
  gpu.func @reverse_quarters(%src: memref<?x?xi8> {tile.align = 16}, %dst: memref<?x?xi8> {tile.align = 16})
      kernel attributes {tile.num_warps = 8, tile.warp_size = 64} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c96 = arith.constant 96 : index
    %c256 = arith.constant 256 : index
    %block = gpu.block_id x
    %row = arith.muli %block, %c256 : index

    %whole = tile.load %src[%row, %c0] : memref<?x?xi8> -> tensor<256x128xi8, #wide>
    %q0 = tile.extract_slice %whole[0, 0] : tensor<256x128xi8, #wide> -> tensor<256x32xi8, #wide>
    %q1 = tile.extract_slice %whole[0, 32] : tensor<256x128xi8, #wide> -> tensor<256x32xi8, #wide>
    %q2 = tile.extract_slice %whole[0, 64] : tensor<256x128xi8, #wide> -> tensor<256x32xi8, #wide>
    %q3 = tile.extract_slice %whole[0, 96] : tensor<256x128xi8, #wide> -> tensor<256x32xi8, #wide>
    tile.store %q3, %dst[%row, %c0] : tensor<256x32xi8, #wide> -> memref<?x?xi8>
    tile.store %q2, %dst[%row, %c32] : tensor<256x32xi8, #wide> -> memref<?x?xi8>
    tile.store %q1, %dst[%row, %c64] : tensor<256x32xi8, #wide> -> memref<?x?xi8>
    tile.store %q0, %dst[%row, %c96] : tensor<256x32xi8, #wide> -> memref<?x?xi8>
    gpu.return
  }
}
