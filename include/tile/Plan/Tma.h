//===- Tma.h - Cutting a copy into TMA boxes --------------------*- C++ -*-===//

#ifndef TILE_PLAN_TMA_H
#define TILE_PLAN_TMA_H

#include "tile/Plan/SharedView.h"

namespace tile {

constexpr unsigned kMaxTmaRank = 5;
constexpr int64_t kMaxTmaBoxExtent = 256;
/// Global addresses and strides are multiples of this, and swizzles permute it.
constexpr unsigned kTmaChunkBytes = 16;

/// The tile is a grid of equal boxes, each one instruction.
struct TmaPlan {
  /// The tile's dimensions in the order of the tensor map, the innermost first.
  SmallVector<unsigned, 4> order;
  /// The extent of a box along each dimension of the tile.
  SmallVector<int64_t, 4> box;
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
  int64_t numBoxes = 1;

  /// The alignment that the allocation needs, in bytes.
  unsigned getAlignment() const { return std::max(128u, 8 * swizzleBytes); }

  /// The address bits that the swizzle flips, where the line's index has them.
  unsigned getSwizzleMask() const {
    return swizzleBytes ? swizzleBytes - kTmaChunkBytes : 0;
  }

  /// Where the byte at `offset` of a dense box lies. This is its own inverse.
  int64_t swizzle(int64_t offset) const {
    return offset ^ ((offset >> 3) & getSwizzleMask());
  }
};

/// The fewest boxes that move `view` when `innerDim` of it is contiguous in
/// global memory, or the rule of TMA that its layout or window breaks.
Expected<TmaPlan> planTma(const SharedView &view, unsigned innerDim);

/// The layouts worth trying for a buffer that TMA serves, the widest swizzle
/// first.
SmallVector<SharedLayout, 0>
getTmaLayouts(const TileShape &shape, unsigned elementBits, unsigned innerDim);

} // namespace tile

#endif // TILE_PLAN_TMA_H
