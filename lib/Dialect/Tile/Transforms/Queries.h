//===- Queries.h - What passes ask of values and ops ------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_QUERIES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_QUERIES_H

#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Support/Limits.h"

namespace tile::detail {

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
inline int64_t countTileBits(mlir::Value value) {
  return getTileShape(value).getNumElements() * getElementBits(value);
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

/// Whether `type` is that of a tile, a buffer or a token.
bool belongsToBlock(mlir::Type type);

/// Whether `op` is of the tile dialect, or takes or gives a tile, a buffer or a
/// token.
bool involvesTiles(mlir::Operation *op);

/// Whether `op` is an `scf.for`, `scf.if` or `scf.while`.
bool isStructured(mlir::Operation *op);

/// Whether the copy `op` goes by TMA.
bool usesTma(mlir::Operation *op);

/// Whether the copy `op` must be a real cp.async.
bool requiresCpAsync(mlir::Operation *op);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_QUERIES_H
