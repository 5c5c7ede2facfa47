//===- NamedBarrier.h - A barrier of some of a block's warps ----*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_NAMEDBARRIER_H
#define TILE_LIB_CONVERSION_TILETONVVM_NAMEDBARRIER_H

#include "Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tile {

/// `bar.sync id, numThreads`. It is not an `nvvm.barrier`, whose parser takes a
/// printed location for an attribute, so that its text cannot be read back.
inline void emitNamedBarrier(Emitter &emitter, mlir::Value id,
                             unsigned numThreads) {
  emitter.create<mlir::LLVM::CallIntrinsicOp>(
      mlir::StringAttr::get(id.getContext(),
                            "llvm.nvvm.barrier.cta.sync.aligned.count"),
      mlir::ValueRange{id, emitter.i32(numThreads)});
}

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_NAMEDBARRIER_H
