//===- SelectWgmma.h - Dots that go by wgmma --------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_WGMMA_SELECTWGMMA_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_WGMMA_SELECTWGMMA_H

#include "../SharedBudget.h"

namespace tile::detail {

/// Runs `op` on an accumulator whose layout is yet to be chosen.
void freeAccumulator(DotOp op);

/// Makes `op` a dot by wgmma if it asks for that, or if that is fastest and as
/// precise. Its operands become the buffers that they were loaded from, where
/// they can. Returns whether it did, and reports a `via` that it cannot obey.
mlir::FailureOr<bool> selectWgmma(DotOp op, const KernelAnalysis &analysis,
                                  const SharedBudget &budget,
                                  const Target &target);

/// Gives a dot by wgmma, whose tiles have layouts, operands that the
/// instruction can read: one that it cannot passes through registers, and B
/// from there to a new buffer. A remark says why.
void repairWgmmaOperands(DotOp op, const KernelAnalysis &analysis);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_WGMMA_SELECTWGMMA_H
