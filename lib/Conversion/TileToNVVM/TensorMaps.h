//===- TensorMaps.h - The tensor maps of a kernel's copies ------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H
#define TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H

#include "Patterns.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"

namespace tile {

/// The size of a tensor map as a parameter, and also its alignment.
constexpr unsigned kTensorMapBytes = 128;

/// A dimension of a tensor map.
struct MapDim {
  /// The dimension of the memref.
  unsigned dim = 0;
  /// How many of its elements one index stands for.
  int64_t unit = 1;
  int64_t box = 1;
  /// Whether it is the place within a run of a fold, which every box spans.
  bool isRun = false;
};

/// The dimensions of the map of `grid`, the innermost first.
SmallVector<MapDim> getMapDims(GlobalAccessOp op, const TmaPlan &plan,
                               const TmaGrid &grid);

/// Gives `function` a parameter, and `manifest` an entry, for each distinct map
/// that its copies need, and has the kernel prefetch them.
mlir::LogicalResult addTensorMaps(mlir::FunctionOpInterface function,
                                  Manifest &manifest, KernelLowering &kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H
