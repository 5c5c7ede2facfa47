//===- ExactArithmetic.h - The same numbers everywhere ----------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H
#define TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H

#include "Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tile {

/// A float constant, and a comparison of floats.
mlir::Value getFloat(Emitter &emitter, mlir::Type type, double value);
Int compare(Emitter &emitter, mlir::Value left,
            mlir::arith::CmpFPredicate predicate, mlir::Value right);

/// Rounds or widens a float to another type.
mlir::Value resizeFloat(Emitter &emitter, mlir::Value number, mlir::Type type);

/// Rewrites the scalar arithmetic in `kernel` that LLVM leaves undefined or
/// that NVPTX computes inexactly.
void makeArithmeticExact(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H
