//===- AccessCost.h - What a global access weighs in a choice ---*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_ACCESSCOST_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_ACCESSCOST_H

#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Plan/GlobalAccess.h"

namespace tile::detail {

/// The cost of `plan` for the load or store `op`.
Cost weighAccess(GlobalAccessOp op, const GlobalAccessPlan &plan);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_ACCESSCOST_H
