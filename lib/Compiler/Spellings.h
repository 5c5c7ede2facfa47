//===- Spellings.h - Other tools' spellings in IR ---------------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_SPELLINGS_H
#define TILE_LIB_COMPILER_SPELLINGS_H

#include "mlir/IR/MLIRContext.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

/// Refuses Triton's attributes and other names of element types with what to
/// write instead, which MLIR's parser would not say. `place` becomes the start
/// of the token at fault.
Error checkSpellings(StringRef text, mlir::MLIRContext &context,
                     const char *&place);

} // namespace tile::detail

#endif // TILE_LIB_COMPILER_SPELLINGS_H
