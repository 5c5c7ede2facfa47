//===- Tma.h - Cutting a copy into TMA boxes --------------------*- C++ -*-===//

#ifndef TILE_PLAN_TMA_H
#define TILE_PLAN_TMA_H

#include "tile/Plan/Cost.h"
#include "tile/Plan/SharedView.h"
#include "tile/Support/Limits.h"

namespace tile {

/// A box starts at a multiple of this in shared memory.
constexpr unsigned kTmaBoxAlignment = 128;

/// What is known of the global side of a copy, and who issues it.
struct TmaRequest {
  /// The dimension of the tile that is contiguous in global memory.
  unsigned innerDim = 0;
  /// Powers of two. Along that dimension, the window's start and the array's
  /// size are known to be multiples of so many elements.
  int64_t startFactor = 1;
  int64_t sizeFactor = 1;
  /// Whether the tensor map has a dimension to spare.
  bool mayFold = false;
  bool mayBeBulk = false;
  /// The coordinate bit that each bit of an issuer's index selects. No box may
  /// span one of them.
  BitMatrix shares;
};

/// Equal boxes side by side, each one instruction. They share a tensor map.
struct TmaGrid {
  /// For each dimension of the tile: where the grid starts, the extent of a
  /// box, and the number of boxes.
  SmallVector<int64_t, 4> first, box, counts;
  /// The tile's dimensions in the order of the tensor map, the innermost first.
  /// A folded one comes again, for the index of its runs.
  SmallVector<unsigned, 5> order;

  int64_t getNumBoxes() const { return llvm::product_of(counts); }
};

struct TmaPlan {
  /// More than one where an extent above 256 leaves a remainder.
  SmallVector<TmaGrid, 1> grids;
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
  /// If not 0, the tensor maps see the contiguous dimension as runs of so many
  /// elements.
  int64_t fold = 0;
  /// Whether each box is a piece of a row that a bulk copy moves. There is then
  /// no tensor map.
  bool isBulk = false;
  /// Whether a load needs the fallback at some edges of the array.
  bool missesEdges = false;
  /// As requested. Each issuer has the same number of boxes.
  BitMatrix shares;
  Cost cost = 0;

  int64_t getNumBoxes() const;

  /// Whether a fold cuts up the lines of a row, which makes TMA slower than
  /// threads.
  bool cutsLines(unsigned elementBits) const;

  /// The alignment that the allocation needs, in bytes.
  unsigned getAlignment() const {
    return std::max(kTmaBoxAlignment, 8 * swizzleBytes);
  }

  /// The address bits that the swizzle flips, where the line's index has them.
  unsigned getSwizzleMask() const {
    return swizzleBytes ? swizzleBytes - kTmaChunkBytes : 0;
  }
};

/// The cheapest way to move `view`, or the rule of TMA that its layout or
/// window breaks.
Expected<TmaPlan> planTma(const SharedView &view, const TmaRequest &request);

/// The same with the boxes shared out among as many of `numIssuers` as can each
/// get no more boxes than one would have alone.
Expected<TmaPlan> planSharedOut(const SharedView &view, TmaRequest request,
                                unsigned numIssuers);

/// The layouts worth trying for a buffer that TMA serves: the swizzles from the
/// widest on, the dense one, and one whose rows each start a box.
SmallVector<SharedLayout, 0>
getTmaLayouts(const TileShape &shape, unsigned elementBits, unsigned innerDim);

} // namespace tile

#endif // TILE_PLAN_TMA_H
