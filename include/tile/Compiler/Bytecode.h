//===- Bytecode.h - Refusing damaged bytecode -------------------*- C++ -*-===//

#ifndef TILE_COMPILER_BYTECODE_H
#define TILE_COMPILER_BYTECODE_H

#include "tile/Support/LLVM.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tile {

/// Fails if `file` is bytecode that MLIR cannot read. Call it before the
/// reader, which trusts its input: a changed byte can make it loop for ever,
/// exhaust memory or corrupt the heap. So a child process tries it first.
Error checkBytecode(llvm::MemoryBufferRef file,
                    const mlir::DialectRegistry &registry,
                    bool allowUnregisteredDialects = false);

} // namespace tile

#endif // TILE_COMPILER_BYTECODE_H
