//===- SmallFloatOps.h - Ops that upstream cannot lower ---------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATOPS_H
#define TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATOPS_H

#include "mlir/IR/Operation.h"
#include "tile/Hardware/Target.h"

namespace tile {

/// Makes two of each cast from integers to small floats, as
/// `tile-decompose-ops` did before upstream's canonicalization joined them
/// again.
void splitCastsToSmallFloats(mlir::Operation *kernel);

/// Expands the casts of scalars from and to small floats. Reports any other
/// arithmetic on those.
mlir::LogicalResult lowerSmallFloats(mlir::Operation *kernel,
                                     const Target &target);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATOPS_H
