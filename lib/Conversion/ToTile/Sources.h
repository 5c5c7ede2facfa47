//===- Sources.h - The dialects that become tile ops ------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TOTILE_SOURCES_H
#define TILE_LIB_CONVERSION_TOTILE_SOURCES_H

#include "TileBuilder.h"

namespace tile::upstream {

void registerVectorDialect(mlir::DialectRegistry &registry);

/// The memref that `tensor` was made from, if the kernel never writes it.
mlir::Value getConstantArray(mlir::Value tensor);

/// Each replaces and erases `op`, or reports an error.
mlir::LogicalResult convertVectorOp(mlir::Operation *op);
mlir::LogicalResult convertLinalgOp(mlir::Operation *op);
/// Takes the `tensor` and `bufferization` dialects. Leaves those ops that are
/// right as they are, and those that `tile-check-kernels` has to judge.
mlir::LogicalResult convertTensorOp(mlir::Operation *op);

/// An error unless `type`, which `op` has, can be that of a tile.
mlir::LogicalResult checkIsTileSized(mlir::Type type, mlir::Operation *op);

} // namespace tile::upstream

#endif // TILE_LIB_CONVERSION_TOTILE_SOURCES_H
