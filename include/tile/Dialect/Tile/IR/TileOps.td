//===- TileOps.td - All ops of the tile dialect ------------*- tablegen -*-===//

#ifndef TILE_OPS_TD
#define TILE_OPS_TD

include "tile/Dialect/Tile/IR/TileAsyncOps.td"
include "tile/Dialect/Tile/IR/TileCastOps.td"
include "tile/Dialect/Tile/IR/TileCombineOps.td"
include "tile/Dialect/Tile/IR/TileMaskedOps.td"
include "tile/Dialect/Tile/IR/TileMemoryOps.td"
include "tile/Dialect/Tile/IR/TileShapeOps.td"
include "tile/Dialect/Tile/IR/TileValueOps.td"
include "tile/Dialect/Tile/IR/TileWarpGroupOps.td"

#endif // TILE_OPS_TD
