//===- ExactArithmetic.h - The same numbers everywhere ----------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H
#define TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H

#include "mlir/IR/Operation.h"

namespace tile {

/// Rewrites the scalar arithmetic in `kernel` that LLVM leaves undefined or
/// that NVPTX computes inexactly.
void makeArithmeticExact(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_EXACTARITHMETIC_H
