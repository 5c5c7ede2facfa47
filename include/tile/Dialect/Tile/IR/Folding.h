//===- Folding.h - Upstream's folders, where right --------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_FOLDING_H
#define TILE_DIALECT_TILE_IR_FOLDING_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace tile {

/// Folds the ops of `kernel`, applies `patterns` and removes what is unused.
/// Casts that upstream would fold to a wrong value stay.
void foldKernel(mlir::FunctionOpInterface kernel,
                const mlir::FrozenRewritePatternSet &patterns = {});

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_FOLDING_H
