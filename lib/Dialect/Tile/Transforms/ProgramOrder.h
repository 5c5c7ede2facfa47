//===- ProgramOrder.h - Numbers for the ops of a kernel ---------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PROGRAMORDER_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PROGRAMORDER_H

#include "mlir/IR/Operation.h"

namespace tile::detail {

/// Positions in program order, both included. It starts out empty.
struct Interval {
  unsigned first = UINT_MAX;
  unsigned last = 0;

  void include(Interval other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

/// The positions of each op and of the ops within it.
using Positions = llvm::DenseMap<mlir::Operation *, Interval>;

inline Positions numberOps(mlir::Operation *kernel) {
  Positions positions;
  kernel->walk([&](mlir::Operation *op, const mlir::WalkStage &stage) {
    Interval &own = positions[op];
    if (stage.isBeforeAllRegions())
      own.first = positions.size() - 1;
    own.last = positions.size() - 1;
  });
  return positions;
}

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PROGRAMORDER_H
