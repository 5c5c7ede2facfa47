//===- Casts.h - Casts from and to narrow types -----------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_CASTS_H
#define TILE_LIB_CONVERSION_TILETONVVM_CASTS_H

#include "Patterns.h"

namespace tile {

void populateCastPatterns(LoweringPatterns &patterns);

/// Makes two of each cast from integers to small floats, as
/// `tile-decompose-ops` did before upstream's canonicalization joined them
/// again.
void splitCastsToSmallFloats(mlir::Operation *kernel);

/// Expands the casts of scalars from and to small floats. Reports any other
/// arithmetic on those.
mlir::LogicalResult lowerSmallFloats(mlir::Operation *kernel,
                                     const Target &target);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_CASTS_H
