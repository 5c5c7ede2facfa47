//===- TileAttrs.h - Layout attributes --------------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_TILEATTRS_H
#define TILE_DIALECT_TILE_IR_TILEATTRS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "tile/Layout/SharedLayout.h"
#include "tile/Layout/ThreadLayout.h"

#include "tile/Dialect/Tile/IR/TileAttrInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/Tile/IR/TileAttrs.h.inc"

#endif // TILE_DIALECT_TILE_IR_TILEATTRS_H
