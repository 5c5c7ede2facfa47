//===- Slicing.h - What the passes that cut tiles share ---------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICING_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICING_H

#include "mlir/IR/Builders.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Plan/Slice.h"

namespace tile::detail {

SliceWindow getWindow(ExtractSliceOp op);

/// The window of a slice in its source, or of each piece in a concatenation.
SmallVector<SliceWindow, 1> getWindows(mlir::Operation *op);

/// The plan for cutting a tile in `layout` into equal pieces that are made
/// apart from it, so that replicas cost the whole tile no registers. There is
/// none if `layout` is null, foreign or far too large for `whole`.
std::optional<SlicePlan> planPieces(mlir::Attribute layout,
                                    ArrayRef<int64_t> whole,
                                    ArrayRef<int64_t> piece);

/// Emits the remark `text`, with a note for each repair that `plan` refused.
void explain(mlir::Location loc, const Twine &text, const SlicePlan &plan);

/// The indices of `op` moved on to the element `offsets` of its window.
SmallVector<mlir::Value> advanceIndices(mlir::OpBuilder &builder,
                                        GlobalAccessOp op,
                                        ArrayRef<int64_t> offsets);

/// The window of `buffer` that starts at `offsets`.
mlir::Value createSubview(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::Value buffer, ArrayRef<int64_t> offsets,
                          ArrayRef<int64_t> shape);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICING_H
