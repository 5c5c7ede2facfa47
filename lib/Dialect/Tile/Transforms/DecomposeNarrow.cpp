//===- DecomposeNarrow.cpp - Ops on narrow elements, written with casts ---===//

#include "DecomposeNarrow.h"

#include "TileConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;
using Writer = ImplicitLocOpBuilder;

static unsigned getWidth(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

/// The scalar or tile `type` with other elements.
static Type withElements(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

/// `value` with elements of `to`, which is a float if they are floats.
static Value convert(Writer &writer, Value value, Type to,
                     bool isUnsigned = false,
                     arith::RoundingModeAttr rounding = {}) {
  Type from = getElementTypeOrSelf(value);
  Type type = withElements(value.getType(), to);
  if (from == to)
    return value;
  if (from.isInteger() && !to.isInteger())
    return isUnsigned ? Value(arith::UIToFPOp::create(writer, type, value))
                      : Value(arith::SIToFPOp::create(writer, type, value));
  if (from.isInteger() && getWidth(from) > getWidth(to))
    return arith::TruncIOp::create(writer, type, value);
  if (from.isInteger())
    return isUnsigned ? Value(arith::ExtUIOp::create(writer, type, value))
                      : Value(arith::ExtSIOp::create(writer, type, value));
  if (getWidth(from) == getWidth(to))
    return convert(writer, convert(writer, value, writer.getF32Type()), to,
                   isUnsigned, rounding);
  if (getWidth(from) < getWidth(to))
    return arith::ExtFOp::create(writer, type, value);
  return arith::TruncFOp::create(writer, type, value, rounding,
                                 arith::FastMathFlagsAttr());
}

static Value getConstant(Writer &writer, Type type, double number) {
  TypedAttr value = writer.getFloatAttr(getElementTypeOrSelf(type), number);
  if (auto tile = dyn_cast<ShapedType>(type))
    value = DenseElementsAttr::get(tile, value);
  return arith::ConstantOp::create(writer, value);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static SmallVector<Value> computeInWiderType(Writer &writer, Operation *op) {
  Type wide = getWorkingFloat(op);
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands)
    if (isSmallFloat(getElementTypeOrSelf(operand)))
      operand = convert(writer, operand, wide);

  Operation *copy = writer.clone(*op);
  copy->setOperands(operands);
  SmallVector<Value> results(copy->getResults());
  for (Value &result : results) {
    if (Type small = getElementTypeOrSelf(result); isSmallFloat(small)) {
      result.setType(withElements(result.getType(), wide));
      result = convert(writer, result, small);
    }
  }
  return results;
}

/// What is subnormal in a small float is normal in a wider one.
static Value expandIsNormal(Writer &writer, math::IsNormalOp op) {
  auto small = cast<FloatType>(getElementTypeOrSelf(op.getOperand()));
  Value number = convert(writer, op.getOperand(), writer.getF32Type());
  Value least =
      getConstant(writer, number.getType(),
                  APFloat::getSmallestNormalized(small.getFloatSemantics())
                      .convertToDouble());
  Value isFinite = math::IsFiniteOp::create(writer, number);
  Value isLarge =
      arith::CmpFOp::create(writer, arith::CmpFPredicate::OGE,
                            math::AbsFOp::create(writer, number), least);
  return arith::AndIOp::create(writer, isFinite, isLarge);
}

/// The exponent of the scale of a scaling cast, as a float of the tile `type`.
static Value getPowerOfTwo(Writer &writer, Value scale, Type type) {
  Value exponent = convert(writer, scale, writer.getType<Float8E8M0FNUType>(),
                           /*isUnsigned=*/false,
                           writer.getAttr<arith::RoundingModeAttr>(
                               arith::RoundingMode::toward_zero));
  return convert(
      writer,
      convertLayout(writer, writer.getLoc(), exponent, getLayoutAttr(type)),
      getElementTypeOrSelf(type));
}

/// The product or the quotient `Op` of two floats, small or not.
template <typename Op>
static Value combine(Writer &writer, Value left, Value right) {
  Op op = Op::create(writer, left, right);
  if (!hasSmallFloats(op))
    return op;
  Value result = computeInWiderType(writer, op).front();
  op.erase();
  return result;
}

static Value expandScaling(Writer &writer, arith::ScalingExtFOp op) {
  Value number = convert(writer,
                         convertLayout(writer, writer.getLoc(), op.getIn(),
                                       getLayoutAttr(op.getType())),
                         getElementTypeOrSelf(op.getType()));
  return combine<arith::MulFOp>(
      writer, number, getPowerOfTwo(writer, op.getScale(), op.getType()));
}

static Value expandScaling(Writer &writer, arith::ScalingTruncFOp op) {
  Value quotient = combine<arith::DivFOp>(
      writer, op.getIn(),
      getPowerOfTwo(writer, op.getScale(), op.getIn().getType()));
  return convertLayout(writer, writer.getLoc(),
                       convert(writer, quotient,
                               getElementTypeOrSelf(op.getType()),
                               /*isUnsigned=*/false, op.getRoundingmodeAttr()),
                       getLayoutAttr(op.getType()));
}

//===----------------------------------------------------------------------===//
// Chains of casts
//===----------------------------------------------------------------------===//

namespace {
/// A tile whose numbers are exactly those of `source`, less `zero`.
struct Widened {
  Value source;
  bool isUnsigned = false;
  int64_t zero = 0;
};
} // namespace

/// The integers of at most 8 bits that the integers `tile` were extended from.
static std::optional<Widened> findNarrowIntegers(Value tile, bool isUnsigned) {
  Widened result{tile, isUnsigned};
  APInt zero;
  // The difference is exact, in any float type too.
  if (auto difference = tile.getDefiningOp<arith::SubIOp>();
      difference && !isUnsigned &&
      matchPattern(difference.getRhs(), m_ConstantInt(&zero)) &&
      difference.getLhs().getDefiningOp<arith::ExtUIOp>() &&
      zero.ult(std::min<Bits>(bit(zero.getBitWidth() - 1), 256)))
    result = {difference.getLhs(), false, int64_t(zero.getZExtValue())};
  while (Operation *op = result.source.getDefiningOp()) {
    if (!isa<arith::ExtUIOp>(op) &&
        (!isa<arith::ExtSIOp>(op) || result.isUnsigned))
      break;
    result.source = op->getOperand(0);
    result.isUnsigned = isa<arith::ExtUIOp>(op);
  }
  unsigned width = getWidth(result.source.getType());
  return width > 1 && width <= 8 ? std::optional(result) : std::nullopt;
}

/// The integers of at most 8 bits, or the small floats, that the cast `op`
/// gives exactly.
static std::optional<Widened> findNarrowSource(Operation *op) {
  if (!op || op->getNumResults() != 1 || op->getNumOperands() != 1)
    return std::nullopt;
  Value source = op->getOperand(0);
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (!isa<FloatType>(to) || getWidth(to) < 16)
    return std::nullopt;
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return findNarrowIntegers(source, isa<arith::UIToFPOp>(op));
  Type from = getElementTypeOrSelf(source);
  if (isa<arith::ExtFOp>(op) && isSmallFloat(from) &&
      !isa<Float8E8M0FNUType>(from))
    return Widened{source};
  return std::nullopt;
}

/// The cast `op` of a tile, straight from the narrow elements that its operand
/// was widened from. Null if there are none.
static Value shortenCasts(Writer &writer, Operation *op) {
  Type type = op->getResultTypes().front();
  if (!isa<RankedTensorType>(type) || getWidth(type) < 16)
    return {};
  Value operand = op->getOperand(0);
  std::optional<Widened> narrow = findNarrowSource(
      isa<arith::ExtFOp, arith::TruncFOp>(op) ? operand.getDefiningOp() : op);
  if (!narrow || narrow->source == operand)
    return {};
  Value result = convert(writer, narrow->source, getElementTypeOrSelf(type),
                         narrow->isUnsigned);
  if (narrow->zero == 0)
    return result;
  return arith::SubFOp::create(writer, result,
                               getConstant(writer, type, narrow->zero));
}

//===----------------------------------------------------------------------===//
// Dequantization
//===----------------------------------------------------------------------===//

/// Repeats each element of `groups` along `dim`, to the `extent`.
static Value repeat(Writer &writer, Value groups, unsigned dim,
                    int64_t extent) {
  auto type = cast<RankedTensorType>(groups.getType());
  auto getType = [&](ArrayRef<int64_t> shape) {
    return RankedTensorType::get(shape, type.getElementType());
  };
  SmallVector<int64_t> shape(type.getShape()), whole = shape;
  int64_t count = std::exchange(whole[dim], extent);
  if (count == extent)
    return groups;
  if (count == 1)
    return BroadcastOp::create(writer, getType(whole), groups);

  if (shape.size() == kMaxRank) {
    shape = {llvm::product_of(ArrayRef(shape).take_front(dim + 1)),
             llvm::product_of(ArrayRef(shape).drop_front(dim + 1))};
    dim = 0;
  }
  shape.insert(shape.begin() + dim + 1, 1);
  groups = ReshapeOp::create(writer, getType(shape), groups);
  shape[dim + 1] = extent / count;
  groups = BroadcastOp::create(writer, getType(shape), groups);
  return ReshapeOp::create(writer, getType(whole), groups);
}

static Value expandDequantize(Writer &writer, DequantizeOp op) {
  RankedTensorType type = op.getType();
  auto widen = [&](Value tile) {
    return convert(writer, tile, type.getElementType(), op.getIsUnsigned());
  };
  auto spread = [&](Value groups) {
    groups = widen(groups);
    for (auto [dim, extent] : llvm::enumerate(type.getShape()))
      groups = repeat(writer, groups, dim, extent);
    return convertLayout(writer, writer.getLoc(), groups, type.getEncoding());
  };
  Value result = widen(convertLayout(writer, writer.getLoc(), op.getSource(),
                                     type.getEncoding()));
  if (op.getZeros())
    result = arith::SubFOp::create(writer, result, spread(op.getZeros()));
  return arith::MulFOp::create(writer, result, spread(op.getScales()));
}

//===----------------------------------------------------------------------===//
// Dots
//===----------------------------------------------------------------------===//

/// The narrowest type that holds both `a` and `b` and that dots are emitted
/// for.
static Type getCommonType(Writer &writer, Type a, Type b, Type sum) {
  if (getWidth(a) < getWidth(b))
    std::swap(a, b);
  if (sum.isInteger())
    return writer.getIntegerType(std::max(getWidth(a), 8u));
  bool needsRange = isa<Float8E8M0FNUType>(a) || isa<Float8E8M0FNUType>(b);
  if (getWidth(a) >= 16)
    return needsRange && a.isF16() ? writer.getF32Type() : a;
  return needsRange || sum.isBF16() ? Type(writer.getBF16Type())
                                    : Type(writer.getF16Type());
}

static Value widenDot(Writer &writer, DotOp op, const Target &target) {
  Type a = op.getA().getType().getElementType();
  Type b = op.getB().getType().getElementType();
  Type sum = op.getType().getElementType();
  bool staysFp8 = isFp8(a) && isFp8(b) && target.hasFp8Mma();
  Type common = staysFp8 ? a : getCommonType(writer, a, b, sum);
  Type wideSum = sum;
  if (isSmallFloat(sum) || (sum != common && getWidth(sum) <= getWidth(common)))
    wideSum =
        sum.isInteger() ? Type(writer.getI32Type()) : Type(writer.getF32Type());
  if (wideSum == sum && (staysFp8 || (a == common && b == common)))
    return {};

  auto widen = [&](Value operand, bool isUnsigned) {
    auto type = cast<ShapedType>(operand.getType());
    if (staysFp8 || type.getElementType() == common)
      return operand;
    if (isa<SharedType>(type))
      operand = LocalLoadOp::create(
          writer, RankedTensorType::get(type.getShape(), type.getElementType()),
          operand);
    return convert(writer, operand, common, isUnsigned);
  };
  SmallVector<Value> operands = {widen(op.getA(), op.getUnsignedA()),
                                 widen(op.getB(), op.getUnsignedB()),
                                 convert(writer, op.getC(), wideSum)};
  auto wide = cast<DotOp>(writer.clone(*op));
  wide->setOperands(operands);
  wide.getResult().setType(cast<RankedTensorType>(operands.back().getType()));
  if (!common.isInteger()) {
    wide.removeUnsignedAAttr();
    wide.removeUnsignedBAttr();
  }
  return convert(writer, wide, sum);
}

/// Other tensors can be neither converted nor made from a constant.
static bool hasOnlyTiles(Operation *op) {
  auto isOtherTensor = [&](Type type) {
    auto tile = dyn_cast<RankedTensorType>(type);
    return tile ? errorToBool(verifyTile(tile, op)) : isa<TensorType>(type);
  };
  return llvm::none_of(op->getOperandTypes(), isOtherTensor) &&
         llvm::none_of(op->getResultTypes(), isOtherTensor);
}

SmallVector<Value> tile::detail::decomposeNarrowOp(Operation *op,
                                                   const Target &target) {
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp, math::IsNormalOp>(op) &&
      !hasOnlyTiles(op))
    return {};
  Writer writer(op->getLoc(), op);
  Value result =
      llvm::TypeSwitch<Operation *, Value>(op)
          .Case([&](DequantizeOp op) { return expandDequantize(writer, op); })
          .Case([&](DotOp op) { return widenDot(writer, op, target); })
          .Case<arith::ScalingExtFOp, arith::ScalingTruncFOp>(
              [&](auto op) { return expandScaling(writer, op); })
          .Case<arith::SIToFPOp, arith::UIToFPOp, arith::ExtFOp,
                arith::TruncFOp>(
              [&](Operation *op) { return shortenCasts(writer, op); })
          .Case([&](math::IsNormalOp op) {
            return hasSmallFloats(op) ? expandIsNormal(writer, op) : Value();
          })
          .Default([](Operation *) { return Value(); });
  if (result)
    return {result};
  return computesOnSmallFloats(op) ? computeInWiderType(writer, op)
                                   : SmallVector<Value>();
}
