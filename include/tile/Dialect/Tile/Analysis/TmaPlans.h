//===- TmaPlans.h - The plan of a copy by TMA -------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H
#define TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Plan/Tma.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// Checks all that TMA asks of the global side of a copy and that can be known
/// before the launch. The error names the cause and a remedy.
Error checkTmaSource(GlobalAccessOp op, const KernelAnalysis &analysis);

/// The dimension of the memref that is the innermost for TMA. The copy must
/// have passed `checkTmaSource`.
unsigned getTmaInnerDim(GlobalAccessOp op, const KernelAnalysis &analysis);

/// Whether the window of such a copy is known to start at a whole chunk.
bool startsAtChunk(GlobalAccessOp op, const KernelAnalysis &analysis);

/// How the tensor map of `op` must describe the elements.
TensorMap::Format getTmaFormat(GlobalAccessOp op);

/// The boxes of a copy, or why TMA cannot serve one side of it. The plan shares
/// them out as `multicast` or `owners` ask, as far as that is possible.
Expected<TmaPlan> planTma(GlobalAccessOp op, const KernelAnalysis &analysis);

/// The same if the buffer's addresses were those of `view`.
Expected<TmaPlan> planTma(GlobalAccessOp op, const SharedView &view,
                          const KernelAnalysis &analysis);

/// Whether `load` can be cut into a share for every block of its cluster. A
/// block without one would not hold the others back, and they could lap its
/// ring.
bool canMulticast(GlobalAccessOp load, const KernelAnalysis &analysis);

/// The coordinate bit that each bit of a warpgroup's index selects in
/// `threads`. Empty unless those bits alone decide which holds an element.
BitMatrix getWarpgroupBits(const ThreadLayout &threads);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_TMAPLANS_H
