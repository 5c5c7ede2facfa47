//===- Occupancy.h - How many blocks run at once ----------------*- C++ -*-===//

#ifndef TILE_HARDWARE_OCCUPANCY_H
#define TILE_HARDWARE_OCCUPANCY_H

#include "tile/Hardware/Target.h"

#include <optional>

namespace tile {

/// What one multiprocessor holds of a kernel.
struct Occupancy {
  unsigned blocks = 0;
  unsigned warps = 0;
  /// "blocks", "threads", "shared memory", "registers" or "barriers".
  StringRef limit;
};

/// Without `registers`, the count of a thread, and the named barriers of a
/// block, the result is an upper bound.
Occupancy getOccupancy(const Target &target, unsigned numThreads,
                       unsigned sharedBytes, std::optional<unsigned> registers,
                       unsigned numBarriers = 0);

} // namespace tile

#endif // TILE_HARDWARE_OCCUPANCY_H
