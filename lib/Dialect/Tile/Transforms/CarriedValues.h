//===- CarriedValues.h - What loops and branches pass on --------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_CARRIEDVALUES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_CARRIEDVALUES_H

#include "mlir/IR/Operation.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

/// One position among the values that an `scf` op passes on. All have one type.
struct CarriedValue {
  SmallVector<mlir::OpOperand *, 2> sources;
  SmallVector<mlir::Value, 2> targets;
};

/// What `op` carries, in order, if it is an `scf.for`, `if` or `while`.
SmallVector<CarriedValue> getCarriedValues(mlir::Operation *op);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_CARRIEDVALUES_H
