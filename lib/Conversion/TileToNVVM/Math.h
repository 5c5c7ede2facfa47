//===- Math.h - Lowers the math dialect -------------------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_MATH_H
#define TILE_LIB_CONVERSION_TILETONVVM_MATH_H

#include "mlir/IR/Operation.h"

namespace tile {

/// Replaces the scalar `math` ops in `kernel` that NVPTX has no exact
/// instruction for, and the divisions that may be approximate.
mlir::LogicalResult lowerMath(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_MATH_H
