//===- Extension.h - Ops for the transform dialect --------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_TRANSFORMOPS_EXTENSION_H
#define TILE_DIALECT_TILE_TRANSFORMOPS_EXTENSION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tile {

/// Adds the transform dialect, with the `transform.tile` ops.
void registerTransformDialectExtension(mlir::DialectRegistry &registry);

} // namespace tile

#endif // TILE_DIALECT_TILE_TRANSFORMOPS_EXTENSION_H
