//===- PerThreadOps.h - Code that threads run apart -------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H
#define TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace tile {

/// Why threads disagree about an op.
struct Divergence {
  /// The op that gives them different values, such as `gpu.thread_id`.
  mlir::Operation *origin = nullptr;
  /// Where such a value becomes an operand or a condition.
  mlir::Operation *user = nullptr;
};

using PerThreadOps = llvm::MapVector<mlir::Operation *, Divergence>;

/// The ops of `kernel` whose operands or execution may depend on the thread. A
/// loop or a branch that only carries such values is not among them.
PerThreadOps findPerThreadOps(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_PERTHREADOPS_H
