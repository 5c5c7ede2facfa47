//===- ShapeOps.cpp - Ops that change a tile's shape ----------------------===//

#include "OpRules.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

//===----------------------------------------------------------------------===//
// IotaOp
//===----------------------------------------------------------------------===//

void IotaOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

Speculation::Speculatability IotaOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyIota(IotaOp op) {
  if (!op.getType().getElementType().isIntOrIndex())
    return makeError("expected integer elements, got {0}; convert the result "
                     "with arith.sitofp",
                     op.getType().getElementType());
  return verifyDim(op.getDim(), op.getType().getRank());
}

LogicalResult IotaOp::verify() { return verifyWith(*this, verifyIota); }

//===----------------------------------------------------------------------===//
// BroadcastOp
//===----------------------------------------------------------------------===//

void BroadcastOp::getEffects(Effects &effects) {
  addKeepEffect(*this, effects);
}

Speculation::Speculatability BroadcastOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyBroadcast(BroadcastOp op) {
  RankedTensorType source = op.getSource().getType(), result = op.getType();
  if (source.getRank() != result.getRank())
    return makeError("expected a result of rank {0}, got {1}; add dimensions "
                     "with tile.expand_dims first",
                     source.getRank(), result.getRank());
  for (auto [dim, from, to] :
       llvm::enumerate(source.getShape(), result.getShape()))
    if (from != 1 && from != to)
      return makeError(
          "expected an extent of {0} along dimension {1}, got {2}; "
          "only an extent of 1 can grow",
          from, dim, to);
  return verifySameElementType(source, result);
}

LogicalResult BroadcastOp::verify() {
  return verifyWith(*this, verifyBroadcast);
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (isKept(*this))
    return {};
  if (getSource().getType() == getType())
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}

//===----------------------------------------------------------------------===//
// ExpandDimsOp
//===----------------------------------------------------------------------===//

void ExpandDimsOp::getEffects(Effects &effects) {
  addKeepEffect(*this, effects);
}

Speculation::Speculatability ExpandDimsOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyExpandDims(ExpandDimsOp op) {
  RankedTensorType source = op.getSource().getType();
  if (Error error = verifyDim(op.getDim(), source.getRank() + 1))
    return error;
  SmallVector<int64_t> shape(source.getShape());
  shape.insert(shape.begin() + op.getDim(), 1);
  return verifyResultShape(source, op.getType(), shape);
}

LogicalResult ExpandDimsOp::verify() {
  return verifyWith(*this, verifyExpandDims);
}

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

void ReshapeOp::getEffects(Effects &effects) {
  addScratchEffects(*this, effects);
}

Speculation::Speculatability ReshapeOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyReshape(ReshapeOp op) {
  RankedTensorType source = op.getSource().getType();
  if (source.getNumElements() != op.getType().getNumElements())
    return makeError("expected a result of {0} elements, got {1}; slice or "
                     "broadcast the tile to change their number",
                     source.getNumElements(), op.getType().getNumElements());
  return verifySameElementType(source, op.getType());
}

LogicalResult ReshapeOp::verify() { return verifyWith(*this, verifyReshape); }

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (isKept(*this) || getScratch())
    return {};
  if (getSource().getType() == getType())
    return getSource();
  auto previous = getFoldableProducer<ReshapeOp>(getSource());
  if (previous && previous.getSource().getType() == getType())
    return previous.getSource();
  return foldSplat(adaptor.getSource(), getType());
}

//===----------------------------------------------------------------------===//
// JoinOp
//===----------------------------------------------------------------------===//

void JoinOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

Speculation::Speculatability JoinOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifyJoin(JoinOp op) {
  for (RankedTensorType half :
       {op.getFirst().getType(), op.getSecond().getType()}) {
    SmallVector<int64_t> shape(half.getShape());
    shape.push_back(2);
    if (Error error = verifyResultShape(half, op.getType(), shape))
      return error;
  }
  return Error::success();
}

LogicalResult JoinOp::verify() { return verifyWith(*this, verifyJoin); }

//===----------------------------------------------------------------------===//
// SplitOp
//===----------------------------------------------------------------------===//

void SplitOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

Speculation::Speculatability SplitOp::getSpeculatability() {
  return speculateIfPure(*this);
}

static Error verifySplit(SplitOp op) {
  RankedTensorType source = op.getSource().getType();
  if (source.getShape().back() != 2)
    return makeError("expected a last extent of 2, got {0}; reshape the tile "
                     "first, or use tile.extract_slice",
                     source.getShape().back());
  for (RankedTensorType half :
       {op.getFirst().getType(), op.getSecond().getType()})
    if (Error error =
            verifyResultShape(source, half, source.getShape().drop_back()))
      return error;
  return Error::success();
}

LogicalResult SplitOp::verify() { return verifyWith(*this, verifySplit); }
