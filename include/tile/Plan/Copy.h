//===- Copy.h - Threads copying from global to shared memory ----*- C++ -*-===//

#ifndef TILE_PLAN_COPY_H
#define TILE_PLAN_COPY_H

#include "tile/Plan/GlobalAccess.h"
#include "tile/Plan/SharedView.h"

namespace tile {

struct CopyPlan {
  /// The vectors, which are contiguous on both sides.
  GlobalAccessPlan access;
  /// Whether they are cp.async's 4, 8 or 16 bytes. If not, each is a plain load
  /// and a plain store.
  bool isAsync = false;
  /// Whether cp.async is `.cg` rather than `.ca`.
  bool bypassesL1 = false;

  /// For one warp and all its instructions.
  int64_t wavefronts = 0;
  int64_t idealWavefronts = 0;

  /// Why the copy is not cp.async, if it is not.
  std::string refusal;

  Cost getCost() const;
};

/// The coalesced layout of a copy. In a small one, threads idle before
/// vectors narrow, because a copy's threads need not hold what they move.
ThreadLayout getCopyLayout(const GlobalView &source, unsigned numWarps,
                           unsigned warpSize = 32);

/// The dimension along which `threads` hold whole bytes of a view of sub-byte
/// elements, if there is one. A plain copy then stores those bytes.
std::optional<unsigned> findByteDim(const ThreadLayout &threads,
                                    const SharedView &view);

/// How `threads` copy `source` to `destination`. A copy of 16 bytes bypasses L1
/// unless `keepsInL1`.
CopyPlan planCopy(const ThreadLayout &threads, const GlobalView &source,
                  const SharedView &destination, bool keepsInL1 = false);

} // namespace tile

#endif // TILE_PLAN_COPY_H
