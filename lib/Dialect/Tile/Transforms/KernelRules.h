//===- KernelRules.h - The rules that span ops ------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H

#include "Queries.h"
#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile::detail {

/// Checks that `kernel` has only the types, ops and control flow that the other
/// passes know.
mlir::LogicalResult checkOpsAndTypes(mlir::FunctionOpInterface kernel);

/// Checks that and also that `kernel` has only the 32 lanes and the ops that
/// the planners know.
mlir::LogicalResult checkCanPlan(mlir::FunctionOpInterface kernel);

/// Checks that all threads agree on what each tile op does, and on whether it
/// runs.
mlir::LogicalResult checkUniformity(mlir::FunctionOpInterface kernel);

/// Checks the lives of buffers and tokens.
mlir::LogicalResult checkLifetimes(mlir::FunctionOpInterface kernel,
                                   const KernelAnalysis &analysis);

/// Checks that a dot with a forced `via` can have it, as far as its types and
/// its accumulator's layout, if it has one, decide that.
mlir::LogicalResult checkForcedDot(DotOp op);

/// Checks the same of a copy whose buffer and threads have their layouts.
mlir::LogicalResult checkForcedCopy(GlobalAccessOp op,
                                    const KernelAnalysis &analysis);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H
