//===- TmaPlans.h - The plan of a copy by TMA -------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H
#define TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Plan/Tma.h"

namespace tile {

/// Checks all that TMA asks of the global side of a copy and that can be known
/// before the launch. The error names the cause and a remedy.
Error checkTmaSource(GlobalAccessOp op, const KernelAnalysis &analysis);

/// The dimension of the memref that is the innermost for TMA. The copy must
/// have passed `checkTmaSource`.
unsigned getTmaInnerDim(GlobalAccessOp op, const KernelAnalysis &analysis);

/// The boxes of a copy, or why TMA cannot serve one side of it.
Expected<TmaPlan> planTma(GlobalAccessOp op, const KernelAnalysis &analysis);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H
