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
  /// "blocks", "threads", "shared memory" or "registers".
  StringRef limit;
};

/// Without `registers`, the count of a thread, the result is an upper bound.
Occupancy getOccupancy(const Target &target, unsigned numThreads,
                       unsigned sharedBytes, std::optional<unsigned> registers);

} // namespace tile

#endif // TILE_HARDWARE_OCCUPANCY_H
