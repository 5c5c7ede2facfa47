// A ring whose stages have an odd amount of padding is no larger than they are.
// RUN: tile-run %s --target sm_86 --device sim --check --arg random --arg zeros

!ring = !tile.shared<3x64x16xf16, #tile.padded_shared<[512:+1] {order = [1, 0]}>>
!stage = !tile.shared<64x16xf16>
gpu.module @kernels {
  gpu.func @last_stage(%in: memref<64x16xf16>, %out: memref<64x16xf16>) kernel {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %ring = tile.alloc : !ring
    %b = tile.stage %ring[%c2] : !ring -> !stage
    %k = tile.async_copy %in[%c0, %c0], %b : memref<64x16xf16> -> !stage
    tile.async_wait %k
    %l = tile.async_store %b, %out[%c0, %c0] : !stage -> memref<64x16xf16>
    gpu.return
  }
}
