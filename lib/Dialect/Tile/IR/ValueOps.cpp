//===- ValueOps.cpp - Ops that rearrange a tile ---------------------------===//

#include "OpRules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

//===----------------------------------------------------------------------===//
// ConvertLayoutOp
//===----------------------------------------------------------------------===//

void ConvertLayoutOp::getEffects(Effects &effects) {
  addScratchEffects(*this, effects);
}

Speculation::Speculatability ConvertLayoutOp::getSpeculatability() {
  return speculateIfPure(*this);
}

LogicalResult ConvertLayoutOp::verify() {
  if (Error error = verifyTilesAndOptions(*this))
    return report(*this, std::move(error));
  RankedTensorType source = getSource().getType();
  return report(*this, verifyResultShape(source, getType(), source.getShape()));
}

// Two conversions do not fold into one, which might need scratch where neither
// did. `tile-remove-conversions` merges them by cost.
OpFoldResult ConvertLayoutOp::fold(FoldAdaptor adaptor) {
  // In a graph region it may convert its own result.
  if (isKept(*this) || getScratch() || getSource() == getResult())
    return {};
  if (getSource().getType() == getType())
    return getSource();
  auto previous = getFoldableProducer<ConvertLayoutOp>(getSource());
  if (previous && previous.getSource().getType() == getType())
    return previous.getSource();
  return foldSplat(adaptor.getSource(), getType());
}

//===----------------------------------------------------------------------===//
// ExtractSliceOp
//===----------------------------------------------------------------------===//

SmallVector<int64_t> ExtractSliceOp::getSteps() {
  return getStepsOrOnes(getStep(), getType().getRank());
}

void ExtractSliceOp::getEffects(Effects &effects) {
  addKeepEffect(*this, effects);
}

Speculation::Speculatability ExtractSliceOp::getSpeculatability() {
  return speculateIfPure(*this);
}

LogicalResult ExtractSliceOp::verify() {
  if (Error error = verifyTilesAndOptions(*this))
    return report(*this, std::move(error));
  return report(*this, verifyWindow(getSource().getType(), getType(),
                                    getOffsets(), getSteps()));
}

OpFoldResult ExtractSliceOp::fold(FoldAdaptor adaptor) {
  if (isKept(*this))
    return {};
  if (getSource().getType() == getType())
    return getSource();
  auto concat = getFoldableProducer<ConcatOp>(getSource());
  if (concat && !getStep())
    for (auto [index, piece] : llvm::enumerate(concat.getPieces()))
      if (piece.getType() == getType() &&
          llvm::equal(concat.getOffsets(index), getOffsets()))
        return piece;
  return foldSplat(adaptor.getSource(), getType());
}

//===----------------------------------------------------------------------===//
// ConcatOp
//===----------------------------------------------------------------------===//

SmallVector<int64_t> ConcatOp::getOffsets(unsigned index) {
  SmallVector<int64_t> offsets(getType().getRank());
  for (Value piece : getPieces().take_front(index))
    offsets[getDim()] += cast<ShapedType>(piece.getType()).getDimSize(getDim());
  return offsets;
}

void ConcatOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

Speculation::Speculatability ConcatOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyConcat(ConcatOp op) {
  if (op.getPieces().empty())
    return makeError("expected at least 1 piece, got 0; name the tiles to "
                     "join");
  if (Error error = verifyTilesAndOptions(op))
    return error;
  auto first = cast<ShapedType>(op.getPieces().front().getType());
  int64_t dim = op.getDimAttr().getInt();
  if (Error error = verifyDim(dim, first.getRank()))
    return error;

  SmallVector<int64_t> shape(first.getShape());
  int64_t total = 0;
  for (auto [index, type] : llvm::enumerate(op.getPieces().getTypes())) {
    auto piece = cast<ShapedType>(type);
    if (piece.getRank() == first.getRank())
      shape[dim] = piece.getDimSize(dim);
    if (piece.getShape() != ArrayRef(shape))
      return makeError("expected piece {0} to be {1}, got {2}; pieces may "
                       "differ only along dimension {3}",
                       index, formatShape(shape), formatShape(piece.getShape()),
                       dim);
    if (Error error = verifySameElementType(first, piece))
      return error;
    total += shape[dim];
  }
  shape[dim] = total;
  return verifyResultShape(first, op.getType(), shape);
}

LogicalResult ConcatOp::verify() { return report(*this, verifyConcat(*this)); }

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  if (isKept(*this))
    return {};
  if (getPieces().front().getType() == getType())
    return getPieces().front();

  // The slices of one tile, each in its place, are that tile.
  Value whole;
  for (auto [index, piece] : llvm::enumerate(getPieces())) {
    auto slice = getFoldableProducer<ExtractSliceOp>(piece);
    if (!slice || slice.getStep() || slice.getSource().getType() != getType() ||
        (whole && slice.getSource() != whole) ||
        !llvm::equal(slice.getOffsets(), getOffsets(index)))
      return {};
    whole = slice.getSource();
  }
  return whole;
}

//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

SmallVector<int64_t> TransposeOp::getPermutation() {
  if (!getOrder())
    return llvm::to_vector(
        llvm::reverse(llvm::seq(getSource().getType().getRank())));
  return llvm::map_to_vector(getOrderAttr().getAsRange<IntegerAttr>(),
                             [](IntegerAttr dim) { return dim.getInt(); });
}

void TransposeOp::getEffects(Effects &effects) {
  addKeepEffect(*this, effects);
}

Speculation::Speculatability TransposeOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyTranspose(TransposeOp op) {
  ShapedType source = op.getSource().getType(), result = op.getType();
  auto buffer = dyn_cast<SharedType>(source);
  if (bool(buffer) != isa<SharedType>(result))
    return makeError("expected a {0} as the result, got {1}; move data with "
                     "tile.local_load or tile.local_store",
                     buffer ? "buffer" : "tile", Type(result));
  SmallVector<int64_t> order = op.getPermutation(), sorted = order;
  llvm::sort(sorted);
  if (!llvm::equal(sorted, llvm::seq(source.getRank())))
    return makeError("expected order to be a permutation of 0 to {0}, got {1}; "
                     "name each dimension once",
                     source.getRank() - 1, formatList(order));
  if (Error error = verifyResultShape(
          source, result, applyPermutation(source.getShape(), order)))
    return error;
  if (!buffer)
    return Error::success();
  return verifyViewLayout(buffer, cast<SharedType>(result), order,
                          getStepsOrOnes(std::nullopt, order.size()));
}

LogicalResult TransposeOp::verify() {
  return verifyWith(*this, verifyTranspose);
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (isKept(*this))
    return {};
  SmallVector<int64_t> order = getPermutation();
  if (getSource().getType() == getType() && isIdentityPermutation(order))
    return getSource();
  auto previous = getFoldableProducer<TransposeOp>(getSource());
  if (previous && previous.getSource().getType() == getType() &&
      previous.getPermutation() == invertPermutationVector(order))
    return previous.getSource();
  return foldSplat(adaptor.getSource(), getType());
}
