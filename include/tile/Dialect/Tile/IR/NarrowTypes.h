//===- NarrowTypes.h - Elements of at most 8 bits ---------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_NARROWTYPES_H
#define TILE_DIALECT_TILE_IR_NARROWTYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace tile {

/// Whether `type` is one of the two 8-bit floats that tensor cores take.
bool isFp8(mlir::Type type);

/// Whether `type` is one of those, `f8E8M0FNU` or `f4E2M1FN`.
bool isSmallFloat(mlir::Type type);

/// Whether `op` takes or gives small floats, as scalars or as elements.
bool hasSmallFloats(mlir::Operation *op);

/// Whether `op` is an `arith` or `math` op that does more with small floats
/// than to choose them, or to cast them to and from other floats or their bits.
bool computesOnSmallFloats(mlir::Operation *op);

/// The float in which such an op is computed. f32 has more than twice the
/// digits of a small float, so that rounding twice does no harm. A fused sum
/// needs those of an f64, and so does an integer on its way to the wide range
/// of E8M0.
mlir::Type getWorkingFloat(mlir::Operation *op);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_NARROWTYPES_H
