//===- ElementAccesses.h - Accesses that follow no plan ---------*- C++ -*-===//

#ifndef TILE_LIB_REPORT_ELEMENTACCESSES_H
#define TILE_LIB_REPORT_ELEMENTACCESSES_H

#include "tile/Hardware/Wavefronts.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"

namespace tile::detail {

struct ElementAccesses {
  int64_t count = 0;
  Wavefronts wavefronts;
};

/// The cost to the busiest warp of a load or store for each register. `locate`
/// gives the offset of an element, or nothing if it is left out. Replicas do
/// not store.
ElementAccesses
countElementAccesses(const ThreadLayout &threads, Direction direction,
                     unsigned elementBits,
                     function_ref<std::optional<int64_t>(Bits)> locate);

} // namespace tile::detail

#endif // TILE_LIB_REPORT_ELEMENTACCESSES_H
