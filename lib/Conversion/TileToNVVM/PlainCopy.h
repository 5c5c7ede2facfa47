//===- PlainCopy.h - The slow path of every copy ----------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H
#define TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H

#include "GlobalMemory.h"
#include "SharedMemory.h"

namespace tile {

// These copy an element at a time. Each is a short loop that needs few
// registers, since it lies beside the fast path in a kernel's main loop.

/// From `window` to `buffer`. `fill` may be null.
void emitPlainCopyIn(Emitter &emitter, const ThreadLayout &threads,
                     const GlobalWindow &window, const Buffer &buffer,
                     mlir::Value fill);

/// From `buffer` to `window`, by atomics unless `reduction` is empty.
void emitPlainCopyOut(Emitter &emitter, const ThreadLayout &threads,
                      const GlobalWindow &window, const Buffer &buffer,
                      StringRef reduction);

/// Whether `fill` is null or has only zero bits.
Int isZeroFill(Emitter &emitter, mlir::Value fill);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H
