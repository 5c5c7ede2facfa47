//===- TmaGrid.h - The largest boxes that a layout allows -------*- C++ -*-===//
//
// TMA writes a box densely and then swizzles the addresses. Undoing the swizzle
// must therefore leave a layout in which each bit of an index adds a fixed
// distance. A box grows along a dimension for as long as those double.
//
// Distances count bits, so that packed elements need no case of their own.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_PLAN_TMAGRID_H
#define TILE_LIB_PLAN_TMAGRID_H

#include "tile/Plan/Tma.h"

namespace tile::tma {

/// Where the bit at `offset` of a dense box lies. This is its own inverse.
inline int64_t swizzle(int64_t offset, unsigned swizzleBytes) {
  int64_t mask = swizzleBytes ? 8 * (swizzleBytes - kTmaChunkBytes) : 0;
  return offset ^ ((offset >> 3) & mask);
}

/// A dimension of an allocation, and the `extent` indices along it that a copy
/// moves: `origin + i * step`.
struct Axis {
  /// What each bit of an index adds to the offset.
  SmallVector<int64_t, 8> distances;
  llvm::KnownBits origin;
  int64_t extent = 1;
  int64_t step = 1;

  /// The dimension of the tile, where along it the axis starts, and how many
  /// elements one index stands for.
  unsigned dim = 0;
  int64_t first = 0;
  int64_t unit = 1;

  int64_t maxBox = kMaxTmaBoxExtent;
  /// If not 0, a box's extent divides this.
  int64_t grain = 0;
};

/// A copy as one tensor map would see it.
struct Region {
  /// The tile's dimensions, with the contiguous one first.
  SmallVector<Axis, 4> axes;
  /// The dimensions of the allocation that the tile lacks.
  SmallVector<Axis, 1> fixed;
  unsigned rank = 0;
  unsigned elementBits = 0;
  unsigned swizzleBytes = 0;

  /// Nothing if the layout is not a sum of distances under this swizzle.
  static std::optional<Region>
  get(const SharedView &view, const TmaRequest &request, unsigned swizzleBytes);

  /// With the first axis cut into runs of `length`, if they are whole.
  std::optional<Region> fold(int64_t length) const;

  /// With only `extent` indices of one axis, from `first` on.
  Region slice(unsigned axis, int64_t first, int64_t extent) const;

  /// The grid of the largest boxes, or of the longest pieces of rows.
  Expected<TmaGrid> cutIntoBoxes() const;
  Expected<TmaGrid> cutIntoRows() const;
};

} // namespace tile::tma

#endif // TILE_LIB_PLAN_TMAGRID_H
