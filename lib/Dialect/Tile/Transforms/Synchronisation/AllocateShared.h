//===- AllocateShared.h - Offsets for buffers -------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ALLOCATESHARED_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ALLOCATESHARED_H

#include "mlir/IR/Operation.h"
#include "tile/Hardware/Target.h"

namespace tile::ordering {

/// Checks that each allocation of `kernel` has an offset that it may keep. One
/// that was written, or chosen before other passes ran, need not be.
mlir::LogicalResult checkOffsets(mlir::Operation *kernel, const Target &target);

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ALLOCATESHARED_H
