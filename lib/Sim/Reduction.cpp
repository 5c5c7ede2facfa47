//===- Reduction.cpp - What an atomic does to a number --------------------===//

#include "Reduction.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <cstring>

using namespace tile;
using namespace tile::sim;

using Operator = Reduction::Operator;

static double combineFloats(Operator op, double a, double b) {
  if (op == Operator::Add)
    return a + b;
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) ? b : a;
  bool isLess = a == b ? std::signbit(a) : a < b;
  return isLess == (op == Operator::Min) ? a : b;
}

static uint64_t combine(const Reduction &reduction, uint64_t a, uint64_t b) {
  ScalarType type = reduction.type;
  if (reduction.format == Reduction::Format::Float)
    return encodeFloat(
        combineFloats(reduction.op, decodeFloat(a, type), decodeFloat(b, type)),
        type);
  bool isLess = reduction.format == Reduction::Format::Signed
                    ? llvm::SignExtend64(a, type.width) <
                          llvm::SignExtend64(b, type.width)
                    : a < b;
  switch (reduction.op) {
  case Operator::Add:
    return a + b;
  case Operator::Min:
    return isLess ? a : b;
  case Operator::Max:
    return isLess ? b : a;
  case Operator::And:
    return a & b;
  case Operator::Or:
    return a | b;
  case Operator::Xor:
    return a ^ b;
  }
  llvm_unreachable("all operators are handled");
}

uint64_t Reduction::apply(std::byte *data, uint64_t term) const {
  uint64_t old = 0;
  std::memcpy(&old, data, type.width / 8);
  uint64_t result = combine(*this, old, term);
  std::memcpy(data, &result, type.width / 8);
  return old;
}
