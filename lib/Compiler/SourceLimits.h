//===- SourceLimits.h - The limits on text and bytecode ---------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_SOURCELIMITS_H
#define TILE_LIB_COMPILER_SOURCELIMITS_H

#include "mlir/IR/Block.h"
#include "tile/Support/LLVM.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tile::detail {

/// Checks the limits on IR text. Other faults are left to the parser. `place`
/// becomes the start of the token at fault.
Error checkTextLimits(StringRef text, const char *&place);

/// The same for the `block` that bytecode was read into.
Error checkBytecodeLimits(mlir::Block &block);

/// Checks that `reader` can read the bytecode in `file`, and its limits.
Error checkBytecode(llvm::MemoryBufferRef file, mlir::MLIRContext &reader);

} // namespace tile::detail

#endif // TILE_LIB_COMPILER_SOURCELIMITS_H
