#blocked = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 2], warpsPerCTA = [8, 1], order = [1, 0]}>
#linear = #tile.linear<{register = [[32]], lane = [[1], [2], [4], [8], [17]], warp = [[0]], block = []}>
#mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#shared = #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#shared1 = #tile.shared_linear<{offset = [[0, 1], [1, 1]], order = [0, 1]}, alignment = 16>
#shared2 = #tile.padded_shared<[32:+8, 256:+16] {order = [0, 1], shape = [32, 16]}>
#shared3 = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#shared4 = #tile.cute<"Sw<3,3,3> o (8,64):(64,1)">
module {
  func.func private @any_extent(tensor<256x32xi8, #blocked>, tensor<3x96xi8, #blocked>, tensor<7xf32, #linear>)
  func.func private @parents(tensor<16xf16, #tile.slice<{dim = 0, parent = #tile.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>}>>, tensor<16x16xf32, #tile.dot_op<{opIdx = 0, parent = #blocked}>>)
  func.func private @buffers(!tile.shared<64x96xf16, #shared>, !tile.shared<6x10xi8, #shared1>, !tile.shared<32x16xf16, #shared2>)
  func.func private @rings(!tile.shared<3x64x64xf16, #shared3>, !tile.shared<3x64x64xf16, #shared4>)
}

