//===- Reduction.h - What an atomic does to a number ------------*- C++ -*-===//

#ifndef TILE_LIB_SIM_REDUCTION_H
#define TILE_LIB_SIM_REDUCTION_H

#include "Arithmetic.h"

namespace tile::sim {

struct Reduction {
  enum class Operator : uint8_t { Add, Min, Max, And, Or, Xor };
  enum class Format : uint8_t { Unsigned, Signed, Float };

  Operator op = Operator::Add;
  Format format = Format::Unsigned;
  ScalarType type;

  /// Combines `term` with the number at `data`, and returns what that was.
  uint64_t apply(std::byte *data, uint64_t term) const;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_REDUCTION_H
