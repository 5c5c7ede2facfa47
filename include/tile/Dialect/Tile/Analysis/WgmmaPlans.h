//===- WgmmaPlans.h - The plan of a dot by wgmma ----------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_WGMMAPLANS_H
#define TILE_DIALECT_TILE_ANALYSIS_WGMMAPLANS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Plan/Wgmma.h"

namespace tile {

/// Whether `op` is a `tile.wgmma`, or a dot that will become one. Both take A,
/// B and the accumulator, in that order.
bool usesWgmma(mlir::Operation *op);

/// The name that wgmma knows `elementType` by, or empty if it has none.
StringRef getWgmmaTypeName(mlir::Type elementType, bool isUnsigned = false);

/// The descriptor of operand A or B, which is a buffer, or why it has none.
Expected<WgmmaDescriptor> describeWgmmaOperand(mlir::OpOperand &operand,
                                               const KernelAnalysis &analysis);

/// The plan of such an op whose result has a layout, or why it has none.
Expected<WgmmaPlan> planWgmma(mlir::Operation *op,
                              const KernelAnalysis &analysis);

/// The layout that A must have in registers, for an op that has a plan.
ThreadLayout getWgmmaLayoutOfA(mlir::Operation *op);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_WGMMAPLANS_H
