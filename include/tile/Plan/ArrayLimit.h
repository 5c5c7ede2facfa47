//===- ArrayLimit.h - When an array rules out wider accesses ----*- C++ -*-===//

#ifndef TILE_PLAN_ARRAYLIMIT_H
#define TILE_PLAN_ARRAYLIMIT_H

#include "tile/Plan/GlobalAccess.h"

namespace tile {

struct ArrayLimit {
  /// The most elements that the array lets one access move.
  unsigned vectorSize;
  std::string cause;
};

/// What the array of `view` allows, if that is less than a thread could hold:
/// in `threads` or in a layout with wider vectors, and whatever the tile's
/// extent leaves over. A plan may name another cause, because a chosen layout
/// is only as wide as the array allows.
std::optional<ArrayLimit> findArrayLimit(const ThreadLayout &threads,
                                         const GlobalView &view);

} // namespace tile

#endif // TILE_PLAN_ARRAYLIMIT_H
