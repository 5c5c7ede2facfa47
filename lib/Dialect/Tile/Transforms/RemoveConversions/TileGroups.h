//===- TileGroups.h - The tiles that share a layout -------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_TILEGROUPS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_TILEGROUPS_H

#include "mlir/IR/Operation.h"
#include "tile/Plan/Cost.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

/// Tiles that elementwise ops and `scf` ops force to have one layout. Constants
/// and splats tie nothing together, as each use can have its own.
struct TileGroup {
  /// The type of any of the tiles, before any change.
  mlir::RankedTensorType type;
  /// The layout that they are to have.
  mlir::Attribute layout;
  /// Whether that cannot change.
  bool isFixed = false;
  /// Whether the planners cannot price it, as when it is far too large.
  bool isOpaque = false;
  /// How many elementwise ops run on the group.
  Cost numSteps = 0;
  /// The indices of the borders that touch it.
  SmallVector<unsigned, 2> borders;

  mlir::Attribute getOriginal() const { return type.getEncoding(); }
};

/// An op that takes or gives tiles without tying them together.
struct Border {
  struct Port {
    mlir::Value tile;
    unsigned group;
  };

  mlir::Operation *op;
  /// Its results that are tiles, then its operands.
  SmallVector<Port, 2> ports;
};

/// A kernel's tiles as groups, and the ops between them in program order.
class TileGroups {
public:
  explicit TileGroups(mlir::Operation *kernel);

  /// The group of a tile that is no constant or splat, and that of a use.
  TileGroup &getGroup(mlir::Value tile);
  TileGroup &getGroup(mlir::OpOperand &use);
  const TileGroup &getGroup(const Border::Port &port) const {
    return groups[port.group];
  }

  SmallVector<TileGroup, 0> groups;
  SmallVector<Border, 0> borders;

private:
  llvm::DenseMap<const void *, unsigned> indices;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_TILEGROUPS_H
