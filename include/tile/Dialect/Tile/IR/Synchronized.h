//===- Synchronized.h - The mark of a kernel with barriers ------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_SYNCHRONIZED_H
#define TILE_DIALECT_TILE_IR_SYNCHRONIZED_H

#include "llvm/ADT/StringRef.h"

namespace tile {

constexpr llvm::StringLiteral kSynchronizedAttrName = "tile.synchronized";

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_SYNCHRONIZED_H
