//===- LoopCounters.h - Loops whose counters might wrap ---------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_LOOPCOUNTERS_H
#define TILE_LIB_CONVERSION_TILETONVVM_LOOPCOUNTERS_H

#include "mlir/IR/Operation.h"

namespace tile {

/// Upstream lowers `scf.for` to add the step and then compare, which goes on
/// past the upper bound if the sum wraps. This makes each loop of `kernel` in
/// which it might count its trips instead, but for a loop over `index`
/// that would first need 2^30 trips, or an array of 2^62 elements.
void countTripsOfWrappingLoops(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_LOOPCOUNTERS_H
