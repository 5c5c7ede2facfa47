// Copies a 128x64 tile of a 128x128 matrix of i4 to shared memory, and prints both.
//
// The 32 threads are laid out (16,2):(2,1) with 32 values each, which is one cp.async.cg of 16
// bytes. The buffer takes 4096 bytes, and the matrix's rows are 64 bytes apart.
// See docs/packed.md.
//
//   tile-compile packed_copy.mlir --report text
//   tile-run packed_copy.mlir --arg random --check

#threads = #tile.blocked<{sizePerThread = [1, 32], threadsPerWarp = [16, 2], warpsPerCTA = [1, 1], order = [1, 0]}>

gpu.module @kernels {
  gpu.func @packed_copy(%matrix: memref<128x128xi4> {tile.align = 16})
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %source = tile.load %matrix[%c0, %c64] : memref<128x128xi4> -> tensor<128x64xi4>
    tile.print "source" %source : tensor<128x64xi4>

    %buffer = tile.alloc : !tile.shared<128x64xi4>
    %copied = tile.async_copy %matrix[%c0, %c64], %buffer {via = "cp_async", cache = "cg", layout = #threads}
        : memref<128x128xi4> -> !tile.shared<128x64xi4>
    tile.async_wait %copied
    tile.print "buffer" %buffer : !tile.shared<128x64xi4>
    gpu.return
  }
}
