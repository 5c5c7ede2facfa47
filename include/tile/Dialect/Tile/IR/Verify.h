//===- Verify.h - The rules for tiles ---------------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_VERIFY_H
#define TILE_DIALECT_TILE_IR_VERIFY_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "tile/Support/LLVM.h"

namespace tile {

/// Checks the shape and the element type of a tile or a buffer.
Error verifyElements(ArrayRef<int64_t> shape, mlir::Type elementType);

/// Checks that `layout` spreads `shape` over the threads that execute `op`.
Error verifyThreadLayout(mlir::Attribute layout, ArrayRef<int64_t> shape,
                         mlir::Operation *op);

/// Checks that `op`, of any dialect, may take or give a tile of `type`.
Error verifyTile(mlir::RankedTensorType type, mlir::Operation *op);

/// Checks the memory space of `memref`.
Error verifyIsGlobal(mlir::MemRefType memref);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_VERIFY_H
