// Which address does each lane give to ldmatrix?
//
// One warp reads a 16x16 f16 buffer as operand A of mma.m16n8k16. That is a
// single ldmatrix.x4, in which lane l points at row l % 16, column 8 * (l / 16):
//
//   tile-layout copy --atom ldmatrix.x4 --mma m16n8k16 --operand A \
//     --shared 'Sw<1,3,3> o (16,16):(16,1)'
//   tile-compile ldmatrix.mlir --report text
//   tile-run ldmatrix.mlir --check --arg random:16x16 --arg zeros:16x16

#mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, 8]}>
#operand = #tile.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>

!array = memref<16x16xf16>
!buffer = !tile.shared<16x16xf16, #tile.cute<"Sw<1,3,3> o (16,16):(16,1)">>

gpu.module @kernels {
  gpu.func @load_operand(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !buffer
    %copied = tile.async_copy %src[%c0, %c0], %buffer {via = "cp_async"} : !array -> !buffer
    tile.async_wait %copied
    %a = tile.local_load %buffer {tile.keep} : !buffer -> tensor<16x16xf16, #operand>
    tile.store %a, %dst[%c0, %c0] : tensor<16x16xf16, #operand> -> !array
    gpu.return
  }
}
