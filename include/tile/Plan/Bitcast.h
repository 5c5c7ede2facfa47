//===- Bitcast.h - Layouts through changes of element width -----*- C++ -*-===//
//
// A bitcast changes one extent by a power of two. It moves no data if the
// narrow parts of each wide element lie in one thread.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_BITCAST_H
#define TILE_PLAN_BITCAST_H

#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// The layout of a bitcast of `layout` to `shape`, along `dim`, in which each
/// thread keeps its bits. Threads that hold parts of one wide element each get
/// all of it, so the bitcast need not be free.
ThreadLayout getBitcastLayout(const ThreadLayout &layout,
                              const TileShape &shape, unsigned dim);

/// Whether a bitcast between the two layouts moves no data.
bool isFreeBitcast(const ThreadLayout &source, const ThreadLayout &result,
                   unsigned dim);

/// The coordinates in `narrow` of the parts of the element `whole` of `wide`,
/// the lowest bits first.
SmallVector<Bits> getBitcastParts(const TileShape &wide, Bits whole,
                                  const TileShape &narrow, unsigned dim);

} // namespace tile

#endif // TILE_PLAN_BITCAST_H
