//===- FloatBits.h - A number in a float type -------------------*- C++ -*-===//

#ifndef TILE_LIB_HOSTDATA_FLOATBITS_H
#define TILE_LIB_HOSTDATA_FLOATBITS_H

#include "tile/Runtime/ElementType.h"
#include "llvm/ADT/APFloat.h"

namespace tile {

/// The bits of the float of `type` that is nearest to `value`.
inline uint64_t toBits(double value, ElementType type) {
  llvm::APFloat number(value);
  bool isInexact = false;
  number.convert(*type.semantics, llvm::APFloat::rmNearestTiesToEven,
                 &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

} // namespace tile

#endif // TILE_LIB_HOSTDATA_FLOATBITS_H
