//===- Loops.h - Small edits to loops ---------------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOPS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tile::detail {

/// Whether `loop` runs at all, as an i1.
mlir::Value emitHasTrips(mlir::ImplicitLocOpBuilder &builder,
                         mlir::scf::ForOp loop);

/// Replaces `loop` by one with the same ops that also carries `inits`.
mlir::scf::ForOp addCarriedValues(mlir::scf::ForOp loop,
                                  mlir::ValueRange inits);

/// Makes `values` the last that `loop` yields.
void setLastYields(mlir::scf::ForOp loop, mlir::ValueRange values);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOPS_H
