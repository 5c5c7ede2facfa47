//===- ForeignLayouts.h - What a foreign op's tiles need --------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_FOREIGNLAYOUTS_H
#define TILE_DIALECT_TILE_ANALYSIS_FOREIGNLAYOUTS_H

#include "tile/Dialect/Tile/IR/TileInterfaces.h"

namespace tile {

/// An operand or a result of a foreign op that is a tile.
struct ForeignTile {
  mlir::Value value;
  /// Null for a result.
  mlir::OpOperand *use = nullptr;
  /// The layout that the op demands, or else that of the first tile of which it
  /// demands none. Null until that has been chosen.
  mlir::Attribute layout;
  bool isDemanded = false;
};

/// The tiles of `op`, its results first.
SmallVector<ForeignTile> getForeignTiles(ForeignOp op);

/// Checks that `op` keeps the contract of its interface.
mlir::LogicalResult checkForeignOp(ForeignOp op);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_FOREIGNLAYOUTS_H
