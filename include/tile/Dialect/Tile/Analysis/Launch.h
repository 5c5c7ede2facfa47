//===- Launch.h - The threads of a launch -----------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_LAUNCH_H
#define TILE_DIALECT_TILE_ANALYSIS_LAUNCH_H

#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Hardware/Target.h"

namespace tile {

/// The threads of a block with `numWarps` of its own and perhaps a `producer`.
inline unsigned countLaunchedThreads(unsigned numWarps,
                                     ProducerWarpOp producer) {
  if (producer)
    numWarps += producer.getRegisters() ? kWarpsPerWarpgroup : 1;
  return numWarps * kWarpSize;
}

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_LAUNCH_H
