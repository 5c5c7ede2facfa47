// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected '}}
#layout = #tile.blocked<[1]>

// -----

// expected-error @below {{unknown field 'size'; expected one of sizePerThread, threadsPerWarp, warpsPerCTA, order}}
#layout = #tile.blocked<{size = [1]}>

// -----

// expected-error @below {{missing field 'threadsPerWarp'}}
#layout = #tile.blocked<{sizePerThread = [1]}>

// -----

// expected-error @below {{expected 'order' once, got it twice}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], order = [1, 0]}>

// -----

// expected-error @below {{expected an integer of at most 64 bits}}
#layout = #tile.blocked<{sizePerThread = [1, 99999999999999999999], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected integer value}}
#layout = #tile.blocked<{sizePerThread = [1, -x], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected only ones in CTAsPerCGA, got [2, 1]}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], CTAsPerCGA = [2, 1]}>

// -----

// expected-error @below {{expected a power of two up to 2^30 in sizePerThread, got 3; use 4}}
#layout = #tile.blocked<{sizePerThread = [1, 3], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{in warpsPerCTA, got 0; use 1}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [0, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected 2 entries in threadsPerWarp, got [32]}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [32], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected order to name each dimension once, got [1, 1]}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 1]}>

// -----

// expected-error @below {{expected 32 or 64 threads in a warp, got 16}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 4], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected at most 256 warps, got 512}}
#layout = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [512, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected at most 1048576 elements in a thread, got 4194304}}
#layout = #tile.blocked<{sizePerThread = [2048, 2048], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>

// -----

// expected-error @below {{expected versionMajor 2 or 3, got 1}}
#layout = #tile.nvidia_mma<{versionMajor = 1, warpsPerCTA = [4, 1], instrShape = [16, 8]}>

// -----

// expected-error @below {{expected instrShape = [16, 8] in version 2, got [16, 16]}}
#layout = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4, 1], instrShape = [16, 16]}>

// -----

// expected-error @below {{expected 2 entries in warpsPerCTA, or 3 with a batch, got [4]}}
#layout = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4], instrShape = [16, 8]}>

// -----

// expected-error @below {{expected instrShape = [16, N, K] in version 3, with N a multiple of 8 up to 256, got [16, 12, 16]}}
#layout = #tile.nvidia_mma<{versionMajor = 3, warpsPerCTA = [4, 1], instrShape = [16, 12, 16]}>

// -----

// expected-error @below {{expected 2 entries in warpsPerCTA in version 3, got [1, 4, 1]}}
#layout = #tile.nvidia_mma<{versionMajor = 3, warpsPerCTA = [1, 4, 1], instrShape = [16, 8, 16]}>

// -----

// expected-error @below {{expected opIdx 0 or 1, got 2}}
#layout = #tile.dot_op<{opIdx = 2, parent = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4, 1], instrShape = [16, 8]}>, kWidth = 2}>

// -----

// expected-error @below {{missing field 'kWidth'; add it as 32 divided by the element's bits}}
#layout = #tile.dot_op<{opIdx = 0, parent = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4, 1], instrShape = [16, 8]}>}>

// -----

// expected-error @below {{expected a power of two up to 64 in kWidth, got 0}}
#layout = #tile.dot_op<{opIdx = 0, parent = #tile.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4, 1], instrShape = [16, 8]}>, kWidth = 0}>

// -----

// expected-error @below {{expected no kWidth with a blocked parent, got 2}}
#layout = #tile.dot_op<{opIdx = 0, parent = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>, kWidth = 2}>

// -----

// expected-error @below {{expected a parent of rank 2 or more, got rank 1}}
#layout = #tile.dot_op<{opIdx = 0, parent = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>}>

// -----

// expected-error @below {{expected opIdx 0 with a version 3 parent, got 1}}
#layout = #tile.dot_op<{opIdx = 1, parent = #tile.nvidia_mma<{versionMajor = 3, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>, kWidth = 2}>

// -----

// expected-error @below {{expected an nvidia_mma or blocked parent, got swizzled_shared}}
#layout = #tile.dot_op<{opIdx = 0, parent = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, kWidth = 2}>

// -----

// expected-error @below {{expected a layout such as #tile.blocked}}
#layout = #tile.dot_op<{opIdx = 0, parent = 42, kWidth = 2}>

// -----

// expected-error @below {{undefined symbol alias id 'missing'}}
#layout = #tile.dot_op<{opIdx = 0, parent = #missing, kWidth = 2}>

// -----

// expected-error @below {{expected a dim below the parent's rank of 2, got 2}}
#layout = #tile.slice<{dim = 2, parent = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>}>

// -----

// expected-error @below {{expected a thread layout as the parent, got swizzled_shared}}
#layout = #tile.slice<{dim = 0, parent = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>}>

// -----

// expected-error @below {{expected layouts nested at most 10 deep}}
#layout = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.slice<{dim = 0, parent = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>}>}>}>}>}>}>}>}>}>}>}>

// -----

// expected-error @below {{expected the bases to reach every element of the 128 box that they span, but none reaches [32]}}
#layout = #tile.linear<{register = [[64]], lane = [[1], [2], [4], [8], [16]], warp = []}>

// -----

// expected-error @below {{expected 1 entries in each basis, got [1, 0]}}
#layout = #tile.linear<{register = [[32], [1, 0]], lane = [[1], [2], [4], [8], [16]], warp = []}>

// -----

// expected-error @below {{in each basis, got [-1]}}
#layout = #tile.linear<{register = [[-1]], lane = [[1], [2], [4], [8], [16]], warp = []}>

// -----

// expected-error @below {{expected block = [], got a layout over 2^1 blocks}}
#layout = #tile.linear<{register = [], lane = [[1], [2], [4], [8], [16]], warp = [], block = [[32]]}>

// -----

// expected-error @below {{in maxPhase, got 6; use 8}}
#layout = #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 6, order = [1, 0]}>

// -----

// expected-error @below {{expected swizzlingByteWidth 0, 32, 64 or 128, got 256}}
#layout = #tile.nvmma_shared<{swizzlingByteWidth = 256, elementBitWidth = 16}>

// -----

// expected-error @below {{expected elementBitWidth 2, 4, 8, 16, 32 or 64, got 12}}
#layout = #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 12}>

// -----

// expected-error @below {{expected a rank from 1 to 8, got 0}}
#layout = #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16, rank = 0}>

// -----

// expected-error @below {{expected true or false}}
#layout = #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16, transposed = 1}>

// -----

// expected-error @below {{expected fp4Padded = false, got true}}
#layout = #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16, fp4Padded = true}>

// -----

// expected-error @below {{expected 2 offset bases, so that each element has one place, got 3}}
#layout = #tile.shared_linear<{offset = [[1], [2], [3]]}>

// -----

// expected-error @below {{in alignment, got 24}}
#layout = #tile.shared_linear<{offset = [[1]]}, alignment = 24>

// -----

// expected-error @below {{expected at least one interval:+padding pair}}
#layout = #tile.padded_shared<[] {order = [0]}>

// -----

// expected-error @below {{in a padding interval, got 48}}
#layout = #tile.padded_shared<[48:+8] {order = [0]}>

// -----

// expected-error @below {{expected a padding of 1 to 65536 elements, got 0}}
#layout = #tile.padded_shared<[32:+0] {order = [0]}>

// -----

// expected-error @below {{expected each padding interval once, got 32 twice}}
#layout = #tile.padded_shared<[32:+1, 32:+2] {order = [0]}>

// -----

// expected-error @below {{expected a CuTe layout in double quotes}}
#layout = #tile.cute<8>

// -----

// expected-error @below {{in the CuTe layout:}}
#layout = #tile.cute<"(8,64):(64)">

// -----

// expected-error @below {{expected a layout of rank 1 for the shape [64], got a blocked layout of rank 2}}
func.func private @f(tensor<64xf32, #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>>)

// -----

// expected-error @below {{expected a static extent of at least 1 in dimension 1}}
func.func private @f(tensor<64x?xf32, #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>>)

// -----

// expected-error @below {{expected at most 2^30 elements}}
func.func private @f(tensor<65536x65536xf32, #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>>)

// -----

// expected-error @below {{expected a thread layout, got the shared layout swizzled_shared}}
func.func private @f(tensor<64x64xf16, #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>>)

// -----

// expected-error @below {{expected a shared layout}}
func.func private @f(!tile.shared<64x64xf16, #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>>)

// -----

func.func @f() {
  // expected-error @below {{expected a layout of rank 4 for the shape [2, 2, 8, 64], got a swizzled_shared layout of rank 2}}
  %buffer = tile.alloc : !tile.shared<2x2x8x64xf16, #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected elementBitWidth = 32 as in the buffer's type, got 16}}
  %buffer = tile.alloc : !tile.shared<64x64xf32, #tile.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16}>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected offset bases within the 2 buffer, got bases that span 4}}
  %buffer = tile.alloc : !tile.shared<2xf32, #tile.shared_linear<{offset = [[1], [2]]}>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected shape = [64] as in the buffer's type, got [32]}}
  %buffer = tile.alloc : !tile.shared<64xf32, #tile.padded_shared<[32:+1] {order = [0], shape = [32]}>>
  return
}
