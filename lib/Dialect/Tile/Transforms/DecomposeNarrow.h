//===- DecomposeNarrow.h - Ops on narrow elements, as casts ----*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_DECOMPOSENARROW_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_DECOMPOSENARROW_H

#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

/// Values, made before `op`, that stand for its results; none if it stays. It
/// goes if it is a dequantization, a dot whose operands the target cannot take
/// as they are, arithmetic on small floats, or a cast that can skip a step.
SmallVector<mlir::Value> decomposeNarrowOp(mlir::Operation *op,
                                           const Target &target);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_DECOMPOSENARROW_H
