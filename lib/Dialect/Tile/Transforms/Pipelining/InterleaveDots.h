//===- InterleaveDots.h - Keeping mma.sync busy -----------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_INTERLEAVEDOTS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_INTERLEAVEDOTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

/// Orders the body of a pipelined loop whose only work is a sum of mma.sync
/// dots, so that there is always one whose operands are in registers already.
/// The body has waited for its stage of `rings` before it reads any, and
/// `refills` follow that wait. Any other loop stays as it is.
void interleaveDots(mlir::scf::ForOp loop, ArrayRef<mlir::Value> rings,
                    ArrayRef<mlir::Operation *> refills);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_INTERLEAVEDOTS_H
