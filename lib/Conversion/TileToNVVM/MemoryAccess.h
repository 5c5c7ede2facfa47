//===- MemoryAccess.h - Loads and stores of words ---------------*- C++ -*-===//
//
// An access moves 8 to 128 bits, as i32 words, to or from global or shared
// memory. LLVM has no predicated access, and a branch around each would keep
// them from overlapping, so those are inline PTX.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_MEMORYACCESS_H
#define TILE_LIB_CONVERSION_TILETONVVM_MEMORYACCESS_H

#include "Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tile {

/// One access of an aligned `address`.
struct MemoryAccess {
  mlir::Value address;
  unsigned bits;
  Int predicate;
  /// For the simulator's messages: the `tile.buffer` that is accessed, if any.
  mlir::Attribute buffer = {};
};

/// The words read, or each `otherwise` where the predicate is false. Only
/// global loads may have a predicate that is not constant.
SmallVector<mlir::Value> emitLoad(Emitter &emitter, const MemoryAccess &access,
                                  mlir::ValueRange otherwise = {});

void emitStore(Emitter &emitter, const MemoryAccess &access,
               mlir::ValueRange words);

/// Inline PTX with side effects. `result` is null if it has none.
mlir::LLVM::InlineAsmOp emitPTX(Emitter &emitter, mlir::Type result,
                                const Twine &text, const Twine &constraints,
                                mlir::ValueRange operands);

/// Sets `tile.buffer` on `op`, unless `buffer` is null.
void nameBuffer(mlir::Operation *op, mlir::Attribute buffer);

/// The members of an LLVM struct; any other value is its own only member.
SmallVector<mlir::Value> getMembers(Emitter &emitter, mlir::Value value);

/// A struct of `count` members, or `member` itself for one.
mlir::Type getStructOf(mlir::Type member, unsigned count);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_MEMORYACCESS_H
