//===- Elementwise.cpp - The arith and math ops ---------------------------===//
//
// Floats are computed as doubles and then rounded. A double has more than twice
// the precision of each narrower type, so for the basic operations that gives
// the same bits as rounding once.
//
//===----------------------------------------------------------------------===//

#include "Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringMap.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace tile::interpreter;

namespace {
constexpr unsigned kMaxOperands = 3;

/// The operands of one element.
struct Operands {
  OpResult result;
  Format resultFormat;
  std::array<Format, kMaxOperands> formats;
  std::array<uint64_t, kMaxOperands> bits = {};

  /// Operand `i` as unsigned, as signed and as a float.
  uint64_t u(unsigned i) const { return bits[i]; }
  int64_t s(unsigned i) const { return formats[i].toSigned(bits[i]); }
  double f(unsigned i) const { return formats[i].toDouble(bits[i]); }

  APInt getAPInt(unsigned i) const {
    return APInt(formats[i].getWidth(), bits[i]);
  }
  APFloat getAPFloat(unsigned i) const { return formats[i].toAPFloat(bits[i]); }
  bool isFirstResult() const { return result.getResultNumber() == 0; }

  /// The second operand, or 1 where dividing by it is undefined.
  uint64_t getUnsignedDivisor() const { return u(1) ? u(1) : 1; }
  int64_t getSignedDivisor() const {
    bool overflows = u(0) == formats[0].getSignBit() && s(1) == -1;
    return s(1) == 0 || overflows ? 1 : s(1);
  }
};

/// One op, as a function to the result's bits or to its value.
struct Rule {
  uint64_t (*getBits)(const Operands &) = nullptr;
  double (*getValue)(const Operands &) = nullptr;
  /// Whether a device's library may be a little off.
  bool isApproximate = false;

  uint64_t operator()(const Operands &x) const {
    return getBits ? x.resultFormat.truncate(getBits(x))
                   : x.resultFormat.fromDouble(getValue(x));
  }
};
} // namespace

static uint64_t toBits(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

/// APFloat saturates, and gives zero for a NaN.
static uint64_t convertToInteger(const Operands &x, bool isSigned) {
  llvm::APSInt result(x.resultFormat.getWidth(), !isSigned);
  bool isExact = false;
  APFloat(x.f(0)).convertToInteger(result, APFloat::rmTowardZero, &isExact);
  return result.getZExtValue();
}

static llvm::RoundingMode getRoundingMode(const Operands &x) {
  auto op = cast<arith::ArithRoundingModeInterface>(x.result.getOwner());
  arith::RoundingModeAttr mode = op.getRoundingModeAttr();
  switch (mode ? mode.getValue() : arith::RoundingMode::to_nearest_even) {
  case arith::RoundingMode::downward:
    return APFloat::rmTowardNegative;
  case arith::RoundingMode::upward:
    return APFloat::rmTowardPositive;
  case arith::RoundingMode::toward_zero:
    return APFloat::rmTowardZero;
  case arith::RoundingMode::to_nearest_away:
    return APFloat::rmNearestTiesToAway;
  case arith::RoundingMode::to_nearest_even:
    break;
  }
  return APFloat::rmNearestTiesToEven;
}

static double roundTo(Format format, double value) {
  return format.toDouble(format.fromDouble(value));
}

/// The exponent of a scaling cast's scale, as a power of two in `format`.
static double getScale(const Operands &x, Format format) {
  Format exponent(Float8E8M0FNUType::get(x.result.getContext()));
  return roundTo(format, exponent.toDouble(exponent.fromDouble(
                             x.f(1), APFloat::rmTowardZero)));
}

static uint64_t scaleAndTruncate(const Operands &x) {
  double quotient = roundTo(x.formats[0], x.f(0) / getScale(x, x.formats[0]));
  return x.resultFormat.fromDouble(quotient, getRoundingMode(x));
}

static uint64_t fuseMultiplyAdd(const Operands &x) {
  if (x.resultFormat.getWidth() <= 8)
    return x.resultFormat.fromDouble(std::fma(x.f(0), x.f(1), x.f(2)));
  APFloat value = x.getAPFloat(0);
  value.fusedMultiplyAdd(x.getAPFloat(1), x.getAPFloat(2),
                         APFloat::rmNearestTiesToEven);
  return toBits(value);
}

static uint64_t raiseInteger(const Operands &x) {
  if (x.s(1) < 0 && x.s(0) != 1 && x.s(0) != -1)
    return 0;
  uint64_t result = 1;
  for (uint64_t base = x.u(0), rest = x.u(1); rest; rest >>= 1, base *= base)
    if (rest & 1)
      result *= base;
  return result;
}

template <typename CompareOp>
static auto getPredicate(const Operands &x) {
  return cast<CompareOp>(x.result.getOwner()).getPredicate();
}

#define BITS(expression)                                                       \
  Rule {                                                                       \
    [](const Operands &x) -> uint64_t { return (expression); }                 \
  }
#define VALUE(expression)                                                      \
  Rule {                                                                       \
    nullptr, [](const Operands &x) -> double { return (expression); }          \
  }
#define NEAR(expression)                                                       \
  Rule {                                                                       \
    nullptr, [](const Operands &x) -> double { return (expression); }, true    \
  }

static const llvm::StringMap<Rule> &getRules() {
  using namespace llvm::APIntOps;
  static const llvm::StringMap<Rule> kRules = {
      {"arith.addi", BITS(x.u(0) + x.u(1))},
      {"arith.subi", BITS(x.u(0) - x.u(1))},
      {"arith.muli", BITS(x.u(0) * x.u(1))},
      {"arith.divui", BITS(x.u(0) / x.getUnsignedDivisor())},
      {"arith.remui", BITS(x.u(0) % x.getUnsignedDivisor())},
      {"arith.divsi", BITS(x.s(0) / x.getSignedDivisor())},
      {"arith.remsi", BITS(x.s(0) % x.getSignedDivisor())},
      {"arith.ceildivui",
       BITS(llvm::divideCeil(x.u(0), x.getUnsignedDivisor()))},
      {"arith.ceildivsi",
       BITS(llvm::divideCeilSigned(x.s(0), x.getSignedDivisor()))},
      {"arith.floordivsi",
       BITS(llvm::divideFloorSigned(x.s(0), x.getSignedDivisor()))},
      {"arith.addui_extended",
       BITS(x.isFirstResult()
                ? x.u(0) + x.u(1)
                : x.formats[0].truncate(x.u(0) + x.u(1)) < x.u(0))},
      {"arith.mului_extended",
       BITS(x.isFirstResult()
                ? x.u(0) * x.u(1)
                : mulhu(x.getAPInt(0), x.getAPInt(1)).getZExtValue())},
      {"arith.mulsi_extended",
       BITS(x.isFirstResult()
                ? x.u(0) * x.u(1)
                : mulhs(x.getAPInt(0), x.getAPInt(1)).getZExtValue())},
      {"arith.andi", BITS(x.u(0) & x.u(1))},
      {"arith.ori", BITS(x.u(0) | x.u(1))},
      {"arith.xori", BITS(x.u(0) ^ x.u(1))},
      {"arith.shli", BITS(x.u(1) < 64 ? x.u(0) << x.u(1) : 0)},
      {"arith.shrui", BITS(x.u(1) < 64 ? x.u(0) >> x.u(1) : 0)},
      {"arith.shrsi", BITS(x.s(0) >> std::min<uint64_t>(x.u(1), 63))},
      {"arith.maxui", BITS(std::max(x.u(0), x.u(1)))},
      {"arith.minui", BITS(std::min(x.u(0), x.u(1)))},
      {"arith.maxsi", BITS(std::max(x.s(0), x.s(1)))},
      {"arith.minsi", BITS(std::min(x.s(0), x.s(1)))},
      {"arith.cmpi",
       BITS(arith::applyCmpPredicate(getPredicate<arith::CmpIOp>(x),
                                     x.getAPInt(0), x.getAPInt(1)))},
      {"arith.select", BITS(x.u(0) ? x.u(1) : x.u(2))},
      {"math.absi", BITS(x.s(0) < 0 ? -x.u(0) : x.u(0))},
      {"math.ctlz", BITS(x.getAPInt(0).countl_zero())},
      {"math.cttz", BITS(x.getAPInt(0).countr_zero())},
      {"math.ctpop", BITS(std::popcount(x.u(0)))},
      {"math.ipowi", BITS(raiseInteger(x))},

      {"arith.bitcast", BITS(x.u(0))},
      {"arith.trunci", BITS(x.u(0))},
      {"arith.extui", BITS(x.u(0))},
      {"arith.extsi", BITS(x.s(0))},
      {"arith.index_castui", BITS(x.u(0))},
      {"arith.index_cast", BITS(x.s(0))},
      {"arith.uitofp",
       BITS(x.resultFormat.fromInteger(x.getAPInt(0), /*isSigned=*/false))},
      {"arith.sitofp",
       BITS(x.resultFormat.fromInteger(x.getAPInt(0), /*isSigned=*/true))},
      {"arith.fptoui", BITS(convertToInteger(x, /*isSigned=*/false))},
      {"arith.fptosi", BITS(convertToInteger(x, /*isSigned=*/true))},
      {"arith.extf", VALUE(x.f(0))},
      {"arith.truncf",
       BITS(x.resultFormat.fromDouble(x.f(0), getRoundingMode(x)))},
      {"arith.scaling_extf",
       VALUE(roundTo(x.resultFormat, x.f(0)) * getScale(x, x.resultFormat))},
      {"arith.scaling_truncf", BITS(scaleAndTruncate(x))},

      {"arith.addf", VALUE(x.f(0) + x.f(1))},
      {"arith.subf", VALUE(x.f(0) - x.f(1))},
      {"arith.mulf", VALUE(x.f(0) * x.f(1))},
      {"arith.divf", VALUE(x.f(0) / x.f(1))},
      {"arith.remf", VALUE(std::fmod(x.f(0), x.f(1)))},
      {"arith.negf", VALUE(-x.f(0))},
      {"arith.maximumf",
       BITS(toBits(maximum(x.getAPFloat(0), x.getAPFloat(1))))},
      {"arith.minimumf",
       BITS(toBits(minimum(x.getAPFloat(0), x.getAPFloat(1))))},
      {"arith.maxnumf",
       BITS(toBits(maximumnum(x.getAPFloat(0), x.getAPFloat(1))))},
      {"arith.minnumf",
       BITS(toBits(minimumnum(x.getAPFloat(0), x.getAPFloat(1))))},
      {"arith.cmpf",
       BITS(arith::applyCmpPredicate(getPredicate<arith::CmpFOp>(x),
                                     x.getAPFloat(0), x.getAPFloat(1)))},
      {"math.absf", VALUE(std::abs(x.f(0)))},
      {"math.copysign", VALUE(std::copysign(x.f(0), x.f(1)))},
      {"math.clampf",
       BITS(toBits(minimum(maximum(x.getAPFloat(0), x.getAPFloat(1)),
                           x.getAPFloat(2))))},
      {"math.fma", BITS(fuseMultiplyAdd(x))},
      {"math.sqrt", VALUE(std::sqrt(x.f(0)))},
      {"math.ceil", VALUE(std::ceil(x.f(0)))},
      {"math.floor", VALUE(std::floor(x.f(0)))},
      {"math.trunc", VALUE(std::trunc(x.f(0)))},
      {"math.round", VALUE(std::round(x.f(0)))},
      {"math.roundeven", VALUE(std::nearbyint(x.f(0)))},
      {"math.isfinite", BITS(std::isfinite(x.f(0)))},
      {"math.isinf", BITS(std::isinf(x.f(0)))},
      {"math.isnan", BITS(std::isnan(x.f(0)))},
      {"math.isnormal", BITS(x.getAPFloat(0).isNormal())},

      {"math.acos", NEAR(std::acos(x.f(0)))},
      {"math.acosh", NEAR(std::acosh(x.f(0)))},
      {"math.asin", NEAR(std::asin(x.f(0)))},
      {"math.asinh", NEAR(std::asinh(x.f(0)))},
      {"math.atan", NEAR(std::atan(x.f(0)))},
      {"math.atan2", NEAR(std::atan2(x.f(0), x.f(1)))},
      {"math.atanh", NEAR(std::atanh(x.f(0)))},
      {"math.cbrt", NEAR(std::cbrt(x.f(0)))},
      {"math.cos", NEAR(std::cos(x.f(0)))},
      {"math.cosh", NEAR(std::cosh(x.f(0)))},
      {"math.erf", NEAR(std::erf(x.f(0)))},
      {"math.erfc", NEAR(std::erfc(x.f(0)))},
      {"math.exp", NEAR(std::exp(x.f(0)))},
      {"math.exp2", NEAR(std::exp2(x.f(0)))},
      {"math.expm1", NEAR(std::expm1(x.f(0)))},
      {"math.fpowi", NEAR(std::pow(x.f(0), double(x.s(1))))},
      {"math.log", NEAR(std::log(x.f(0)))},
      {"math.log10", NEAR(std::log10(x.f(0)))},
      {"math.log1p", NEAR(std::log1p(x.f(0)))},
      {"math.log2", NEAR(std::log2(x.f(0)))},
      {"math.powf", NEAR(std::pow(x.f(0), x.f(1)))},
      {"math.rsqrt", NEAR(1 / std::sqrt(x.f(0)))},
      {"math.sin", NEAR(std::sin(x.f(0)))},
      {"math.sincos",
       NEAR(x.isFirstResult() ? std::sin(x.f(0)) : std::cos(x.f(0)))},
      {"math.sinh", NEAR(std::sinh(x.f(0)))},
      {"math.tan", NEAR(std::tan(x.f(0)))},
      {"math.tanh", NEAR(std::tanh(x.f(0)))},
  };
  return kRules;
}

#undef BITS
#undef VALUE
#undef NEAR

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// How far a device may be off although its operands are right, in units of the
/// result's last place.
static double getUlps(Operation *op, const Rule &rule, Format format) {
  auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      fastMath ? fastMath.getFastMathFlagsAttr() : nullptr;
  bool isFast = flags && flags.getValue() != arith::FastMathFlags::none;
  if (!format.isFloat() || !(rule.isApproximate || isFast))
    return 0;
  // Devices compute the narrower types in f32.
  return format.getWidth() < 32 ? 1 : 8;
}

/// In f32, `exp` rounds a product with its argument before it raises 2 to it.
static double getExtraUlps(Operation *op, const Operands &x) {
  bool isAffected = op->getName().getStringRef() == "math.exp" &&
                    x.resultFormat.getWidth() == 32 && std::isfinite(x.f(0));
  constexpr double kUnderflow = 104;
  return isAffected ? std::min(std::abs(x.f(0)), kUnderflow) : 0;
}

/// With `afn`, a subnormal result of `exp` or `exp2` in f32 may become zero.
static double getFlushError(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name != "math.exp" && name != "math.exp2")
    return 0;
  arith::FastMathFlagsAttr flags =
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  bool flushes =
      flags && bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::afn);
  return flushes ? std::numeric_limits<float>::min() : 0;
}

static double getDistance(Format format, uint64_t left, uint64_t right) {
  if (left == right)
    return 0;
  if (!format.isFloat())
    return std::abs(double(format.toSigned(format.truncate(left - right))));
  double x = format.toDouble(left), y = format.toDouble(right);
  if (std::isnan(x) || std::isnan(y))
    return std::isnan(x) && std::isnan(y) ? 0 : INFINITY;
  return std::max(std::abs(x - y), std::numeric_limits<double>::min());
}

/// How far the result moves when each operand moves within its error. Errors
/// are small, so the extremes lie at the ends of their ranges.
static double propagateErrors(const Rule &rule, const Operands &exact,
                              ArrayRef<float> errors) {
  uint64_t expected = rule(exact);
  double result = 0;
  for (unsigned corner = 0; corner < 1u << errors.size(); ++corner) {
    Operands moved = exact;
    for (auto [i, error] : llvm::enumerate(errors)) {
      if (error == 0)
        continue;
      Format format = exact.formats[i];
      bool isUp = corner >> i & 1;
      if (format.getWidth() == 1)
        moved.bits[i] = isUp;
      else if (!format.isFloat() || std::isinf(error))
        return INFINITY;
      else
        moved.bits[i] = format.fromDouble(exact.f(i) + (isUp ? error : -error));
    }
    result = std::max(result,
                      getDistance(exact.resultFormat, expected, rule(moved)));
  }
  return result;
}

bool tile::interpreter::isElementwise(Operation *op) {
  return getRules().contains(op->getName().getStringRef());
}

FailureOr<Tile> tile::interpreter::evaluateElementwise(
    OpResult result, ArrayRef<const Tile *> operands, bool tracksErrors) {
  Operation *op = result.getOwner();
  const Rule &rule = getRules().at(op->getName().getStringRef());
  Operands x{result, Format(result.getType())};

  size_t size = 1;
  bool hasErrors = false;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    x.formats[i] = Format(op->getOperand(i).getType());
    size = std::max(size, operand->bits.size());
    hasErrors |= !operand->errors.empty();
  }
  double ulps = tracksErrors ? getUlps(op, rule, x.resultFormat) : 0;
  double flushError = getFlushError(op);

  Tile tile(size);
  SmallVector<float, kMaxOperands> errors(operands.size());
  for (size_t element = 0; element < size; ++element) {
    for (auto [i, operand] : llvm::enumerate(operands)) {
      // A select may have one condition for all.
      size_t index = operand->bits.size() == 1 ? 0 : element;
      x.bits[i] = operand->bits[index];
      errors[i] = operand->getError(index);
    }
    tile.bits[element] = rule(x);
    double error = hasErrors ? propagateErrors(rule, x, errors) : 0;
    if (ulps != 0)
      if (double value = x.resultFormat.toDouble(tile.bits[element]);
          std::isfinite(value))
        error += (ulps + getExtraUlps(op, x)) * x.resultFormat.getUlp(value) +
                 flushError;
    tile.setError(element, error);
  }
  return tile;
}
