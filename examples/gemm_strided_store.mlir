// C = A * B^T in bf16 for sm_90a. Two warpgroups store each 128x128 tile of C
// through a buffer of half that size, in two rounds. docs/strided-stores.md
// explains it.
//
// A is MxK and B is NxK. C is MxN, passed as (M / 16)x2x8xN: a thread holds rows
// that lie 8 apart, so a round takes every second group of 8 rows.
// The grid is (ceil(M / 128), ceil(N / 128)).

!array = memref<?x?xbf16>
!grouped = memref<?x2x8x?xbf16>
!operand = tensor<128x64xbf16>
!operand_t = tensor<64x128xbf16>
!sum = tensor<128x128xf32>
!result = tensor<128x128xbf16>
!groups = tensor<8x2x8x128xbf16>
!half = tensor<8x1x8x128xbf16>
!buffer = !tile.shared<8x1x8x128xbf16>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: !grouped {tile.align = 16})
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %depth = memref.dim %a, %c1 : !array
    %x = gpu.block_id x
    %y = gpu.block_id y
    %m = arith.muli %x, %c128 : index
    %n = arith.muli %y, %c128 : index

    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sum {
      %left = tile.load %a[%m, %k] : !array -> !operand
      %right = tile.load %b[%n, %k] : !array -> !operand
      %right_t = tile.transpose %right : !operand -> !operand_t
      %more = tile.dot %left, %right_t, %sum : !operand, !operand_t -> !sum
      scf.yield %more : !sum
    }
    %result = arith.truncf %product : !sum to !result
    %groups = tile.reshape %result : !result -> !groups
    %group = arith.muli %x, %c8 : index
    %buffer = tile.alloc : !buffer

    %even = tile.extract_slice %groups[0, 0, 0, 0] : !groups -> !half
    tile.local_store %even, %buffer : !half -> !buffer
    %first = tile.async_store %buffer, %c[%group, %c0, %c0, %n] : !buffer -> !grouped
    tile.async_wait %first

    %odd = tile.extract_slice %groups[0, 1, 0, 0] : !groups -> !half
    tile.local_store %odd, %buffer : !half -> !buffer
    %second = tile.async_store %buffer, %c[%group, %c1, %c0, %n] : !buffer -> !grouped
    tile.async_wait %second
    gpu.return
  }
}
