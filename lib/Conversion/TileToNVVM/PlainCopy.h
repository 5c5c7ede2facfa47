//===- PlainCopy.h - The slow path of every copy ----------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H
#define TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H

#include "GlobalMemory.h"
#include "SharedMemory.h"

namespace tile {

/// A loop that calls `body` for each vector of `vectorSize` elements along
/// `dim` that the thread holds in `threads`. Replicas stay out.
void forEachHeldVector(Emitter &emitter, const ThreadLayout &threads,
                       unsigned dim, unsigned vectorSize,
                       function_ref<void(Elements &)> body);

/// Copies an element at a time: from `window` to `buffer` with `fill`, which
/// may be null, or back. It is a short loop that needs few registers, since it
/// lies beside the fast path in a kernel's main loop.
void emitPlainCopy(Emitter &emitter, Direction direction,
                   const ThreadLayout &threads, const GlobalWindow &window,
                   const Buffer &buffer, mlir::Value fill = {});

/// Whether `fill` is null or has only zero bits.
Int isZeroFill(Emitter &emitter, mlir::Value fill);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_PLAINCOPY_H
