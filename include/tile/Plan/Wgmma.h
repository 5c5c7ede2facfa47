//===- Wgmma.h - Matrix products on warpgroups ------------------*- C++ -*-===//
//
// One wgmma adds 32 bytes of K to 64 rows and up to 256 columns of the
// accumulator, which four neighbouring warps hold. It reads B, and perhaps A,
// from shared memory through a *descriptor*: an address, a swizzle and two
// strides.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_WGMMA_H
#define TILE_PLAN_WGMMA_H

#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"
#include "tile/Plan/SharedView.h"

namespace tile {

constexpr int64_t kWgmmaRows = 64;
constexpr int64_t kMaxWgmmaColumns = 256;
constexpr int64_t kWgmmaTermBits = 256;

/// All of a descriptor but its address. A *line* is a row of A or a column of
/// B.
struct WgmmaDescriptor {
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
  /// Whether neighbouring lines are adjacent in memory, instead of terms.
  bool isTransposed = false;
  int64_t leadingBytes = 0;
  int64_t strideBytes = 0;
  /// The most lines that one instruction can take, a power of two.
  int64_t maxLines = kMaxWgmmaColumns;

  /// The alignment that the allocation needs, in bytes.
  unsigned getAlignment() const { return std::max(128u, 8 * swizzleBytes); }

  /// The descriptor of address 0.
  uint64_t encode() const;
};

/// The descriptor of operand `index` (0 is A, 1 is B), or why there is none.
Expected<WgmmaDescriptor> describeWgmmaOperand(const SharedView &view,
                                               unsigned index);

/// The layouts worth trying for a buffer that wgmma reads, the widest swizzle
/// first. TMA can serve them too.
SmallVector<SharedLayout, 0> getWgmmaLayouts(const TileShape &shape,
                                             unsigned elementBits,
                                             unsigned innerDim);

struct WgmmaPlan {
  /// The part of the accumulator that one instruction adds to.
  struct Patch {
    /// Its first element in the first warpgroup.
    Bits corner;
    int64_t numColumns;

    bool operator==(const Patch &other) const = default;
  };

  SmallVector<Patch> patches;
  /// What the bits of the warpgroup's index add to a corner.
  BitMatrix warpgroups;
  /// The terms of each instruction, and the instructions of each patch.
  int64_t termsPerStep = 0;
  int64_t numSteps = 0;
  /// The layout that A must have in registers.
  ThreadLayout a;

  Cost getCost() const;
};

/// Checks what the extents and the warps decide, whatever the layouts.
Error checkWgmmaShape(const TileShape &accumulator, int64_t k,
                      unsigned elementBits, unsigned numWarps);

/// The most columns of an instruction, a power of two. ptxas cannot spill its
/// accumulator, which must fit the registers that a thread has at the launch,
/// when `numWarps` share a multiprocessor.
int64_t getMaxWgmmaColumns(int64_t numWarps,
                           int64_t maxRegisters = kMaxRegistersPerThread);

/// Plans a dot with `k` terms of `elementBits` for each element of
/// `accumulator`, or says why wgmma cannot serve.
Expected<WgmmaPlan> planWgmma(const ThreadLayout &accumulator, int64_t k,
                              unsigned elementBits,
                              int64_t maxColumns = kMaxWgmmaColumns);

/// The ways to split the warpgroups over an accumulator that are worth trying.
/// The shape must pass `checkWgmmaShape`.
SmallVector<ThreadLayout, 3> getWgmmaAccumulators(const TileShape &shape,
                                                  unsigned numWarps);

} // namespace tile

#endif // TILE_PLAN_WGMMA_H
