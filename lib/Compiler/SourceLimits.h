//===- SourceLimits.h - The limits on text and bytecode ---------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_SOURCELIMITS_H
#define TILE_LIB_COMPILER_SOURCELIMITS_H

#include "mlir/IR/DialectRegistry.h"
#include "tile/Support/LLVM.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tile::detail {

/// Checks the limits on IR text. Other faults are left to the parser. `place`
/// becomes the start of the token at fault.
Error checkTextLimits(StringRef text, const char *&place);

/// The same for bytecode, which is read on trial with the dialects of
/// `registry`.
Error checkBytecodeLimits(llvm::MemoryBufferRef bytecode,
                          const mlir::DialectRegistry &registry);

} // namespace tile::detail

#endif // TILE_LIB_COMPILER_SOURCELIMITS_H
