//===- Passes.h - The way in from upstream MLIR -----------------*- C++ -*-===//

#ifndef TILE_CONVERSION_TOTILE_PASSES_H
#define TILE_CONVERSION_TOTILE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tile {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tile/Conversion/ToTile/Passes.h.inc"

/// Adds the dialects that `convert-to-tile` reads.
void registerSourceDialects(mlir::DialectRegistry &registry);

} // namespace tile

#endif // TILE_CONVERSION_TOTILE_PASSES_H
