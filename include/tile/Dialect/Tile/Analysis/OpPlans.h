//===- OpPlans.h - The plan of each op --------------------------*- C++ -*-===//
//
// The one way from ops to the planners, so that layout choice, lowering and
// reports cannot disagree.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_OPPLANS_H
#define TILE_DIALECT_TILE_ANALYSIS_OPPLANS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/Dot.h"

namespace tile {

/// The target that the nearest `tile.target` around `op` names, else the
/// default one. Reports an unknown name.
mlir::FailureOr<Target> getTarget(mlir::Operation *op);

/// How mma.sync would take the operands of `op`, if it can.
std::optional<MmaInput> getMmaInput(DotOp op);

/// The plan of a dot whose tiles all have layouts.
DotPlan planDot(DotOp op);

/// The threads of an `async_copy` or a `cp_async`: its `layout`, else the
/// coalesced one.
ThreadLayout getCopyThreads(GlobalAccessOp op, const KernelAnalysis &analysis);

/// The plan of an `async_copy` or a `cp_async` that threads carry out.
Expected<CopyPlan> planCopy(GlobalAccessOp op, const KernelAnalysis &analysis);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_OPPLANS_H
