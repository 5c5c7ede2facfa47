//===- SharedView.h - A window of a shared allocation -----------*- C++ -*-===//

#ifndef TILE_PLAN_SHAREDVIEW_H
#define TILE_PLAN_SHAREDVIEW_H

#include "tile/Layout/SharedLayout.h"
#include "llvm/Support/KnownBits.h"

namespace tile {

/// Where a view lies in its allocation, whatever the allocation's layout. Index
/// `i` along dimension `d` of the view is index
///
///   origin[dims[d]] + i * steps[d]
///
/// along dimension `dims[d]` of the allocation.
struct Window {
  TileShape shape;
  SmallVector<unsigned, 4> dims;
  SmallVector<int64_t, 4> steps;
  /// What is known, as 64 bits, of the first index along each dimension of the
  /// allocation. A stage of a ring has an origin where it has no dimension.
  SmallVector<llvm::KnownBits, 4> origin;

  static Window getWhole(const TileShape &shape);
  bool operator==(const Window &other) const = default;
};

/// All that decides the addresses of a view. The allocation starts at a
/// multiple of 128 bytes.
struct SharedView {
  SharedLayout layout;
  unsigned elementBits = 0;
  Window window;

  static SharedView getWhole(const SharedLayout &layout, unsigned elementBits) {
    return {layout, elementBits, Window::getWhole(layout.getShape())};
  }

  /// The bits of a view coordinate that reach the allocation's coordinate by
  /// XOR: those that neither a step nor a carry from the origin disturbs.
  Bits getLinearBits() const;

  /// The allocation coordinate that linear bits of the view stand for.
  Bits toAllocation(Bits linearCoordinate) const;

  /// The allocation bits that the origin or the other view bits may set.
  Bits getNonlinearSupport() const;

  /// What the linear bits of a view coordinate XOR into its offset.
  Bits getLinearOffset(Bits coordinate) const;

  /// The view coordinates of the offsets 1, 2, 4, ... as far as they form runs
  /// of at most `maxBits` that are aligned, and wholly in or out of the view.
  BitMatrix getRun(unsigned maxBits) const;

  /// The offset of an element of the view, with unknown origin bits as zero.
  int64_t getTypicalOffset(Bits coordinate) const;
};

} // namespace tile

#endif // TILE_PLAN_SHAREDVIEW_H
