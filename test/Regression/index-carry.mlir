// RUN: tile-run %s --device sim --check --arg random --arg zeros --arg zeros

gpu.module @kernels {
  gpu.func @carry(%in: memref<64xindex>, %sums: memref<64xindex>, %carries: memref<64xi1>) kernel {
    %c0 = arith.constant 0 : index
    %t = tile.load %in[%c0] : memref<64xindex> -> tensor<64xindex>
    %sum, %carry = arith.addui_extended %t, %t : tensor<64xindex>, tensor<64xi1>
    tile.store %sum, %sums[%c0] : tensor<64xindex> -> memref<64xindex>
    tile.store %carry, %carries[%c0] : tensor<64xi1> -> memref<64xi1>
    gpu.return
  }
}
