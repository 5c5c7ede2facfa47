//===- Source.h - Makes IR safe to parse ------------------------*- C++ -*-===//

#ifndef TILE_COMPILER_SOURCE_H
#define TILE_COMPILER_SOURCE_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/SourceMgr.h"

namespace tile {

/// The text or bytecode of `file` as MLIR's parser is to get it. Fails with an
/// error in `context` if it is damaged or past a limit, where that parser or a
/// printer might crash or hang. The bytes join `sources`, which diagnostics
/// quote.
llvm::FailureOr<llvm::MemoryBufferRef>
screenSource(std::unique_ptr<llvm::MemoryBuffer> file, llvm::SourceMgr &sources,
             mlir::MLIRContext &context);

} // namespace tile

#endif // TILE_COMPILER_SOURCE_H
