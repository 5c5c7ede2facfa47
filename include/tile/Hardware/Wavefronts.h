//===- Wavefronts.h - What a warp's memory access costs ---------*- C++ -*-===//
//
// Shared memory serves a warp in *wavefronts*, one a cycle. The lanes are cut
// into *phases* of 128 bytes, and a phase takes one wavefront unless its lanes
// collide. The rules were fitted to an H100's counters; docs/wavefronts.md
// states them.
//
// Nothing here allocates: the simulator calls it for every executed access.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_HARDWARE_WAVEFRONTS_H
#define TILE_HARDWARE_WAVEFRONTS_H

#include "tile/Hardware/Target.h"

#include <array>

namespace tile {

/// The instructions that move a warp's data to or from shared memory.
enum class SharedInstruction : uint8_t {
  Load,
  Store,
  LoadMatrix,
  StoreMatrix,
  CpAsyncCa,
  CpAsyncCg,
};

/// The name in PTX, such as "ld.shared" or "cp.async.ca".
StringRef getMnemonic(SharedInstruction instruction);

/// Bit i says whether lane i takes part.
using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask(0);

/// The lanes whose addresses `ldmatrix` and `stmatrix` read with `.x1`, `.x2`
/// or `.x4`.
constexpr LaneMask getMatrixLanes(unsigned numMatrices) {
  return kAllLanes >> (kWarpSize - 8 * numMatrices);
}

/// A byte address for each lane.
using LaneAddresses = std::array<uint64_t, kWarpSize>;

/// One execution of one instruction by one warp.
struct WarpAccess {
  SharedInstruction instruction = SharedInstruction::Load;
  /// The bytes of a lane: 1, 2, 4, 8 or 16. A matrix row is 16. Addresses are
  /// multiples of it.
  unsigned bytes = 4;
  /// The addresses of other lanes are ignored.
  LaneMask activeLanes = kAllLanes;
  LaneAddresses shared = {};
  /// The source of a `cp.async`; ignored otherwise.
  LaneAddresses global = {};
};

struct Wavefronts {
  uint64_t actual = 0;
  /// What the same lanes would take if none collided. At most `actual`.
  uint64_t ideal = 0;

  uint64_t getExcess() const { return actual - ideal; }
  bool operator==(const Wavefronts &other) const = default;
  Wavefronts &operator+=(const Wavefronts &other) {
    actual += other.actual;
    ideal += other.ideal;
    return *this;
  }
};

/// The cost of `access` with a cold L1. For `cp.async.cg`, which the hardware
/// does not count, this is an estimate of the profiler's figure.
Wavefronts countWavefronts(const WarpAccess &access);

/// How many consecutive lanes of `access` form one phase.
unsigned getLanesPerPhase(const WarpAccess &access);

/// Which of L1's four tag banks looks up the line of a global address. A bank
/// serves one line at a time.
unsigned getTagBank(uint64_t globalAddress);

/// The number of 32-byte sectors that the active lanes touch. An aligned access
/// never crosses a sector, so its width does not matter.
unsigned countSectors(const LaneAddresses &addresses,
                      LaneMask activeLanes = kAllLanes);

} // namespace tile

#endif // TILE_HARDWARE_WAVEFRONTS_H
