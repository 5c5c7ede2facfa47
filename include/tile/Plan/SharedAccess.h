//===- SharedAccess.h - Between registers and a buffer ----------*- C++ -*-===//

#ifndef TILE_PLAN_SHAREDACCESS_H
#define TILE_PLAN_SHAREDACCESS_H

#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"
#include "tile/Plan/SharedView.h"

namespace tile {

enum class SharedAccessKind {
  /// ld.shared or st.shared.
  Plain,
  /// ldmatrix or stmatrix.
  Matrix,
  MatrixTransposed,
};

/// For each `first` in `firsts`, one instruction moves the registers
/// `first ^ vector(0), first ^ vector(1), ...`, packed in that order, and
/// thread `t` gives it the address of the element `first ^ addresses(t)`.
struct SharedAccessPlan {
  SharedAccessKind kind = SharedAccessKind::Plain;
  BitMatrix vector;
  SmallVector<Bits> firsts;
  BitMatrix addresses;
  /// In a store, threads with one of these index bits set hold replicas and
  /// stay out.
  Bits idleThreadBits = 0;

  /// What one instruction moves for one lane.
  unsigned bitsPerLane = 0;
  /// Whether the store is of part of a byte, and so is a pair of atomics.
  bool usesAtomics = false;
  /// For one warp and all its instructions.
  int64_t wavefronts = 0;
  int64_t idealWavefronts = 0;
  /// Why each better instruction or width was refused.
  SmallVector<std::string, 0> refusals;

  Cost getCost() const {
    return wavefronts + firsts.size() * (usesAtomics ? kPartialStoreCost : 1);
  }

  /// The instruction as PTX spells it, such as "ldmatrix.x4.trans".
  std::string getName(Direction direction) const;
};

/// The cheapest way to move a tile of 32-lane `threads` to or from `view`,
/// which has its shape.
SharedAccessPlan planSharedAccess(const ThreadLayout &threads,
                                  const SharedView &view, Direction direction,
                                  const Target &target);

/// The plan that uses ld.shared or st.shared of at most `maxBits`.
SharedAccessPlan planPlainSharedAccess(const ThreadLayout &threads,
                                       const SharedView &view,
                                       Direction direction,
                                       unsigned maxBits = kMaxVectorBits);

} // namespace tile

#endif // TILE_PLAN_SHAREDACCESS_H
