//===- Tokens.h - The tokens of IR text -------------------------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_TOKENS_H
#define TILE_LIB_COMPILER_TOKENS_H

#include "tile/Support/LLVM.h"

namespace tile::detail {

/// Whether `letter` may be part of a keyword, a number or a shape.
bool isWordLetter(char letter);

/// Calls `check` on each token until it fails. `place` follows their starts.
Error forEachToken(StringRef text, const char *&place,
                   function_ref<Error(StringRef)> check);

} // namespace tile::detail

#endif // TILE_LIB_COMPILER_TOKENS_H
