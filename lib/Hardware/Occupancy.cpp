//===- Occupancy.cpp - How many blocks run at once ------------------------===//

#include "tile/Hardware/Occupancy.h"

#include "llvm/Support/MathExtras.h"

using namespace tile;

/// The register file is in four parts, and a warp lives in one of them.
constexpr unsigned kNumPartitions = 4;
constexpr unsigned kRegisterGranule = 256;
constexpr unsigned kSharedGranule = 128;

Occupancy tile::getOccupancy(const Target &target, unsigned numThreads,
                             unsigned sharedBytes,
                             std::optional<unsigned> registers,
                             unsigned numBarriers) {
  unsigned numWarps = llvm::divideCeil(numThreads, kWarpSize);
  Occupancy occupancy = {target.blocksPerMultiprocessor, 0, "blocks"};
  auto limit = [&](uint64_t blocks, StringRef name) {
    if (blocks < occupancy.blocks)
      occupancy = {unsigned(blocks), 0, name};
  };
  limit(target.threadsPerMultiprocessor / kWarpSize / numWarps, "threads");
  // What a block cannot have is what the driver reserves for each.
  unsigned reserved =
      target.sharedBytesPerMultiprocessor - target.sharedBytesPerBlock;
  limit(target.sharedBytesPerMultiprocessor /
            llvm::alignTo(sharedBytes + reserved, kSharedGranule),
        "shared memory");
  if (registers.value_or(0) != 0)
    limit(kRegistersPerBlock / kNumPartitions /
              llvm::alignTo(*registers * kWarpSize, kRegisterGranule) *
              kNumPartitions / numWarps,
          "registers");
  if (numBarriers != 0 && target.computeCapability >= 90)
    limit(2 * target.blocksPerMultiprocessor / numBarriers, "barriers");
  occupancy.warps = occupancy.blocks * numWarps;
  return occupancy;
}
