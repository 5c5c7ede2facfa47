//===- Subviews.h - memref.subview with dropped dimensions ------*- C++ -*-===//
//
// Upstream finds the dropped dimensions by comparing the strides of the source
// and the result, without the steps. Where a unit dimension is stepped, it may
// pick the wrong ones or crash.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TILE_IR_SUBVIEWS_H
#define TILE_DIALECT_TILE_IR_SUBVIEWS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tile {

/// The dimensions of the source that the result lacks.
llvm::SmallBitVector getDroppedDims(mlir::memref::SubViewOp op);

/// Makes two of each subview in `root` that both steps and drops dimensions,
/// after which upstream's folds and patterns are safe.
void splitSteppedSubviews(mlir::Operation *root);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_SUBVIEWS_H
