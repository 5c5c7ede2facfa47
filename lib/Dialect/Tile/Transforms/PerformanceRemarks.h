//===- PerformanceRemarks.h - Says where a kernel loses time ----*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PERFORMANCEREMARKS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PERFORMANCEREMARKS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile::detail {

struct NarrowAccess {
  bool isLimitedByArray;
  /// The cause and a remedy.
  std::string text;
};

/// Why `plan`, which is that of `op`, does not move `wantedBits` at a time.
NarrowAccess explainWidth(GlobalAccessOp op, const KernelAnalysis &analysis,
                          const GlobalAccessPlan &plan, unsigned wantedBits);

/// Emits a remark, with the cause and a remedy, for each op of `kernel` that
/// takes a slower path than its like could. All layouts must be final.
void emitPerformanceRemarks(mlir::Operation *kernel,
                            const KernelAnalysis &analysis);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PERFORMANCEREMARKS_H
