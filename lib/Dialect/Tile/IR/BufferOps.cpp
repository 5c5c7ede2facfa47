//===- BufferOps.cpp - Buffers, their views and their accesses ------------===//

#include "OpRules.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What `layout` gives an allocation like `type`.
static Expected<SharedLayout> layOut(Attribute layout, SharedType type) {
  return getSharedLayout(layout, type.getShape(),
                         getStorageBits(type.getElementType()));
}

/// Whether `view` puts its elements where `source` puts those of its window at
/// the origin. The offsets of the powers of two decide all others.
static bool placesAlike(const SharedLayout &source, const SharedLayout &view,
                        ArrayRef<int64_t> dims, ArrayRef<int64_t> steps) {
  for (auto [dim, extent] : llvm::enumerate(view.getShape().getExtents()))
    for (int64_t index = 1; index < extent; index *= 2)
      if (view.getOffset(view.getShape().pack(dim, index)) !=
          source.getOffset(
              source.getShape().pack(dims[dim], index * steps[dim])))
        return false;
  return true;
}

Error tile::detail::verifyViewLayout(SharedType source, SharedType view,
                                     ArrayRef<int64_t> dims,
                                     ArrayRef<int64_t> steps) {
  if (!source.getLayout() || !view.getLayout() ||
      source.getLayout() == view.getLayout())
    return Error::success();
  // A source that is itself a view may repeat a layout that does not fit it.
  auto expected = llvm::expectedToOptional(layOut(source.getLayout(), source));
  if (!expected)
    return Error::success();
  auto onView = llvm::expectedToOptional(layOut(view.getLayout(), view));
  if (onView && placesAlike(*expected, *onView, dims, steps))
    return Error::success();
  if (llvm::expectedToOptional(layOut(view.getLayout(), source)) == expected)
    return Error::success();
  return makeError("expected a view in its source's layout {0}, got {1}; a "
                   "view moves no data, so leave its layout out",
                   source.getLayout(), view.getLayout());
}

void AllocOp::getEffects(Effects &effects) {
  effects.emplace_back(MemoryEffects::Allocate::get(),
                       getOperation()->getOpResult(0));
  addKeepEffect(*this, effects);
}

LogicalResult AllocOp::verify() {
  if (getOffsetAttr() && getOffsetAttr().getInt() < 0)
    return emitOpError("expected an offset of at least 0, got ")
           << getOffsetAttr().getInt() << "; leave it to tile-allocate-shared";
  if (Attribute layout = getType().getLayout())
    if (Error error = layOut(layout, getType()).takeError())
      return emitOpError("has an invalid layout: ")
             << toString(std::move(error));
  return report(*this, verifyTilesAndOptions(*this));
}

void StageOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

static Error verifyStage(StageOp op) {
  SharedType ring = op.getSource().getType();
  if (ring.getRank() < 2)
    return makeError("expected a ring of rank at least 2, got 1; its first "
                     "dimension counts the stages");
  if (Error error = verifyTilesAndOptions(op))
    return error;
  if (Error error =
          verifyResultShape(ring, op.getType(), ring.getShape().drop_front()))
    return error;
  return verifyViewLayout(
      ring, op.getType(),
      llvm::to_vector(llvm::seq<int64_t>(1, ring.getRank())),
      getStepsOrOnes(std::nullopt, ring.getRank() - 1));
}

LogicalResult StageOp::verify() { return report(*this, verifyStage(*this)); }

SmallVector<OpFoldResult> SubviewOp::getMixedOffsets() {
  return getMixedValues(getStaticOffsets(), getOffsets(), getContext());
}

SmallVector<int64_t> SubviewOp::getSteps() {
  return getStepsOrOnes(getStep(), getType().getRank());
}

void SubviewOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

/// Checks that some values of the dynamic `offsets` keep `op` in bounds.
static Error verifyFits(SubviewOp op, SmallVector<int64_t> offsets) {
  llvm::replace(offsets, ShapedType::kDynamic, int64_t(0));
  return verifyWindow(op.getSource().getType(), op.getType(), offsets,
                      op.getSteps());
}

static Error verifySubview(SubviewOp op) {
  size_t numValues = llvm::count(op.getStaticOffsets(), ShapedType::kDynamic);
  if (numValues != op.getOffsets().size())
    return makeError("expected {0} offsets that are values, got {1}; give one "
                     "for each dynamic entry of static_offsets",
                     numValues, op.getOffsets().size());
  if (Error error = verifyTilesAndOptions(op))
    return error;
  SharedType source = op.getSource().getType();
  if (Error error = verifyFits(op, llvm::to_vector(op.getStaticOffsets())))
    return error;
  return verifyViewLayout(source, op.getType(),
                          llvm::to_vector(llvm::seq(source.getRank())),
                          op.getSteps());
}

LogicalResult SubviewOp::verify() {
  return report(*this, verifySubview(*this));
}

OpFoldResult SubviewOp::fold(FoldAdaptor) {
  if (isKept(*this))
    return {};
  if (getType() == getSource().getType() && getOffsets().empty())
    return getSource();

  SmallVector<OpFoldResult> mixed = getMixedOffsets();
  if (failed(foldDynamicIndexList(mixed, /*onlyNonNegative=*/true)))
    return {};
  auto [constants, values] = decomposeMixedValues(mixed);
  // Code that never runs may have a window that is out of bounds.
  if (llvm::errorToBool(verifyFits(*this, constants)))
    return {};
  setStaticOffsets(constants);
  getOffsetsMutable().assign(values);
  return getResult();
}

void LocalLoadOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(getBufferMutable(), effects);
  addKeepEffect(*this, effects);
}

LogicalResult LocalLoadOp::verify() {
  if (Error error = verifyTilesAndOptions(*this))
    return report(*this, std::move(error));
  SharedType buffer = getBuffer().getType();
  return report(*this, verifyResultShape(buffer, getType(), buffer.getShape()));
}

LogicalResult LocalStoreOp::verify() {
  if (Error error = verifyTilesAndOptions(*this))
    return report(*this, std::move(error));
  RankedTensorType tile = getValue().getType();
  SharedType buffer = getBuffer().getType();
  if (!getFrom())
    return report(*this, verifyResultShape(tile, buffer, tile.getShape()));
  return report(*this,
                verifyWindow(tile, buffer, *getFrom(),
                             getStepsOrOnes(std::nullopt, tile.getRank())));
}

LogicalResult PrintOp::verify() {
  return report(*this, verifyTilesAndOptions(*this));
}
