// C = A * transpose(B) in i8, for K up to 128 and N up to 32, with the dot split in four along K.
//
// The cp.async copy of A is cut in four with it. In its 64-lane layout three quarters of the
// threads would have no part in a 256x32 piece, so the compiler reshapes threadsPerWarp to [32, 2].
// See docs/slicing.md.
//
//   tile-opt slice_copy.mlir --tile-split-dot --tile-legalize-slices --tile-remove-conversions
//   tile-run slice_copy.mlir --grid 2 --arg random:500x128 --arg random:32x128 --arg zeros:500x32 --check

#wide = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8], warpsPerCTA = [8, 1], order = [1, 0]}>

gpu.module @kernels {
  gpu.func @split_dot(%a: memref<?x?xi8> {tile.align = 16}, %b: memref<?x?xi8> {tile.align = 16},
                      %c: memref<?x?xi32>)
      kernel attributes {tile.num_warps = 8, tile.warp_size = 64} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %block = gpu.block_id x
    %row = arith.muli %block, %c256 : index

    %a_buffer = tile.alloc : !tile.shared<256x128xi8>
    %b_buffer = tile.alloc : !tile.shared<32x128xi8>
    %a_copied = tile.async_copy %a[%row, %c0], %a_buffer {via = "cp_async", layout = #wide}
        : memref<?x?xi8> -> !tile.shared<256x128xi8>
    %b_copied = tile.async_copy %b[%c0, %c0], %b_buffer {via = "cp_async"}
        : memref<?x?xi8> -> !tile.shared<32x128xi8>
    tile.async_wait %a_copied, %b_copied

    %a_tile = tile.local_load %a_buffer : !tile.shared<256x128xi8> -> tensor<256x128xi8>
    %b_view = tile.transpose %b_buffer : !tile.shared<32x128xi8> -> !tile.shared<128x32xi8>
    %zero = arith.constant dense<0> : tensor<256x32xi32>
    %sum = tile.dot %a_tile, %b_view, %zero {split = [1, 1, 4]}
        : tensor<256x128xi8>, !tile.shared<128x32xi8> -> tensor<256x32xi32>
    tile.store %sum, %c[%row, %c0] : tensor<256x32xi32> -> memref<?x?xi32>
    gpu.return
  }
}
