//===- ThreadLayout.h - How a tile is spread over threads -------*- C++ -*-===//

#ifndef TILE_LAYOUT_THREADLAYOUT_H
#define TILE_LAYOUT_THREADLAYOUT_H

#include "tile/Layout/TileShape.h"

namespace tile {

/// Says which element each register of each thread holds:
///
///   coordinate = registers(r) ^ lanes(l) ^ warps(w)
///
/// in the packing of `shape`. The columns together span every coordinate.
///
/// Plans name a register by its *offset* `registers(r)` instead of by `r`. That
/// is the element that it holds in thread 0, and it is the same whichever way
/// the register bits are ordered or repeated.
struct ThreadLayout {
  TileShape shape;
  BitMatrix registers;
  BitMatrix lanes;
  BitMatrix warps;

  bool operator==(const ThreadLayout &other) const = default;

  unsigned getWarpSize() const { return 1u << lanes.size(); }
  unsigned getNumWarps() const { return 1u << warps.size(); }
  unsigned getNumThreads() const { return getWarpSize() * getNumWarps(); }

  /// The map from the thread index, `warp * getWarpSize() + lane`.
  BitMatrix getThreads() const { return lanes.concat(warps); }

  /// Whether every element is held by some thread.
  bool coversShape() const;

  /// The offsets of the registers that a thread needs, in register order: each
  /// once, and without those that hold excess in every thread.
  SmallVector<Bits> getLiveRegisters() const;

  /// The size of `getLiveRegisters()`, or above `limit` if that is.
  uint64_t countLiveRegisters(uint64_t limit = 1 << 20) const;

  /// A mask of thread index bits. The threads with none of them set hold every
  /// element exactly once among their live registers; the rest hold replicas.
  Bits getReplicaThreadBits() const;

  /// The layout of the transposed tile, whose dimension i is `order[i]` here.
  ThreadLayout permute(ArrayRef<int64_t> order) const;
};

} // namespace tile

#endif // TILE_LAYOUT_THREADLAYOUT_H
