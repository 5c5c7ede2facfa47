//===- ElementType.h - Scalar types without MLIR ----------------*- C++ -*-===//

#ifndef TILE_RUNTIME_ELEMENTTYPE_H
#define TILE_RUNTIME_ELEMENTTYPE_H

#include "tile/Support/LLVM.h"

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace tile {

/// What the host knows of a scalar or element type.
struct ElementType {
  /// As MLIR spells it: "index", "i8", "bf16".
  StringRef name;
  unsigned bitWidth = 0;
  /// The format of a float; null for an integer.
  const llvm::fltSemantics *semantics = nullptr;

  bool isFloat() const { return semantics != nullptr; }

  /// The bits that an element takes in memory. `i1` takes a byte.
  unsigned getStorageBits() const { return bitWidth == 1 ? 8 : bitWidth; }

  /// Whether several elements share a byte, the lower index in the lower bits.
  bool isPacked() const { return getStorageBits() < 8; }

  /// The type called `name`, or an error that lists the known ones.
  static Expected<ElementType> get(StringRef name);
};

} // namespace tile

#endif // TILE_RUNTIME_ELEMENTTYPE_H
