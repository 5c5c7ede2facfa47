//===- MaskedOps.cpp - Accesses that tiles steer --------------------------===//

#include "OpRules.h"

#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static Error verifySteering(MaskedAccessOp op, ShapedType local) {
  if (Value rows = op.getRowTile()) {
    auto type = cast<ShapedType>(rows.getType());
    Type element = type.getElementType();
    if (type.getShape() != local.getShape().take_front() ||
        !element.isIntOrIndex() || element.isInteger(1))
      return makeError("expected rows of {0} integers, got {1}; give one for "
                       "each index of the tile's first dimension",
                       local.getDimSize(0), rows.getType());
  }
  if (Value mask = op.getMaskTile()) {
    auto type = cast<ShapedType>(mask.getType());
    if (type.getShape() != local.getShape() ||
        !type.getElementType().isInteger(1))
      return makeError(
          "expected a mask of {0}xi1, got {1}; broadcast it to the "
          "tile's shape",
          formatShape(local.getShape()), mask.getType());
  }
  return Error::success();
}

static LogicalResult verifyMasked(GlobalAccessOp op) {
  if (Error error = verifyAccess(op))
    return report(op, std::move(error));
  return report(op, verifySteering(cast<MaskedAccessOp>(*op),
                                   cast<ShapedType>(op.getLocal().getType())));
}

void MaskedLoadOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(getMemrefMutable(), effects);
  addKeepEffect(*this, effects);
}

void GatherOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(getMemrefMutable(), effects);
  addKeepEffect(*this, effects);
}

LogicalResult MaskedLoadOp::verify() { return verifyMasked(*this); }
LogicalResult MaskedStoreOp::verify() { return verifyMasked(*this); }
LogicalResult GatherOp::verify() { return verifyMasked(*this); }
LogicalResult AtomicReduceOp::verify() { return verifyMasked(*this); }
LogicalResult ScatterOp::verify() { return verifyMasked(*this); }

LogicalResult AtomicAddOp::verify() {
  Type element = getValue().getType().getElementType();
  if (element.isInteger() && element.getIntOrFloatBitWidth() < 32)
    return emitOpError("expected integers of at least 32 bits, got ")
           << element << "; GPUs add no narrower ones, so widen the array";
  if (getStorageBits(element) < 16)
    return emitOpError("expected floats of at least 16 bits, got ")
           << element << "; GPUs add no narrower ones, so widen the array";
  return verifyMasked(*this);
}
