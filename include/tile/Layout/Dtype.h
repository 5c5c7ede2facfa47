//===- Dtype.h - The names of element types ---------------------*- C++ -*-===//

#ifndef TILE_LAYOUT_DTYPE_H
#define TILE_LAYOUT_DTYPE_H

#include "tile/Support/LLVM.h"

#include <string>

namespace tile {

/// An element type, of which only the width matters.
struct Dtype {
  /// As MLIR spells it. Integers are signless.
  std::string name = "f16";
  /// The bits in memory, where `i1` takes a byte.
  unsigned bits = 16;

  /// Some type of `bits`, for text that gives only a width.
  static Dtype getOfWidth(unsigned bits);
};

/// Parses a type as MLIR, Triton, NumPy, PyTorch, CUDA or CUTLASS spells it.
/// Every error is a LayoutTextError.
Expected<Dtype> parseDtype(StringRef text);

} // namespace tile

#endif // TILE_LAYOUT_DTYPE_H
