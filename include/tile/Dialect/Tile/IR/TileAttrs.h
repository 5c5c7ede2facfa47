//===- TileAttrs.h - Layout attributes --------------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_TILEATTRS_H
#define TILE_DIALECT_TILE_IR_TILEATTRS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TensorEncoding.h"
#include "tile/Dialect/Tile/IR/TileInterfaces.h"
#include "tile/Layout/LayoutSpec.h"

#include "tile/Dialect/Tile/IR/TileLayoutAttr.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/Tile/IR/TileAttrs.h.inc"

#endif // TILE_DIALECT_TILE_IR_TILEATTRS_H
