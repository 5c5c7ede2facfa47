//===- Registration.h - Making dialects and passes known --------*- C++ -*-===//

#ifndef TILE_COMPILER_REGISTRATION_H
#define TILE_COMPILER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tile {

/// Adds the tile dialect and those that kernels and their lowering use.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes `tile-lower-to-nvvm` and all of its passes known by name.
void registerPasses();

} // namespace tile

#endif // TILE_COMPILER_REGISTRATION_H
