//===- CutCopies.h - Cuts the copies that feed a dot ------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_CUTCOPIES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_CUTCOPIES_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"
#include "tile/Layout/LayoutSpec.h"

namespace tile::detail {

/// A buffer that a dot reads in pieces of one shape.
struct BufferCut {
  mlir::Value buffer;
  Dims piece;
};

/// Cuts the copies into the allocations behind `cuts` into the same pieces,
/// where that does not slow them down. `analysis` is stale afterwards.
void cutCopies(mlir::Operation *kernel, ArrayRef<BufferCut> cuts,
               const KernelAnalysis &analysis, const Target &target);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_CUTCOPIES_H
