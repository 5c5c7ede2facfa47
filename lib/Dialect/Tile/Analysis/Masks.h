//===- Masks.h - Where a mask is the same for neighbours --------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_ANALYSIS_MASKS_H
#define TILE_LIB_DIALECT_TILE_ANALYSIS_MASKS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile {

/// A power of two such that `tile` has one value in each aligned run of that
/// many elements along `dim`.
unsigned getRepeatLength(mlir::Value tile, unsigned dim,
                         const KernelAnalysis &analysis);

} // namespace tile

#endif // TILE_LIB_DIALECT_TILE_ANALYSIS_MASKS_H
