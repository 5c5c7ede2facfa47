//===- SmallFloats.h - Conversions of floats of at most 8 bits --*- C++ -*-===//
//
// LLVM has no such types, and of the targets only sm_89 and later convert any.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATS_H
#define TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATS_H

#include "Fields.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Hardware/Target.h"

namespace tile {

/// The elements at `offsets` as floats of `type`, where they or `type` are
/// small floats.
Fragment convertSmallFloats(Emitter &emitter, const Target &target,
                            const Fragment &source, ArrayRef<Bits> offsets,
                            mlir::Type type,
                            mlir::arith::RoundingMode rounding);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_SMALLFLOATS_H
