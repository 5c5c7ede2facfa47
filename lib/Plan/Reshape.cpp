//===- Reshape.cpp - Layouts through changes of shape ---------------------===//

#include "tile/Plan/Reshape.h"

using namespace tile;

ThreadLayout tile::projectLayout(const ThreadLayout &layout,
                                 const TileShape &shape,
                                 function_ref<Bits(Bits)> project) {
  return {shape, layout.registers.map(project).dropRedundantColumns(),
          layout.lanes.map(project), layout.warps.map(project)};
}

/// The extents after merging each power of two into the one before it, which
/// leaves every packed coordinate as it is.
static SmallVector<int64_t> mergeExtents(const TileShape &shape) {
  SmallVector<int64_t> merged;
  for (int64_t extent : shape.getExtents()) {
    if (!merged.empty() && llvm::isPowerOf2_64(extent))
      merged.back() *= extent;
    else if (extent > 1)
      merged.push_back(extent);
  }
  return merged;
}

std::optional<ThreadLayout> tile::getReshapedLayout(const ThreadLayout &layout,
                                                    const TileShape &shape) {
  if (mergeExtents(layout.shape) != mergeExtents(shape))
    return std::nullopt;
  return ThreadLayout{shape, layout.registers, layout.lanes, layout.warps};
}

int64_t tile::getReshapeScratchBytes(const TileShape &shape,
                                     unsigned elementBits) {
  return shape.getNumElements() * llvm::divideCeil(elementBits, 8);
}

Bits tile::getBroadcastCoordinate(const TileShape &result, Bits coordinate,
                                  const TileShape &source) {
  // An extent of 1 has no bits, so packing drops its index.
  return source.pack(result.unpack(coordinate));
}

ThreadLayout tile::getBroadcastSource(const ThreadLayout &result,
                                      const TileShape &source) {
  return projectLayout(result, source, [&](Bits coordinate) {
    return getBroadcastCoordinate(result.shape, coordinate, source);
  });
}

ThreadLayout tile::getRowsLayout(const ThreadLayout &layout) {
  return projectLayout(
      layout, TileShape(layout.shape[0]),
      [&](Bits coordinate) { return layout.shape.unpack(coordinate, 0); });
}
