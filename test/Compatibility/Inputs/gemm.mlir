module {
  gpu.module @kernels {
    gpu.func @gemm(%arg0: memref<?x?xbf16> {tile.align = 16 : i64}, %arg1: memref<?x?xbf16> {tile.align = 16 : i64}, %arg2: memref<?x?xbf16> {tile.align = 16 : i64}) kernel attributes {tile.num_warps = 4 : i64} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c64 = arith.constant 64 : index
      %c128 = arith.constant 128 : index
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %0 = arith.muli %block_id_x, %c128 : index
      %1 = arith.muli %block_id_y, %c128 : index
      %dim = memref.dim %arg0, %c1 : memref<?x?xbf16>
      %2 = tile.alloc : !tile.shared<3x128x64xbf16>
      %3 = tile.alloc : !tile.shared<3x128x64xbf16>
      %4 = tile.stage %2[%c0] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
      %5 = tile.stage %3[%c0] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
      %6 = tile.stage %2[%c1] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
      %7 = tile.stage %3[%c1] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
      %8 = tile.async_copy %arg0[%0, %c0], %4 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
      %9 = tile.async_copy %arg1[%1, %c0], %5 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
      %10 = tile.async_copy %arg0[%0, %c64], %6 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
      %11 = tile.async_copy %arg1[%1, %c64], %7 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
      %cst = arith.constant dense<0.000000e+00> : tensor<128x128xf32>
      %12:7 = scf.for %arg3 = %c0 to %dim step %c64 iter_args(%arg4 = %cst, %arg5 = %c0, %arg6 = %c2, %arg7 = %8, %arg8 = %9, %arg9 = %10, %arg10 = %11) -> (tensor<128x128xf32>, index, index, !tile.token, !tile.token, !tile.token, !tile.token) {
        tile.async_wait %arg7, %arg8
        %14 = arith.addi %arg3, %c128 : index
        %15 = arith.cmpi slt, %14, %dim : index
        %16 = tile.stage %2[%arg6] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
        %17 = tile.stage %3[%arg6] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
        %18 = tile.async_copy %arg0[%0, %14], %16 if %15 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
        %19 = tile.async_copy %arg1[%1, %14], %17 if %15 {via = "tma"} : memref<?x?xbf16> -> !tile.shared<128x64xbf16>
        %20 = tile.stage %2[%arg5] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
        %21 = tile.stage %3[%arg5] : !tile.shared<3x128x64xbf16> -> !tile.shared<128x64xbf16>
        %22 = tile.transpose %21 : !tile.shared<128x64xbf16> -> !tile.shared<64x128xbf16>
        %23 = tile.dot %20, %22, %arg4 {split = [1, 1, 4], via = "mma_sync"} : !tile.shared<128x64xbf16>, !tile.shared<64x128xbf16> -> tensor<128x128xf32>
        %24 = arith.cmpi eq, %arg5, %c2 : index
        %25 = arith.addi %arg5, %c1 : index
        %26 = arith.select %24, %c0, %25 : index
        scf.yield %23, %26, %arg5, %arg9, %arg10, %18, %19 : tensor<128x128xf32>, index, index, !tile.token, !tile.token, !tile.token, !tile.token
      }
      %13 = arith.truncf %12#0 : tensor<128x128xf32> to tensor<128x128xbf16>
      tile.store %13, %arg2[%0, %1] : tensor<128x128xbf16> -> memref<?x?xbf16>
      gpu.return
    }
  }
}

