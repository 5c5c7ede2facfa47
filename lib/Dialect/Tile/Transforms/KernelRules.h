//===- KernelRules.h - The rules that span ops ------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

namespace tile::detail {

/// Code grows with the elements of a tile that one thread holds. Long before
/// this limit they no longer fit in its registers.
constexpr uint64_t kMaxElementsPerThread = 4096;

inline bool isTooLarge(const ThreadLayout &layout) {
  return layout.countLiveRegisters(kMaxElementsPerThread) >
         kMaxElementsPerThread;
}

inline bool isTile(mlir::Type type) {
  return mlir::isa<mlir::TensorType>(type);
}

/// The shape of a tile or a buffer, and the bits that each element takes.
inline TileShape getTileShape(mlir::Value value) {
  return TileShape(mlir::cast<mlir::ShapedType>(value.getType()).getShape());
}
inline unsigned getElementBits(mlir::Value value) {
  return getStorageBits(
      mlir::cast<mlir::ShapedType>(value.getType()).getElementType());
}

/// Whether `op` gives a view of the buffer that is its first operand.
inline bool isBufferView(mlir::Operation *op) {
  return isa_and_present<StageOp, SubviewOp, TransposeOp>(op) &&
         isa<SharedType>(op->getResultTypes()[0]);
}

/// What `buffer` is a view of, as far as views alone lead.
inline mlir::Value skipViews(mlir::Value buffer) {
  while (isBufferView(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

/// How often `block` runs for each run of its kernel, at a guess.
int64_t getWeight(mlir::Block *block);

/// Whether `use` gives the rows of a gather, a scatter or an atomic addition.

inline bool isRowsOperand(mlir::OpOperand &use) {
  auto op = mlir::dyn_cast<MaskedAccessOp>(use.getOwner());
  return op && use.get() == op.getRowTile();
}

/// Whether `op` is an `arith` or `math` op that works element by element.
bool isElementwise(mlir::Operation *op);

/// Whether `op` is of the tile dialect, or takes or gives a tile, a buffer or a
/// token.
bool involvesTiles(mlir::Operation *op);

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

/// Whether the copy `op` goes by TMA.
bool usesTma(mlir::Operation *op);

/// Whether the copy `op` must be a real cp.async.
bool requiresCpAsync(mlir::Operation *op);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELRULES_H
