//===- CuteText.h - Reading CuTe's notations --------------------*- C++ -*-===//
//
// One grammar reads what CuTe prints and what its source says, in C++ or in
// Python. These are the same layout:
//
//   Sw<3,3,3> o _0 o (_8,_64):(_64,_1)
//   Sw<3,4,3> o smem_ptr[16b](unset) o (8,64):(64,1)
//   composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{})
//
// The second swizzles a pointer, hence bytes. Results are always in elements.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_CUTETEXT_H
#define TILE_LAYOUT_CUTETEXT_H

#include "tile/Layout/CuteLayout.h"

namespace tile {

/// Any operand of CuTe's algebra. A bare swizzle has the tiler `_`.
struct CuteOperand {
  CuteTiler tiler;
  /// The operand as one layout, if it is a layout or a shape.
  std::optional<CuteLayout> layout;
  /// The operand as a flat list, if it is an integer or a tuple of them. Only
  /// here may integers be zero.
  SmallVector<int64_t> integers;
  CuteSwizzle swizzle;
  int64_t offset = 0;
  /// Static if no integer was written as a run-time value.
  CuteIntegers style = CuteIntegers::Static;
  /// The width of an element, if the text named a pointer.
  std::optional<unsigned> elementBits;
};

/// Every error of this and the next is a LayoutTextError.
Expected<CuteOperand> parseCuteOperand(StringRef text);

/// If the text names a pointer, its elements must have any `elementBits` given.
Expected<SwizzledLayout>
parseCuteLayout(StringRef text, std::optional<unsigned> elementBits = {});

} // namespace tile

#endif // TILE_LAYOUT_CUTETEXT_H
