//===- Arithmetic.h - Pure functions of a warp's registers ------*- C++ -*-===//
//
// Every function is total, so it may run on the stale values of lanes that are
// off. Where LLVM leaves a result undefined, it follows PTX.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_ARITHMETIC_H
#define TILE_LIB_SIM_ARITHMETIC_H

#include "tile/Hardware/Wavefronts.h"

namespace tile::sim {

/// A scalar's bits in each lane, zero-extended.
using Register = std::array<uint64_t, kWarpSize>;

/// What a function needs to know of an integer, float or pointer type.
struct ScalarType {
  uint8_t width = 64;
  bool isBFloat = false;
};

struct LaneOperands {
  const Register &a, &b, &c;
  /// The types of `a` and of the result.
  ScalarType source, result;
};

/// `result` is none of the operands.
using LaneFunction = void (*)(Register &result, const LaneOperands &operands);

/// The function of the op called `name`, or null. A comparison's name ends in
/// its predicate, as in "llvm.icmp.slt".
LaneFunction findIntegerFunction(StringRef name);
LaneFunction findFloatFunction(StringRef name);

/// The value of a float of `type`, which a double holds exactly.
double decodeFloat(uint64_t bits, ScalarType type);

/// Rounds to nearest, ties to even. Every NaN becomes PTX's canonical one.
uint64_t encodeFloat(double value, ScalarType type);

} // namespace tile::sim

#endif // TILE_LIB_SIM_ARITHMETIC_H
