//===- Overwrites.h - Whether a buffer keeps its contents -------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_OVERWRITES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_OVERWRITES_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile::detail {

/// Whether the buffer of `load` is known to hold what was loaded whenever
/// `user` runs. That comes later in the load's block, perhaps within an op.
bool staysUnwritten(LocalLoadOp load, mlir::Operation *user,
                    const KernelAnalysis &analysis);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_OVERWRITES_H
