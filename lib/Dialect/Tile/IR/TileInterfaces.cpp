//===- TileInterfaces.cpp - How other dialects join in --------------------===//

#include "tile/Dialect/Tile/IR/TileInterfaces.h"

#include "tile/Dialect/Tile/IR/TileAttrInterfaces.cpp.inc"
#include "tile/Dialect/Tile/IR/TileForeignOp.cpp.inc"
