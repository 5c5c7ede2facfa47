//===- FloatOps.h - Writing per-thread code on floats -----------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_FLOATOPS_H
#define TILE_LIB_CONVERSION_TILETONVVM_FLOATOPS_H

#include "Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tile {

/// A float constant, and a comparison of floats.
mlir::Value getFloat(Emitter &emitter, mlir::Type type, double value);
Int compare(Emitter &emitter, mlir::Value left,
            mlir::arith::CmpFPredicate predicate, mlir::Value right);

/// Rounds or widens a float to another type.
mlir::Value resizeFloat(Emitter &emitter, mlir::Value number, mlir::Type type);

/// How the cast `op` rounds.
mlir::arith::RoundingMode getRounding(mlir::Operation *op);

/// Whether an inexact number of that sign grows in magnitude, in a `mode` other
/// than the two to the nearest.
Int roundsAwayFromZero(Emitter &emitter, mlir::arith::RoundingMode mode,
                       Int isPositive);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_FLOATOPS_H
