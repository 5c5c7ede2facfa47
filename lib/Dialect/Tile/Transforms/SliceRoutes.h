//===- SliceRoutes.h - Ways to slice and concatenate ------------*- C++ -*-===//
//
// `op` is always a `tile.extract_slice` or a `tile.concat`.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICEROUTES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICEROUTES_H

#include "mlir/IR/Operation.h"
#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"

namespace tile::detail {

/// A layout for the result of an op and then for each operand.
using FreeRoute = SmallVector<ThreadLayout, 2>;

/// Whether `layouts` make `op` a choice of registers.
bool isFreeRoute(mlir::Operation *op, const FreeRoute &layouts);

/// A route on which `op` is a choice of registers, and whose entry `index` is
/// `layout` or else the least repair of it.
std::optional<FreeRoute> findFreeRoute(mlir::Operation *op, unsigned index,
                                       const ThreadLayout &layout);

/// The cost of carrying `op` out through shared memory, for a `result` layout.
Cost estimateSharedRoute(mlir::Operation *op, const ThreadLayout &result);

/// Carries `op` out through buffers of about `maxBytes` at most, one after the
/// other. All its tiles have layouts; the returned one may have another. `op`
/// may also be a conversion, for which that would be no use: it gets null.
mlir::Value buildSharedRoute(mlir::Operation *op, int64_t maxBytes,
                             const Target &target);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SLICEROUTES_H
