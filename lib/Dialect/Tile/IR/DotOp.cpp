//===- DotOp.cpp - Matrix products ----------------------------------------===//

#include "OpRules.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

void DotOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(getAMutable(), effects);
  addEffect<MemoryEffects::Read>(getBMutable(), effects);
  addKeepEffect(*this, effects);
}

Speculation::Speculatability DotOp::getSpeculatability() {
  return speculateIfPure(*this);
}

Error tile::detail::verifyProductShapes(ShapedType left, ShapedType right,
                                        ShapedType result) {
  ArrayRef<int64_t> a = left.getShape(), b = right.getShape();
  if (a.size() < 2 || a.size() != b.size())
    return makeError("expected operands of one rank, at least 2, got {0} and "
                     "{1}; give a vector a dimension of extent 1",
                     formatShape(a), formatShape(b));
  if (a.drop_back(2) != b.drop_back(2))
    return makeError("expected the batch dimensions {0} in both operands, got "
                     "{1} in the second; a dot does not broadcast",
                     formatShape(a.drop_back(2)), formatShape(b.drop_back(2)));
  if (a.back() != b.drop_back().back())
    return makeError("expected K = {0} in both operands, got {1} in the "
                     "second; it is KxN, so transpose one that is NxK",
                     a.back(), b.drop_back().back());
  SmallVector<int64_t> shape(a);
  shape.back() = b.back();
  return verifyResultShape(result, result, shape);
}

static Error verifyShapes(DotOp op) {
  return verifyProductShapes(op.getA().getType(), op.getB().getType(),
                             op.getType());
}

static Error verifyElementTypes(DotOp op) {
  Type input = op.getA().getType().getElementType();
  if (Error error =
          verifySameElementType(op.getA().getType(), op.getB().getType()))
    return error;
  if (input.isIndex() || input.isInteger(1))
    return makeError("expected operands of a float type or of i8 to i64, got "
                     "{0}; cast them first",
                     input);
  Type sum = op.getType().getElementType();
  bool isWider = !sum.isIndex() && sum.isInteger() == input.isInteger() &&
                 sum.getIntOrFloatBitWidth() > input.getIntOrFloatBitWidth();
  if (sum != input && !isWider)
    return makeError("expected an accumulator of {0} or a wider {1} type, got "
                     "{2}; cast the result instead",
                     input, input.isInteger() ? "integer" : "float", sum);
  if ((op.getUnsignedA() || op.getUnsignedB()) && !input.isInteger())
    return makeError("expected integer operands with unsigned_a or unsigned_b, "
                     "got {0}; drop the option",
                     input);
  if (op.getPrecision() == "tf32" && !input.isF32())
    return makeError("expected f32 operands with precision = \"tf32\", got "
                     "{0}; drop the option",
                     input);
  return Error::success();
}

static Error verifySplit(DotOp op) {
  ArrayAttr split = op.getSplitAttr();
  if (!split)
    return Error::success();
  if (split.size() != 3)
    return makeError("expected 3 numbers in split, got {0}; give the pieces "
                     "along M, N and K",
                     split.size());
  ArrayRef<int64_t> result = op.getType().getShape().take_back(2);
  int64_t extents[] = {result[0], result[1],
                       op.getA().getType().getShape().back()};
  for (auto [index, extent] : llvm::enumerate(extents)) {
    int64_t pieces = cast<IntegerAttr>(split[index]).getInt();
    if (pieces >= 1 && extent % pieces == 0)
      continue;
    int64_t divisor = std::clamp<int64_t>(pieces, 1, extent);
    while (extent % divisor)
      --divisor;
    return makeError("expected split to divide {0} = {1} into equal pieces, "
                     "got {2}; use a divisor such as {3}",
                     "MNK"[index], extent, pieces, divisor);
  }
  return Error::success();
}

LogicalResult DotOp::verify() {
  if (Error error = verifyTilesAndOptions(*this))
    return report(*this, std::move(error));
  if (Error error = verifyChoice("via", getVia(), {"mma_sync", "wgmma"}))
    return report(*this, std::move(error));
  if (Error error = verifyChoice("precision", getPrecision(), {"ieee", "tf32"}))
    return report(*this, std::move(error));
  for (auto *check : {verifyShapes, verifyElementTypes, verifySplit})
    if (Error error = check(*this))
      return report(*this, std::move(error));
  return success();
}
