//===- FloatFunctions.cpp - IEEE arithmetic -------------------------------===//
//
// Narrow floats are computed as doubles and rounded once. A double has more
// than twice their digits, which makes that exact for +, -, *, / and sqrt.
// Where it does not (fma, conversion from i64), the double is rounded to odd.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "llvm/ADT/StringMap.h"

#include <bit>
#include <cmath>

using namespace tile;
using namespace tile::sim;

static constexpr uint64_t kCanonicalDoubleNaN = 0xfff8000000000000;

static double getPowerOfTwo(int exponent) {
  return std::bit_cast<double>(uint64_t(exponent + 1023) << 52);
}

double sim::decodeFloat(uint64_t bits, ScalarType type) {
  if (type.width == 64)
    return std::bit_cast<double>(bits);
  if (type.width == 32 || type.isBFloat)
    return std::bit_cast<float>(uint32_t(bits << (32 - type.width)));

  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude;
  if (exponent == 31)
    magnitude = fraction ? NAN : INFINITY;
  else if (exponent == 0)
    magnitude = fraction * getPowerOfTwo(-24);
  else
    magnitude = (1024 + fraction) * getPowerOfTwo(exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/// Rounds a number to 16 bits, of which `fractionBits` follow the exponent.
static uint64_t encode16Bits(double value, int fractionBits) {
  int bias = (1 << (14 - fractionBits)) - 1;
  uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  double magnitude = std::fabs(value);
  int exponent = int(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023;
  if (exponent > bias)
    return sign | uint64_t(2 * bias + 1) << fractionBits;
  exponent = std::max(exponent, 1 - bias);
  // The leading digit, and a carry out of it, add to the exponent's field.
  uint64_t digits =
      std::llrint(magnitude * getPowerOfTwo(fractionBits - exponent));
  return sign | ((uint64_t(exponent + bias - 1) << fractionBits) + digits);
}

uint64_t sim::encodeFloat(double value, ScalarType type) {
  if (std::isnan(value))
    return type.width == 64 ? kCanonicalDoubleNaN : llvm::maxIntN(type.width);
  if (type.width == 64)
    return std::bit_cast<uint64_t>(value);
  if (type.width == 32)
    return std::bit_cast<uint32_t>(float(value));
  return encode16Bits(value, type.isBFloat ? 7 : 10);
}

/// Rounds `nearest + error` to odd, so that a second rounding is right.
static double roundToOdd(double nearest, double error) {
  auto bits = std::bit_cast<uint64_t>(nearest);
  if (error == 0 || bits & 1 || !std::isfinite(nearest))
    return nearest;
  return std::bit_cast<double>((error > 0) == (nearest > 0) ? bits + 1
                                                            : bits - 1);
}

static double multiplyAdd(double a, double b, double c, ScalarType type) {
  if (type.width == 64)
    return std::fma(a, b, c);
  // The product is exact, and Knuth's two-sum gives the error of the sum.
  double product = a * b;
  double sum = product + c;
  double rounded = sum - product;
  return roundToOdd(sum, (product - (sum - rounded)) + (c - rounded));
}

/// These order -0 before +0, and prefer a number to a NaN.
static double minNumber(double a, double b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
static double maxNumber(double a, double b) { return -minNumber(-a, -b); }

namespace {
struct FloatLane {
  double a, b, c;
  ScalarType result;
};
} // namespace

/// A function that returns a double gives a float, any other an integer.
template <typename Function>
static void mapFloats(Register &result, const LaneOperands &operands) {
  ScalarType source = operands.source, type = operands.result;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    auto value =
        Function()(FloatLane{decodeFloat(operands.a[lane], source),
                             decodeFloat(operands.b[lane], source),
                             decodeFloat(operands.c[lane], source), type});
    if constexpr (std::is_same_v<decltype(value), double>)
      result[lane] = encodeFloat(value, type);
    else
      result[lane] = value;
  }
}

static uint64_t toInteger(double value, unsigned width, bool isSigned) {
  if (std::isnan(value))
    return 0;
  double limit = getPowerOfTwo(width - isSigned);
  if (value >= limit)
    return isSigned ? llvm::maxIntN(width) : llvm::maxUIntN(width);
  if (!isSigned)
    return value > 0 ? uint64_t(value) : 0;
  return int64_t(std::max(value, -limit)) & llvm::maxUIntN(width);
}

template <bool IsSigned>
static void fromInteger(Register &result, const LaneOperands &operands) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    __int128 exact = operands.a[lane];
    if (IsSigned)
      exact = llvm::SignExtend64(operands.a[lane], operands.source.width);
    auto value = double(exact);
    if (operands.result.width < 64)
      value = roundToOdd(value, double(exact - __int128(value)));
    result[lane] = encodeFloat(value, operands.result);
  }
}

LaneFunction sim::findFloatFunction(StringRef name) {
#define LANES(...)                                                             \
  mapFloats<decltype([](const FloatLane &x) { return __VA_ARGS__; })>
  static const llvm::StringMap<LaneFunction> functions = {
      {"llvm.fadd", LANES(x.a + x.b)},
      {"llvm.fsub", LANES(x.a - x.b)},
      {"llvm.fmul", LANES(x.a * x.b)},
      {"llvm.fdiv", LANES(x.a / x.b)},
      {"llvm.fpext", LANES(x.a)},
      {"llvm.fptrunc", LANES(x.a)},
      {"llvm.fptosi", LANES(toInteger(x.a, x.result.width, true))},
      {"llvm.fptoui", LANES(toInteger(x.a, x.result.width, false))},
      {"llvm.sitofp", fromInteger<true>},
      {"llvm.uitofp", fromInteger<false>},
      {"llvm.fcmp._false", LANES(false)},
      {"llvm.fcmp._true", LANES(true)},
      {"llvm.fcmp.oeq", LANES(x.a == x.b)},
      {"llvm.fcmp.one", LANES(x.a < x.b || x.a > x.b)},
      {"llvm.fcmp.olt", LANES(x.a < x.b)},
      {"llvm.fcmp.ole", LANES(x.a <= x.b)},
      {"llvm.fcmp.ogt", LANES(x.a > x.b)},
      {"llvm.fcmp.oge", LANES(x.a >= x.b)},
      {"llvm.fcmp.ord", LANES(!std::isunordered(x.a, x.b))},
      {"llvm.fcmp.ueq", LANES(!(x.a < x.b || x.a > x.b))},
      {"llvm.fcmp.une", LANES(x.a != x.b)},
      {"llvm.fcmp.ult", LANES(!(x.a >= x.b))},
      {"llvm.fcmp.ule", LANES(!(x.a > x.b))},
      {"llvm.fcmp.ugt", LANES(!(x.a <= x.b))},
      {"llvm.fcmp.uge", LANES(!(x.a < x.b))},
      {"llvm.fcmp.uno", LANES(std::isunordered(x.a, x.b))},
      {"llvm.intr.fma", LANES(multiplyAdd(x.a, x.b, x.c, x.result))},
      {"llvm.intr.fmuladd", LANES(multiplyAdd(x.a, x.b, x.c, x.result))},
      {"llvm.intr.sqrt", LANES(std::sqrt(x.a))},
      {"llvm.intr.floor", LANES(std::floor(x.a))},
      {"llvm.intr.ceil", LANES(std::ceil(x.a))},
      {"llvm.intr.trunc", LANES(std::trunc(x.a))},
      {"llvm.intr.round", LANES(std::round(x.a))},
      {"llvm.intr.roundeven", LANES(std::rint(x.a))},
      {"llvm.intr.rint", LANES(std::rint(x.a))},
      {"llvm.intr.minnum", LANES(minNumber(x.a, x.b))},
      {"llvm.intr.maxnum", LANES(maxNumber(x.a, x.b))},
      {"llvm.intr.minimum",
       LANES(std::isunordered(x.a, x.b) ? NAN : minNumber(x.a, x.b))},
      {"llvm.intr.maximum",
       LANES(std::isunordered(x.a, x.b) ? NAN : maxNumber(x.a, x.b))},

      // A GPU approximates these; here they are as exact as the host's libm.
      {"llvm.nvvm.div.full", LANES(x.a / x.b)},
      {"llvm.nvvm.ex2.approx.f32", LANES(std::exp2(x.a))},
      {"llvm.nvvm.ex2.approx.ftz.f32", LANES(x.a < -126 ? 0 : std::exp2(x.a))},
      {"llvm.nvvm.lg2.approx.f", LANES(std::log2(x.a))},
      {"llvm.nvvm.rsqrt.approx.f", LANES(1 / std::sqrt(x.a))},
      {"__nv_acos", LANES(std::acos(x.a))},
      {"__nv_acosh", LANES(std::acosh(x.a))},
      {"__nv_asin", LANES(std::asin(x.a))},
      {"__nv_asinh", LANES(std::asinh(x.a))},
      {"__nv_atan", LANES(std::atan(x.a))},
      {"__nv_atanh", LANES(std::atanh(x.a))},
      {"__nv_cbrt", LANES(std::cbrt(x.a))},
      {"__nv_cos", LANES(std::cos(x.a))},
      {"__nv_cosh", LANES(std::cosh(x.a))},
      {"__nv_erf", LANES(std::erf(x.a))},
      {"__nv_erfc", LANES(std::erfc(x.a))},
      {"__nv_exp", LANES(std::exp(x.a))},
      {"__nv_exp2", LANES(std::exp2(x.a))},
      {"__nv_expm1", LANES(std::expm1(x.a))},
      {"__nv_log", LANES(std::log(x.a))},
      {"__nv_log10", LANES(std::log10(x.a))},
      {"__nv_log1p", LANES(std::log1p(x.a))},
      {"__nv_log2", LANES(std::log2(x.a))},
      {"__nv_sin", LANES(std::sin(x.a))},
      {"__nv_sinh", LANES(std::sinh(x.a))},
      {"__nv_tan", LANES(std::tan(x.a))},
      {"__nv_tanh", LANES(std::tanh(x.a))},
      {"__nv_atan2", LANES(std::atan2(x.a, x.b))},
      {"__nv_pow", LANES(std::pow(x.a, x.b))},
      {"__nv_rsqrt", LANES(1 / std::sqrt(x.a))},
  };
#undef LANES
  return functions.lookup(name);
}
