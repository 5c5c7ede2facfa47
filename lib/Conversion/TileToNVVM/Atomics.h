//===- Atomics.h - Atomic updates of global memory --------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_ATOMICS_H
#define TILE_LIB_CONVERSION_TILETONVVM_ATOMICS_H

#include "Emitter.h"

namespace tile {

/// Combines `element` with the one at `address`. `reduction` is a name that
/// `tile.atomic_reduce` takes.
void emitAtomic(Emitter &emitter, StringRef reduction, mlir::Value address,
                mlir::Value element);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_ATOMICS_H
