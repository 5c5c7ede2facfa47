//===- Reshape.h - Layouts through changes of shape -------------*- C++ -*-===//

#ifndef TILE_PLAN_RESHAPE_H
#define TILE_PLAN_RESHAPE_H

#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// The layout in which a reshape of `layout` to `shape` moves no data, if there
/// is one. There is if all extents are powers of two.
std::optional<ThreadLayout> getReshapedLayout(const ThreadLayout &layout,
                                              const TileShape &shape);

/// The scratch of any other reshape, in which an element takes at least a byte.
int64_t getReshapeScratchBytes(const TileShape &shape, unsigned elementBits);

/// The coordinate of `source` that a broadcast repeats at `coordinate`.
Bits getBroadcastCoordinate(const TileShape &result, Bits coordinate,
                            const TileShape &source);

/// The layout of `source` in which each thread holds what a broadcast to
/// `result` needs.
ThreadLayout getBroadcastSource(const ThreadLayout &result,
                                const TileShape &source);

/// The layout of a tile with one element for each index of the first dimension
/// of `layout`, in which each thread holds those of its own rows.
ThreadLayout getRowsLayout(const ThreadLayout &layout);

/// `layout` with `project` applied to each column, as a layout of `shape`.
ThreadLayout projectLayout(const ThreadLayout &layout, const TileShape &shape,
                           function_ref<Bits(Bits)> project);

} // namespace tile

#endif // TILE_PLAN_RESHAPE_H
