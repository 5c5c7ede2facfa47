//===- CastOps.cpp - Ops that change a tile's element type ----------------===//

#include "OpRules.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

//===----------------------------------------------------------------------===//
// BitcastOp
//===----------------------------------------------------------------------===//

void BitcastOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

Speculation::Speculatability BitcastOp::getSpeculatability() {
  return speculateIfPure(*this);
}

unsigned BitcastOp::getDim() {
  ArrayRef<int64_t> from = getSource().getType().getShape();
  ArrayRef<int64_t> to = getType().getShape();
  unsigned dim = 0;
  while (dim + 1 < from.size() && from[dim] == to[dim])
    ++dim;
  return dim;
}

static Error verifyBitcast(BitcastOp op) {
  RankedTensorType source = op.getSource().getType(), result = op.getType();
  for (Type element : {source.getElementType(), result.getElementType()})
    if (element.isIndex() || element.isInteger(1))
      return makeError("expected elements with a width in memory of their own, "
                       "got {0}; cast them to another integer type with arith",
                       element);
  if (source.getRank() != result.getRank())
    return makeError("expected a result of rank {0}, got {1}; change the rank "
                     "with tile.reshape",
                     source.getRank(), result.getRank());

  unsigned dim = op.getDim();
  int64_t bits = source.getDimSize(dim) * source.getElementTypeBitWidth();
  if (bits % result.getElementTypeBitWidth() != 0)
    return makeError("expected dimension {0} to hold whole elements of {1}, "
                     "got {2} bits; pad it with tile.concat",
                     dim, result.getElementType(), bits);
  SmallVector<int64_t> shape(source.getShape());
  shape[dim] = bits / result.getElementTypeBitWidth();
  return verifyResultShape(result, result, shape);
}

LogicalResult BitcastOp::verify() { return verifyWith(*this, verifyBitcast); }

OpFoldResult BitcastOp::fold(FoldAdaptor) {
  if (isKept(*this))
    return {};
  if (getSource().getType() == getType())
    return getSource();
  auto previous = getFoldableProducer<BitcastOp>(getSource());
  if (previous && previous.getSource().getType() == getType())
    return previous.getSource();
  return {};
}

//===----------------------------------------------------------------------===//
// DequantizeOp
//===----------------------------------------------------------------------===//

void DequantizeOp::getEffects(Effects &effects) {
  addKeepEffect(*this, effects);
}

Speculation::Speculatability DequantizeOp::getSpeculatability() {
  return speculateIfPure(*this);
}

/// Checks that the tile called `name` cuts `source` into equal groups.
static Error verifyGroups(ShapedType source, ShapedType groups,
                          StringRef name) {
  if (groups.getRank() != source.getRank())
    return makeError("expected {0} of rank {1}, got {2}; add dimensions with "
                     "tile.expand_dims",
                     name, source.getRank(), groups.getRank());
  for (auto [dim, whole, count] :
       llvm::enumerate(source.getShape(), groups.getShape()))
    if (whole % count != 0)
      return makeError("expected a number of {0} along dimension {1} that "
                       "divides {2}, got {3}; give one for each group",
                       name, dim, whole, count);
  return Error::success();
}

static Error verifyDequantize(DequantizeOp op) {
  RankedTensorType source = op.getSource().getType(), result = op.getType();
  if (!isa<FloatType>(result.getElementType()) ||
      result.getElementTypeBitWidth() < 16)
    return makeError("expected a result of f16, bf16, f32 or f64, got {0}; "
                     "cast the result instead",
                     result.getElementType());
  if (Error error = verifyResultShape(result, result, source.getShape()))
    return error;

  RankedTensorType scales = op.getScales().getType();
  if (!isa<FloatType>(scales.getElementType()))
    return makeError("expected float scales, got {0}; take exponents as "
                     "f8E8M0FNU with arith.bitcast",
                     scales.getElementType());
  for (Type type : op->getOperandTypes())
    if (cast<ShapedType>(type).getElementType().isIndex())
      return makeError("expected elements of a fixed width, got index; cast "
                       "them with arith.index_cast");
  if (op.getIsUnsigned() && !source.getElementType().isInteger())
    return makeError("expected an integer source with is_unsigned, got {0}; "
                     "drop the option",
                     source.getElementType());
  if (Error error = verifyGroups(source, scales, "scales"))
    return error;
  return op.getZeros() ? verifyGroups(source, op.getZeros().getType(), "zeros")
                       : Error::success();
}

LogicalResult DequantizeOp::verify() {
  return verifyWith(*this, verifyDequantize);
}
