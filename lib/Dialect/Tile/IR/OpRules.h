//===- OpRules.h - What the ops' verifiers and effects share ----*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_IR_OPRULES_H
#define TILE_LIB_DIALECT_TILE_IR_OPRULES_H

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"

namespace tile::detail {

using Effects = SmallVectorImpl<mlir::MemoryEffects::EffectInstance>;

/// Gives an op with `tile.keep` an effect that stops upstream's passes from
/// erasing, merging or moving it.
void addKeepEffect(mlir::Operation *op, Effects &effects);

/// Adds `Effect` on `operand`, if that is a buffer or a memref.
template <typename Effect>
void addEffect(mlir::OpOperand &operand, Effects &effects) {
  if (isa<SharedType, mlir::MemRefType>(operand.get().getType()))
    effects.emplace_back(Effect::get(), &operand);
}

/// Adds the effects of a `ScratchOp`, `tile.keep` included.
void addScratchEffects(ScratchOp op, Effects &effects);

/// Any rearrangement of a constant whose elements are all equal.
mlir::Attribute foldSplat(mlir::Attribute source, mlir::ShapedType resultType);

/// An op may run early if it has no effects.
mlir::Speculation::Speculatability speculateIfPure(mlir::Operation *op);

/// The op that defines `value`, if it is an `Op` that folds may look through.
template <typename Op>
Op getFoldableProducer(mlir::Value value) {
  auto op = value.getDefiningOp<Op>();
  return op && !isKept(op) ? op : Op();
}

/// Reports `error`, if it is one, on `op`.
mlir::LogicalResult report(mlir::Operation *op, Error error);

/// The extents as in "256x128", and a list as in "[0, 32]".
std::string formatShape(ArrayRef<int64_t> shape);
std::string formatList(ArrayRef<int64_t> values);

/// Checks what holds for every op: its tiles, and the names of its options.
Error verifyTilesAndOptions(mlir::Operation *op);

/// Checks those and then the op's own `rules`, and reports what fails.
template <typename Op>
mlir::LogicalResult verifyWith(Op op, Error (*rules)(Op)) {
  Error error = verifyTilesAndOptions(op);
  return report(op, error ? std::move(error) : rules(op));
}

/// Checks those, and that the memref and its indices suit the tile.
Error verifyAccess(GlobalAccessOp op);

/// Checks that `dim` is below `rank`.
Error verifyDim(int64_t dim, int64_t rank);

/// Checks that `option` is absent or one of `choices`.
Error verifyChoice(StringRef name, std::optional<StringRef> option,
                   ArrayRef<StringRef> choices);

Error verifySameElementType(mlir::ShapedType source, mlir::ShapedType result);

/// Checks that `result` has `shape` and the element type of `source`.
Error verifyResultShape(mlir::ShapedType source, mlir::ShapedType result,
                        ArrayRef<int64_t> shape);

/// Checks that `result` has the shape of a matrix product of the others.
Error verifyProductShapes(mlir::ShapedType left, mlir::ShapedType right,
                          mlir::ShapedType result);

/// Checks that `window` lies within `source`.
Error verifyWindow(mlir::ShapedType source, mlir::ShapedType window,
                   ArrayRef<int64_t> offsets, ArrayRef<int64_t> steps);

/// `steps`, or else 1 for each of `rank` dimensions.
SmallVector<int64_t> getStepsOrOnes(std::optional<ArrayRef<int64_t>> steps,
                                    unsigned rank);

/// Checks that the layout of `view` does not contradict that of `source`.
/// Dimension `i` of the view runs along `dims[i]` of the source.
Error verifyViewLayout(SharedType source, SharedType view,
                       ArrayRef<int64_t> dims, ArrayRef<int64_t> steps);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_IR_OPRULES_H
