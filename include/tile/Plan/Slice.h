//===- Slice.h - Slices as a choice of registers ----------------*- C++ -*-===//
//
// A slice is *free* when each thread already holds its part of it, in the same
// registers as every other thread. That is so when the threads are spread only
// over coordinate bits that the slice carries over unchanged. For columns 32 to
// 63 of 128 those are the lowest five:
//
//   column bit             6     5     4     3 2 1 0
//   threadsPerWarp [8, 8]  lane  lane  lane  register    cuts across lanes
//   threadsPerWarp [32, 2] reg.  reg.  lane  register    free
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_SLICE_H
#define TILE_PLAN_SLICE_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// Element `i` of a slice is element `offsets + i * steps` of its source.
struct SliceWindow {
  TileShape shape;
  Dims offsets;
  /// All ones if empty.
  Dims steps;

  int64_t getStep(unsigned dim) const { return steps.empty() ? 1 : steps[dim]; }
};

/// If the slice is free between these two layouts: for each of
/// `slice.getLiveRegisters()`, the live register of `source` that holds it.
std::optional<SmallVector<Bits>> matchRegisters(const ThreadLayout &source,
                                                const ThreadLayout &slice,
                                                ArrayRef<int64_t> offsets,
                                                ArrayRef<int64_t> steps = {});

/// If joining `pieces` along `dim` is free: for each of
/// `result.getLiveRegisters()`, the piece and its live register that hold it.
std::optional<SmallVector<std::pair<unsigned, Bits>>>
matchConcat(ArrayRef<ThreadLayout> pieces, const ThreadLayout &result,
            unsigned dim);

/// The coordinate bits of `source` that threads may be spread over if `window`
/// is to be free.
Bits getCarriedBits(const TileShape &source, const SliceWindow &window);

/// The layout in which `window` of `source` is free, if there is one.
std::optional<ThreadLayout> getSliceLayout(const ThreadLayout &source,
                                           const SliceWindow &window);

/// The layout of a tile of `shape` whose `window` is free in the layout
/// `slice`, if there is one.
std::optional<ThreadLayout> getSourceLayout(const ThreadLayout &slice,
                                            const TileShape &shape,
                                            const SliceWindow &window);

/// What makes slices free, from the least change to the greatest.
enum class SliceRepair {
  /// They are free already.
  None,
  /// The lanes of a warp take other bits.
  ReshapeLanes,
  /// So do the warps.
  ReshapeWarps,
  /// Some threads hold the same elements as others.
  Replicate,
  /// Nothing does, and they go through shared memory.
  Impossible,
};

struct SlicePlan {
  SliceRepair repair = SliceRepair::None;
  /// The layout that the source must have.
  LayoutSpec source;
  /// The layout of each slice, unless the repair is impossible.
  SmallVector<LayoutSpec, 0> slices;

  /// Why the slices are not free as they are, and what the repair changes.
  std::string cause;
  std::string change;
  /// Why each lesser repair was refused.
  SmallVector<std::string, 0> refusals;
};

/// How much a repair may replicate.
struct ReplicationLimit {
  /// The most elements of the source that a thread may then hold.
  uint64_t elements = UINT64_MAX;
  /// The most times more than before.
  uint64_t factor = UINT64_MAX;

  /// Past this a trip through shared memory is cheaper than the registers.
  static ReplicationLimit get(unsigned elementBits) {
    return {128 * 32 / elementBits, 8};
  }
};

/// The least repair that makes all `windows` of a tile free at once. `layout`
/// must be a thread layout of `shape`, and the windows in bounds. A thread
/// keeps its adjacent elements, so accesses to memory keep their width.
SlicePlan planSlices(const LayoutSpec &layout, const TileShape &shape,
                     ArrayRef<SliceWindow> windows, ReplicationLimit limit);

/// The logarithm of the number of threads that hold each element.
unsigned countReplicaBits(const ThreadLayout &layout);

} // namespace tile

#endif // TILE_PLAN_SLICE_H
