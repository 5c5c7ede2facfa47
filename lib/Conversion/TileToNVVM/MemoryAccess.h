//===- MemoryAccess.h - Loads and stores of words ---------------*- C++ -*-===//
//
// An access moves 8 to 128 bits, as i32 words, to or from global or shared
// memory. LLVM has no predicated access, and a branch around each would keep
// them from overlapping, so those are inline PTX.
//
// So is an access of part of a byte, whose other bits any thread of any block
// may be writing. A load reads the byte and keeps its field. A store is two
// atomics on the aligned word around it: one clears the bits that are to be
// zero, and one sets the rest. That word may stick out of the array, but never
// out of its page, and no other bit of it changes.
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
  /// If `bits` is under 8, where they start in the byte, as an i32.
  Int bitOffset = {};
};

/// Where the element at a signed `position` of a dense array starts: in which
/// byte and, if it is a sub-byte one, at which bit of that.
Int toByteOffset(Emitter &emitter, Int position, unsigned elementBits);
Int toBitOffset(Int position, unsigned elementBits);

/// The words read, or each `otherwise` where the predicate is false. Only
/// global and sub-byte loads may have a predicate that is not constant.
SmallVector<mlir::Value> emitLoad(Emitter &emitter, const MemoryAccess &access,
                                  mlir::ValueRange otherwise = {});

void emitStore(Emitter &emitter, const MemoryAccess &access,
               mlir::ValueRange words);

/// Sets `tile.buffer` on `op`, unless `buffer` is null.
void nameBuffer(mlir::Operation *op, mlir::Attribute buffer);

/// The members of an LLVM struct; any other value is its own only member.
SmallVector<mlir::Value> getMembers(Emitter &emitter, mlir::Value value);

/// A struct of `count` members, or `member` itself for one.
mlir::Type getStructOf(mlir::Type member, unsigned count);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_MEMORYACCESS_H
