//===- DotOp.cpp - Matrix products ----------------------------------------===//

#include "OpRules.h"

#include "tile/Support/Limits.h"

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

/// Checks the type of one operand's elements against that of the sums.
static Error verifyInput(Type input, Type sum, bool isFloatDot) {
  if (input.isIndex() || input.isInteger(1))
    return makeError("expected operands of a float type or of i2 to i64, got "
                     "{0}; cast them first",
                     input);
  bool isWider = !sum.isIndex() && sum.isInteger() != isFloatDot &&
                 sum.getIntOrFloatBitWidth() > input.getIntOrFloatBitWidth();
  if (!isWider && (sum != input || sum.isInteger() == isFloatDot))
    return makeError(
        "expected an accumulator of {0}a wider {1} type, got "
        "{2}; cast the result instead",
        input.isInteger() == isFloatDot ? "" : formatv("{0} or ", input).str(),
        isFloatDot ? "float" : "integer", sum);
  return Error::success();
}

/// Whether the numbers of `narrow` may be multiplied by those of `other`.
static bool isWidenedFor(Type narrow, Type other) {
  return narrow.isIntOrFloat() && narrow.getIntOrFloatBitWidth() <= 8 &&
         (narrow.isInteger() || !other.isInteger());
}

static Error verifyElementTypes(DotOp op) {
  Type a = op.getA().getType().getElementType();
  Type b = op.getB().getType().getElementType();
  if (a != b && !isWidenedFor(a, b) && !isWidenedFor(b, a))
    return verifySameElementType(op.getA().getType(), op.getB().getType());
  for (auto [input, isUnsigned] :
       {std::pair(a, op.getUnsignedA()), std::pair(b, op.getUnsignedB())}) {
    if (Error error = verifyInput(input, op.getType().getElementType(),
                                  isa<FloatType>(a) || isa<FloatType>(b)))
      return error;
    if (isUnsigned && !input.isInteger())
      return makeError("expected integer operands with unsigned_a or "
                       "unsigned_b, got {0}; drop the option",
                       input);
  }
  if (op.getPrecision() == "tf32" && !a.isF32() && !b.isF32())
    return makeError("expected f32 operands with precision = \"tf32\", got "
                     "{0}; drop the option",
                     a);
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
    int64_t divisor = std::clamp<int64_t>(pieces, 1, kMaxPieces);
    while (extent % divisor)
      --divisor;
    return makeError("expected split to divide {0} = {1} into equal pieces, "
                     "got {2}; use a divisor such as {3}",
                     "MNK"[index], extent, pieces, divisor);
  }
  return Error::success();
}

static Error verifyDot(DotOp op) {
  if (Error error = verifyChoice("via", op.getVia(), {"mma_sync", "wgmma"}))
    return error;
  if (Error error =
          verifyChoice("precision", op.getPrecision(), {"ieee", "tf32"}))
    return error;
  if (Error error = verifyProductShapes(op.getA().getType(),
                                        op.getB().getType(), op.getType()))
    return error;
  if (Error error = verifyElementTypes(op))
    return error;
  return verifySplit(op);
}

LogicalResult DotOp::verify() { return verifyWith(*this, verifyDot); }
