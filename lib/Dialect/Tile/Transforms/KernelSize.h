//===- KernelSize.h - The limits on a kernel's size -------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELSIZE_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELSIZE_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tile::detail {

/// Checks the limits that keep the other passes quick: on arrays, on nesting,
/// on the registers of one value, and on the code of a thread. They hold for
/// the kernel as it is written; passes may go beyond them.
mlir::LogicalResult checkSize(mlir::FunctionOpInterface kernel);

/// Refuses at once a buffer that is too large by itself. A pass would take long
/// over it, or refuse the tile that copies it before the true cause shows.
mlir::LogicalResult checkBufferSizes(mlir::FunctionOpInterface kernel);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELSIZE_H
