//===- PerThreadOps.h - Code that threads run apart -------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H
#define TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace tile {

/// The ops of `kernel` whose operands or execution may depend on the thread.
llvm::DenseSet<mlir::Operation *> findPerThreadOps(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H
