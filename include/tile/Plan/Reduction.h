//===- Reduction.h - Combining along a dimension ----------------*- C++ -*-===//
//
// Reductions and scans both double a block of elements once for each bit of the
// index: the totals of two neighbouring blocks are combined. Where that bit
// lies in the layout says whether they meet in registers, by a shuffle, or in
// shared memory. A scan takes the bits in order; a reduction takes the cheapest
// first.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_REDUCTION_H
#define TILE_PLAN_REDUCTION_H

#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"

namespace tile {

/// Whether each bit of the index along `dim` is one register, lane or warp bit,
/// which does nothing else. Every named kind of layout is.
bool isSeparable(const ThreadLayout &layout, unsigned dim);

/// A separable layout that is close to `layout`.
ThreadLayout getSeparableLayout(const ThreadLayout &layout, unsigned dim);

/// The separable `layout` with its warps along `dim` on the highest bits of the
/// index, so that a scan passes only their totals through shared memory.
ThreadLayout raiseWarps(const ThreadLayout &layout, unsigned dim);

/// The coordinate in a tile of `shape` without dimension `dim`.
Bits getReducedCoordinate(const TileShape &shape, Bits coordinate,
                          unsigned dim);

/// The layout of what a reduction leaves. It has no dimensions if `layout` has
/// only one.
ThreadLayout getReducedLayout(const ThreadLayout &layout, unsigned dim);

/// The matrix whose columns are the bits of `mask`, the lowest first.
BitMatrix getUnits(Bits mask);

struct CombineStep {
  enum class Kind { Registers, Shuffle, Shared };
  Kind kind = Kind::Registers;
  /// The coordinate bits that tell the blocks apart; only `Shared` has several.
  Bits blockBits = 0;
  /// The bits of the thread's index that those are.
  Bits threadBits = 0;
  /// The registers that hold totals before the step.
  SmallVector<Bits> totals;

  /// In scratch, from `scratchOffset` on, each word of the totals has a place
  /// for each value of these bits of the thread's index. The other bits make no
  /// difference to the totals.
  Bits distinctThreadBits = 0;
  unsigned scratchOffset = 0;
  /// How many blocks lie side by side there, so that one load takes them all.
  unsigned wordsPerLoad = 1;
};

struct CombinePlan {
  SmallVector<CombineStep, 0> steps;
  unsigned scratchBytes = 0;
  /// For one thread.
  int64_t numShuffles = 0;
  int64_t numSharedAccesses = 0;
  Cost cost = 0;
};

/// The layout must be separable. `elementBits` has an entry for each tile.
CombinePlan planReduce(const ThreadLayout &layout, unsigned dim,
                       ArrayRef<unsigned> elementBits);
CombinePlan planScan(const ThreadLayout &layout, unsigned dim,
                     ArrayRef<unsigned> elementBits);

} // namespace tile

#endif // TILE_PLAN_REDUCTION_H
