//===- ArrayLimit.cpp - When an array rules out wider accesses ------------===//

#include "tile/Plan/ArrayLimit.h"

#include "tile/Hardware/Target.h"
#include "tile/Plan/Candidates.h"

using namespace tile;

std::optional<ArrayLimit> tile::findArrayLimit(const ThreadLayout &threads,
                                               const GlobalView &view) {
  unsigned dim = view.contiguousDim.value_or(view.shape.getRank() - 1);
  // Rounding an extent up keeps every packed coordinate.
  Dims extents(view.shape.getExtents());
  extents[dim] = bit(view.shape.getNumBits(dim));
  GlobalView rounded = view;
  ThreadLayout given = threads;
  given.shape = rounded.shape = TileShape(extents);
  ThreadLayout widest =
      getVectorLayout(rounded.shape, dim, kMaxVectorBits / view.elementBits,
                      threads.getNumWarps());
  for (const ThreadLayout *layout : {&given, &widest}) {
    GlobalAccessPlan plan = planGlobalAccess(*layout, rounded, Direction::Load);
    if (plan.isLimitedByArray)
      return ArrayLimit{plan.vectorSize, std::move(plan.refusal)};
  }
  return std::nullopt;
}
