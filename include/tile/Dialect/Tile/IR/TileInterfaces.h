//===- TileInterfaces.h - How other dialects join in ------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_TILEINTERFACES_H
#define TILE_DIALECT_TILE_IR_TILEINTERFACES_H

#include "mlir/IR/OpDefinition.h"
#include "tile/Layout/SharedLayout.h"
#include "tile/Layout/ThreadLayout.h"

#include "tile/Dialect/Tile/IR/TileAttrInterfaces.h.inc"
#include "tile/Dialect/Tile/IR/TileForeignOp.h.inc"

#endif // TILE_DIALECT_TILE_IR_TILEINTERFACES_H
