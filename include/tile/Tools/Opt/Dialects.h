//===- Dialects.h - What tile-opt reads -------------------------*- C++ -*-===//

#ifndef TILE_TOOLS_OPT_DIALECTS_H
#define TILE_TOOLS_OPT_DIALECTS_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tile {

/// Adds what the compiler reads, and the transform dialect with the ops that
/// find and tile `linalg` ops.
void registerOptDialects(mlir::DialectRegistry &registry);

} // namespace tile

#endif // TILE_TOOLS_OPT_DIALECTS_H
