//===- Values.cpp - Tiles and the formats of their elements ---------------===//

#include "Values.h"

#include "mlir/IR/TypeUtilities.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace tile::interpreter;

Format::Format(Type type) {
  type = getElementTypeOrSelf(type);
  if (type.isIntOrFloat())
    width = type.getIntOrFloatBitWidth();
  if (auto floatType = dyn_cast<FloatType>(type))
    semantics = &floatType.getFloatSemantics();
}

APFloat Format::toAPFloat(uint64_t bits) const {
  return APFloat(*semantics, APInt(width, bits));
}

// APFloat is too slow for the operands of a large dot, hence the common cases.
double Format::toDouble(uint64_t bits) const {
  if (semantics == &APFloat::IEEEdouble())
    return std::bit_cast<double>(bits);
  if (semantics == &APFloat::IEEEsingle())
    return std::bit_cast<float>(uint32_t(bits));
  if (semantics == &APFloat::BFloat())
    return std::bit_cast<float>(uint32_t(bits << 16));
  if (semantics == &APFloat::IEEEhalf() && (bits & 0x7c00) != 0x7c00) {
    // Moved to a double's fields, it lacks only the difference of the biases.
    return std::bit_cast<double>(bits >> 15 << 63 | (bits & 0x7fff) << 42) *
           0x1p1008;
  }
  // APFloat would make an infinity of the NaN of E8M0, which has no payload.
  APFloat number = toAPFloat(bits);
  return number.isNaN() ? NAN : number.convertToDouble();
}

uint64_t Format::fromDouble(double value) const {
  if (semantics == &APFloat::IEEEdouble())
    return std::bit_cast<uint64_t>(value);
  if (semantics == &APFloat::IEEEsingle())
    return std::bit_cast<uint32_t>(float(value));
  return fromDouble(value, APFloat::rmNearestTiesToEven);
}

/// The E8M0 of a magnitude. It has only the powers of two from 2^-127 on.
static uint64_t roundToPowerOfTwo(double value, llvm::RoundingMode rounding) {
  constexpr int kBias = 127, kNaN = 0xff;
  if (std::isinf(value))
    return kNaN;
  value = std::max(value, std::ldexp(1.0, -kBias));
  int exponent = std::ilogb(value);
  double significand = std::ldexp(value, -exponent);
  if (rounding == APFloat::rmTowardZero ||
      rounding == APFloat::rmTowardNegative)
    return std::min(exponent + kBias, kNaN - 1);
  bool goesUp = rounding == APFloat::rmTowardPositive ? significand > 1
                                                      : significand >= 1.5;
  return std::min(exponent + goesUp + kBias, kNaN);
}

uint64_t Format::fromDouble(double value, llvm::RoundingMode rounding) const {
  bool isSigned = APFloat::semanticsHasSignedRepr(*semantics);
  if (width <= 8 && std::isnan(value))
    return llvm::maxUIntN(width - isSigned);
  if (!isSigned)
    return roundToPowerOfTwo(std::abs(value), rounding);
  APFloat result(value);
  if (result.isInfinity() && !APFloat::semanticsHasNaN(*semantics))
    result = APFloat::getLargest(*semantics, result.isNegative());
  bool losesInfo = false;
  result.convert(*semantics, rounding, &losesInfo);
  return result.bitcastToAPInt().getZExtValue();
}

uint64_t Format::fromInteger(const APInt &value, bool isSigned) const {
  APFloat result(width <= 8 ? APFloat::IEEEdouble() : *semantics);
  result.convertFromAPInt(value, isSigned, APFloat::rmNearestTiesToEven);
  return fromDouble(result.convertToDouble());
}

double Format::getUlp(double value) const {
  double leastNormal =
      std::ldexp(1.0, APFloat::semanticsMinExponent(*semantics));
  return std::ldexp(std::max(std::abs(value), leastNormal),
                    1 - int(APFloat::semanticsPrecision(*semantics)));
}

void Tile::setError(size_t index, double error) {
  if (error == 0 && errors.empty())
    return;
  errors.resize(bits.size());
  float bound = std::isnan(error) ? INFINITY : float(error);
  errors[index] = bound < error ? std::nextafter(bound, INFINITY) : bound;
}

double tile::interpreter::getQuantum(double value) {
  if (value == 0 || !std::isfinite(value))
    return INFINITY;
  double magnitude = std::abs(value);
  auto bits = std::bit_cast<uint64_t>(magnitude);
  bool isPowerOfTwo = bits << 12 == 0;
  return isPowerOfTwo ? magnitude
                      : magnitude - std::bit_cast<double>(bits & (bits - 1));
}
