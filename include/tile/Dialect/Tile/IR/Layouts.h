//===- Layouts.h - Between types and layout matrices ------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_LAYOUTS_H
#define TILE_DIALECT_TILE_IR_LAYOUTS_H

#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// The bits that an element takes in memory: `i1` a byte, `index` 64.
unsigned getStorageBits(mlir::Type elementType);

/// Whether several such elements share a byte, the lower index in the lower
/// bits.
bool isSubByte(mlir::Type elementType);

/// The shared memory that an allocation of a verified type takes.
int64_t getAllocationBytes(SharedType type);

/// The layout attribute of a tile or a buffer. Null if it has none, or if
/// `type` is neither.
mlir::Attribute getLayoutAttr(mlir::Type type);

/// The tile or buffer `type` with `layout`, which may be null, as its layout.
mlir::Type withLayout(mlir::Type type, mlir::Attribute layout);

/// The kind and the fields of `layout`. Null unless it is one of our kinds.
const LayoutSpec *getLayoutSpec(mlir::Attribute layout);

/// The attribute of `spec`, which must pass `verify`.
mlir::Attribute getLayoutAttr(mlir::MLIRContext *context,
                              const LayoutSpec &spec);

/// The matrix that `layout` gives a tile of `shape`, or why it gives none, as
/// when it is no thread layout.
Expected<ThreadLayout> getThreadLayout(mlir::Attribute layout,
                                       ArrayRef<int64_t> shape);

/// The matrix of a verified tile type that has a layout.
ThreadLayout getThreadLayout(mlir::Type type);

/// The matrix that `layout` gives an allocation of `shape`, or why it gives
/// none. The stages of a ring are laid out by `getRingLayout`.
Expected<SharedLayout> getSharedLayout(mlir::Attribute layout,
                                       ArrayRef<int64_t> shape,
                                       unsigned elementBits);

/// The matrix of a verified allocation type. Without a layout it is row-major.
SharedLayout getSharedLayout(SharedType type);

/// An attribute that gives exactly `layout` on its shape: a named kind where
/// one does, else `linear` or `shared_linear`.
mlir::Attribute getLayoutAttr(mlir::MLIRContext *context,
                              const ThreadLayout &layout);
mlir::Attribute getLayoutAttr(mlir::MLIRContext *context,
                              const SharedLayout &layout, unsigned elementBits);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_LAYOUTS_H
