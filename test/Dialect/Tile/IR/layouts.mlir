// RUN: tile-opt %s --verify-roundtrip | FileCheck %s

// Fields come in any order, and those about clusters are accepted for one block.
// CHECK-DAG: #blocked = #tile.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 2], warpsPerCTA = [8, 1], order = [1, 0]}>
#rows = #tile.blocked<{order = [1, 0], warpsPerCTA = [8, 1], threadsPerWarp = [32, 2], sizePerThread = [1, 16],
                       CTAsPerCGA = [1, 1], CTASplitNum = [1, 1], CTAOrder = [1, 0]}>

// CHECK-DAG: #mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#accumulator = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#operand = #tile.dot_op<{kWidth = 2, parent = #accumulator, opIdx = 1}>

// CHECK-DAG: #linear = #tile.linear<{register = {{\[}}[32]], lane = {{\[}}[1], [2], [4], [8], [17]], warp = {{\[}}[0]], block = []}>
#matrix = #tile.linear<{register = [[32]], lane = [[1], [2], [4], [8], [17]], warp = [[0]]}>

// CHECK-DAG: #[[SWIZZLED:shared[0-9]*]] = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#swizzled = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>

// CHECK-DAG: #[[NVMMA:shared[0-9]*]] = #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#nvmma = #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16}>

// CHECK-DAG: #[[PIECES:shared[0-9]*]] = #tile.shared_linear<{offset = {{\[}}[0, 1], [1, 1]], order = [0, 1]}, alignment = 16>
#pieces = #tile.shared_linear<{offset = [[0, 1], [1, 1]], order = [0, 1], block = []}>

// CHECK-DAG: #[[PADDED:shared[0-9]*]] = #tile.padded_shared<[32:+8, 256:+16] {order = [0, 1], shape = [32, 16]}>
#padded = #tile.padded_shared<[32:+8, 256:+16] {order = [0, 1], shape = [32, 16]}>

// CHECK-DAG: #[[CUTE:shared[0-9]*]] = #tile.cute<"Sw<3,3,3> o (8,64):(64,1)">
#cute = #tile.cute<"Sw<3,3,3> o (8,64):(64,1)">

// CHECK: @any_extent(tensor<256x32xi8, #blocked>, tensor<3x96xi8, #blocked>, tensor<7xf32, #linear>)
func.func private @any_extent(tensor<256x32xi8, #rows>, tensor<3x96xi8, #rows>, tensor<7xf32, #matrix>)

// CHECK: @parents(
// CHECK-SAME: tensor<16xf16, #tile.slice<{dim = 0, parent = #tile.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>}>>
// CHECK-SAME: tensor<16x16xf32, #tile.dot_op<{opIdx = 0, parent = #blocked}>>
func.func private @parents(tensor<16xf16, #tile.slice<{dim = 0, parent = #operand}>>,
                           tensor<16x16xf32, #tile.dot_op<{opIdx = 0, parent = #rows}>>)

// CHECK: @buffers(!tile.shared<64x96xf16, #[[NVMMA]]>, !tile.shared<6x10xi8, #[[PIECES]]>, !tile.shared<32x16xf16, #[[PADDED]]>)
func.func private @buffers(!tile.shared<64x96xf16, #nvmma>, !tile.shared<6x10xi8, #pieces>,
                           !tile.shared<32x16xf16, #padded>)

// CHECK: @rings(!tile.shared<3x64x64xf16, #[[SWIZZLED]]>, !tile.shared<3x64x64xf16, #[[CUTE]]>)
func.func private @rings(!tile.shared<3x64x64xf16, #swizzled>, !tile.shared<3x64x64xf16, #cute>)
