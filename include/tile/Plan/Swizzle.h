//===- Swizzle.h - A buffer layout that suits all its users -----*- C++ -*-===//

#ifndef TILE_PLAN_SWIZZLE_H
#define TILE_PLAN_SWIZZLE_H

#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"
#include "tile/Plan/SharedView.h"

namespace tile {

/// One way in which threads read or write a window of a buffer.
struct BufferUse {
  ThreadLayout threads;
  Window window;
  Direction direction = Direction::Load;
  /// For cp.async, the dimension of the window that its vectors must run along.
  std::optional<unsigned> copyDim;
  /// How often it runs, beside the other uses.
  int64_t weight = 1;
};

/// The layout of an allocation of `shape` that gives `uses` the widest accesses
/// and the fewest bank conflicts.
SharedLayout synthesizeSwizzle(const TileShape &shape, unsigned elementBits,
                               ArrayRef<BufferUse> uses, const Target &target);

} // namespace tile

#endif // TILE_PLAN_SWIZZLE_H
