//===- Conversion.h - From one thread layout to another ---------*- C++ -*-===//

#ifndef TILE_PLAN_CONVERSION_H
#define TILE_PLAN_CONVERSION_H

#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"

namespace tile {

enum class ConversionStrategy { None, Registers, Shuffle, Shared };

struct ConversionPlan {
  ConversionStrategy strategy = ConversionStrategy::None;
  /// The shared memory that it needs.
  unsigned scratchBytes = 0;
  Cost cost = 0;
};

/// The cheapest conversion that needs at most `maxScratchBytes`, or else the
/// one that needs the least. Given its own `scratchBytes` as the limit, it
/// finds the same plan again.
ConversionPlan planConversion(const ThreadLayout &source,
                              const ThreadLayout &destination,
                              unsigned elementBits, const Target &target,
                              unsigned maxScratchBytes = 32768);

} // namespace tile

#endif // TILE_PLAN_CONVERSION_H
