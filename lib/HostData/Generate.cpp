//===- Generate.cpp - Scalars from text; generated arrays -----------------===//

#include "Random.h"
#include "tile/HostData/Values.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using llvm::APFloat;
using Index = HostArray::Index;

static uint64_t toBits(double value, ElementType type) {
  APFloat number(value);
  bool isInexact = false;
  number.convert(*type.semantics, APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

static Expected<int64_t> parseFloat(StringRef text, ElementType type) {
  double value = 0;
  if (!llvm::to_float(text, value) || text.empty())
    return makeError("expected a number of type {0}, got '{1}'", type.name,
                     text);
  const llvm::fltSemantics &format = *type.semantics;
  // The largest number is printed rounded, as in 3.4028235e38.
  APFloat largest = APFloat::getLargest(format);
  double halfStep =
      std::ldexp(1, ilogb(largest) - int(APFloat::semanticsPrecision(format)));
  bool fits =
      std::isnan(value) ? APFloat::semanticsHasNaN(format)
      : std::isinf(value)
          ? APFloat::semanticsHasInf(format) && text.contains_insensitive("inf")
          : std::abs(value) - largest.convertToDouble() < halfStep;
  if (!fits ||
      (std::signbit(value) && !APFloat::semanticsHasSignedRepr(format)))
    return makeError("{0} does not fit {1}", text, type.name);
  return toBits(value, type);
}

Expected<int64_t> tile::parseScalar(StringRef text, ElementType type) {
  if (type.isFloat())
    return parseFloat(text, type);
  if (type.bitWidth == 1 && llvm::is_contained({"true", "false"}, text.lower()))
    return text.equals_insensitive("true") ? -1 : 0;
  StringRef digits = text;
  bool isNegative = !digits.consume_front("+") && digits.consume_front("-");
  unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  llvm::APInt magnitude;
  if (digits.getAsInteger(radix, magnitude))
    return makeError("expected an integer of type {0}, got '{1}'", type.name,
                     text);
  uint64_t max = isNegative ? uint64_t(1) << (type.bitWidth - 1)
                            : llvm::maxUIntN(type.bitWidth);
  if (magnitude.ugt(max))
    return makeError("{0} does not fit {1}", text, type.name);
  uint64_t bits = magnitude.getZExtValue();
  return llvm::SignExtend64(isNegative ? -bits : bits, type.bitWidth);
}

void tile::fillWithZeros(HostArray &array) {
  array.forEachIndex([&](Index index) { array.set(index, 0); });
}

void tile::fillWithIota(HostArray &array) {
  ElementType type = array.getType();
  uint64_t count = 0;
  array.forEachIndex([&](Index index) {
    if (!type.isFloat())
      return array.set(index, count++);
    unsigned precision = APFloat::semanticsPrecision(*type.semantics);
    array.set(index, toBits(count++ & llvm::maxUIntN(precision), type));
  });
}

void tile::fillWithRandom(HostArray &array, uint64_t seed) {
  Random random(seed);
  ElementType type = array.getType();
  if (!type.isFloat())
    return array.forEachIndex(
        [&](Index index) { array.set(index, random.next()); });
  // Positive floats are ordered as their bits are.
  uint64_t low = toBits(0.125, type), high = toBits(2, type);
  uint64_t isSigned = APFloat::semanticsHasSignedRepr(*type.semantics);
  array.forEachIndex([&](Index index) {
    uint64_t bits = random.next();
    array.set(index, (low + (bits >> 1) % (high - low)) |
                         (bits & isSigned) << (type.bitWidth - 1));
  });
}

void tile::fillWithSmall(HostArray &array, uint64_t seed) {
  Random random(seed);
  ElementType type = array.getType();
  bool isSigned =
      !type.isFloat() || APFloat::semanticsHasSignedRepr(*type.semantics);
  array.forEachIndex([&](Index index) {
    int64_t value = isSigned ? random.next() % 7 - 3 : random.next() % 2 + 1;
    array.set(index, type.isFloat() ? toBits(value, type) : value);
  });
}
