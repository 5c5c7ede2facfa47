//===- TensorMaps.h - The tensor maps of a kernel's copies ------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H
#define TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H

#include "Patterns.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// The dimensions of the memref of `op` in the order of its tensor map.
SmallVector<unsigned> getTensorMapOrder(GlobalAccessOp op, const TmaPlan &plan);

/// Gives `function` a parameter for each distinct tensor map that it needs, and
/// records them in `manifest` and `kernel`.
mlir::LogicalResult addTensorMaps(mlir::FunctionOpInterface function,
                                  Manifest &manifest, KernelLowering &kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_TENSORMAPS_H
