//===- Target.h - GPUs as data ----------------------------------*- C++ -*-===//

#ifndef TILE_HARDWARE_TARGET_H
#define TILE_HARDWARE_TARGET_H

#include "tile/Support/LLVM.h"
#include "tile/Support/Limits.h"

namespace tile {

/// What every supported GPU has in common.
constexpr unsigned kWarpSize = 32;
constexpr unsigned kLaneBits = 5;
constexpr unsigned kWarpsPerWarpgroup = 4;
constexpr unsigned kMaxRegistersPerThread = 255;
constexpr unsigned kRegistersPerBlock = 65536;
constexpr unsigned kMaxVectorBits = 128;
/// The least that cp.async moves, and a row of ldmatrix.
constexpr unsigned kMinAsyncBits = 32;
constexpr unsigned kMatrixRowBits = 128;
constexpr unsigned kNumBanks = 32;
constexpr unsigned kBankBytes = 4;
constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineBytes = 128;

/// One GPU architecture.
struct Target {
  /// The name that ptxas knows it by, such as "sm_90a".
  StringRef name;
  /// Ten times the major version plus the minor one.
  unsigned computeCapability;
  unsigned sharedBytesPerBlock;
  unsigned sharedBytesPerMultiprocessor;
  unsigned threadsPerMultiprocessor;
  unsigned blocksPerMultiprocessor;

  bool hasFp8Mma() const { return computeCapability >= 89; }
  bool hasStmatrix() const { return computeCapability >= 90; }
  bool hasTma() const { return computeCapability >= 90; }
  bool hasWgmma() const { return computeCapability == 90; }

  /// The target called `name`, or an error that lists the known ones.
  static Expected<Target> get(StringRef name);

  /// Every target, the oldest first. That one is the default.
  static ArrayRef<Target> getAll();
};

} // namespace tile

#endif // TILE_HARDWARE_TARGET_H
