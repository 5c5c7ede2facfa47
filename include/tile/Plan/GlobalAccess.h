//===- GlobalAccess.h - Between registers and global memory -----*- C++ -*-===//

#ifndef TILE_PLAN_GLOBALACCESS_H
#define TILE_PLAN_GLOBALACCESS_H

#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"
#include "llvm/Support/KnownBits.h"

namespace tile {

/// What is known of a tile-shaped window of a strided array.
struct GlobalView {
  TileShape shape;
  unsigned elementBits = 0;
  /// The dimension of the tile whose stride is 1 before the launch, if any.
  std::optional<unsigned> contiguousDim;
  /// The stride of each dimension of the tile in elements, as 64 bits.
  SmallVector<llvm::KnownBits, 4> strides;
  /// A power of two. The array's base and its strides, apart from the
  /// contiguous one, are known to be multiples of this many bits.
  unsigned alignmentBits = 0;
  /// The window's distance from such a multiple in elements, as 64 bits.
  llvm::KnownBits start{64};
  /// The most elements that the op can treat alike, for its mask or its
  /// atomics.
  unsigned maxVectorSize = 128;

  /// The distance of an element from the array's base in bytes, supposing that
  /// unknown strides are long and unknown bits of the start are zero.
  uint64_t getTypicalAddress(Bits coordinate) const;
};

/// For each `first` in `firsts`, one instruction moves `vectorSize` neighbours
/// along the contiguous dimension, from the register `first` on.
struct GlobalAccessPlan {
  unsigned vectorSize = 1;
  SmallVector<Bits> firsts;
  /// Whether the window's start is not known to suit the vector. The kernel
  /// then tests it, and falls back to single elements.
  bool testsAlignment = false;
  /// In a store, threads with one of these index bits set stay out.
  Bits idleThreadBits = 0;
  /// Whether the store is of part of a byte, and so is a pair of atomics.
  bool usesAtomics = false;

  /// The 32-byte sectors that one warp's instructions touch, and the fewest
  /// that could hold their bytes.
  int64_t sectors = 0;
  int64_t idealSectors = 0;
  /// The 128-byte lines that they touch. Each is a request of its own.
  int64_t lines = 0;
  /// Why the vector is no wider, if it is under 16 bytes.
  std::string refusal;
  /// Whether the array is the cause of that, not the layout.
  bool isLimitedByArray = false;

  Cost getCost() const;
};

GlobalAccessPlan planGlobalAccess(const ThreadLayout &threads,
                                  const GlobalView &view, Direction direction,
                                  unsigned maxVectorSize = 128);

/// Whether each thread holds aligned groups of `size` neighbours along `dim`,
/// each of which is wholly elements or wholly excess.
bool holdsVectors(const ThreadLayout &threads, unsigned dim, unsigned size);

/// A width in words: "4 bits", "1 byte", "16 bytes".
std::string formatWidth(uint64_t bits);

/// The blocked layout with the widest vectors that `view` allows and that leave
/// no thread idle, and with neighbouring lanes on neighbouring vectors. Threads
/// may idle for vectors of `minVectorBits`, by default the least of cp.async.
ThreadLayout getCoalescedLayout(const GlobalView &view, unsigned numWarps,
                                unsigned warpSize = 32,
                                unsigned minVectorBits = 32);

/// The instruction that moves `bits` of a lane in `space`, "global" or
/// "shared".
std::string getAccessName(StringRef space, Direction direction, unsigned bits);

} // namespace tile

#endif // TILE_PLAN_GLOBALACCESS_H
