//===- Scalar.cpp - Scalars from text -------------------------------------===//

#include "FloatBits.h"
#include "tile/HostData/Values.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace tile;
using llvm::APFloat;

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
