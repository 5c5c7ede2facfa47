//===- CuteSyntax.h - The syntax tree of CuTe text --------------*- C++ -*-===//

#ifndef TILE_LIB_LAYOUT_CUTESYNTAX_H
#define TILE_LIB_LAYOUT_CUTESYNTAX_H

#include "tile/Layout/CuteLayout.h"

namespace tile::detail {

/// A piece of CuTe text. The several spellings of each kind look alike here.
struct CuteTerm {
  enum Kind {
    Integer,
    Tuple,
    /// A shape, and perhaps strides or a major order.
    Layout,
    /// Three integers.
    Swizzle,
    /// Terms joined by `o`.
    Composition,
    /// A pointer to elements of `value` bits.
    Pointer,
    Underscore,
    RowMajor,
    ColumnMajor,
  };

  Kind kind;
  const char *position;
  int64_t value = 0;
  std::vector<CuteTerm> items = {};
};

/// Sets `style` to Plain on meeting a run-time integer.
Expected<CuteTerm> parseCuteTerm(StringRef text, CuteIntegers &style);

} // namespace tile::detail

#endif // TILE_LIB_LAYOUT_CUTESYNTAX_H
