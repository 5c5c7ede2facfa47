//===- Limits.h - The stated limits on input --------------------*- C++ -*-===//
//
// Each is well above real use, and input past one is refused before it costs
// time or memory. docs/limits.md states them, and test/Limits tries each from
// both sides.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_LIMITS_H
#define TILE_SUPPORT_LIMITS_H

#include <cstdint>

namespace tile {

// Files

/// The most bytes of a file that is parsed whole.
constexpr uint64_t kMaxFileBytes = uint64_t(64) << 20;

/// The most bytes from a pipe, which cannot be mapped as an array's file is.
constexpr uint64_t kMaxPipedBytes = uint64_t(256) << 20;

// IR

/// The deepest brackets, regions or attributes. Parsers and printers recurse,
/// and would overflow the stack long after this.
constexpr unsigned kMaxNesting = 256;

/// The most operators of an affine expression, whose tree is as deep.
constexpr unsigned kMaxAffineOperators = 1024;

/// The longest number or shape. MLIR parses both in quadratic time.
constexpr unsigned kMaxWordLength = 4096;

/// The widest integer type. Each constant of one takes its full width.
constexpr unsigned kMaxIntegerTypeBits = 1024;

/// The most text that all uses of aliases stand for. An alias that uses
/// another twice doubles it.
constexpr uint64_t kMaxAliasedBytes = uint64_t(256) << 20;

/// The most ops, and bytes other than spaces and comments, in all the kernels
/// of a text that are not yet lowered. That much is parsed in under 2 s.
constexpr uint64_t kMaxKernelOps = 100'000;
constexpr uint64_t kMaxKernelBytes = uint64_t(4) << 20;

// Kernels

/// The most dimensions of a memref, as of a NumPy array.
constexpr unsigned kMaxMemrefRank = 64;

/// The most bytes that an array spans. No device addresses more, and below it
/// offsets in bits fit 64 bits.
constexpr uint64_t kMaxReachBytes = uint64_t(1) << 56;

/// The deepest loops and branches. Placing barriers takes cubic time in it.
constexpr unsigned kMaxRegionDepth = 128;

/// The most 32-bit registers of a thread that one value may take, a tile being
/// spread evenly. That is four times what a GPU has.
constexpr uint64_t kMaxRegistersPerValue = 1024;

/// The most elements of a tile that a layout gives one thread. Code grows with
/// them, and long before this they no longer fit in registers.
constexpr uint64_t kMaxElementsPerThread = 4096;

/// The most instructions of a thread's code, by an estimate.
constexpr uint64_t kMaxInstructions = 1 << 20;

/// The most stages of a pipelined loop.
constexpr int64_t kMaxStages = 32;

/// The most pieces that a dot is split into, or that are concatenated.
constexpr int64_t kMaxPieces = 1024;

// Launches

constexpr unsigned kMaxThreadsPerBlock = 1024;

/// What `cuTensorMapEncodeTiled` takes.
constexpr unsigned kMaxTmaRank = 5;
constexpr int64_t kMaxTmaBoxExtent = 256;

/// TMA's global addresses, strides and rows are multiples of this, and swizzles
/// permute it.
constexpr unsigned kTmaChunkBytes = 16;

/// The most blocks of a cluster that every GPU with clusters can run.
constexpr unsigned kMaxBlocksPerCluster = 8;

/// The most blocks of a launch that runs on the CPU.
constexpr int64_t kMaxHostBlocks = 1 << 29;

} // namespace tile

#endif // TILE_SUPPORT_LIMITS_H
