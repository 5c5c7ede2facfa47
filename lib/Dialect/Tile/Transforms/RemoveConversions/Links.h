//===- Links.h - Ops whose layouts follow from one --------------*- C++ -*-===//
//
// A *link* is a border that moves no data between threads if its tiles have
// layouts that follow from that of its *main* tile: the larger side of a slice,
// a concatenation or a broadcast, the source of a transpose or a reshape, and
// the data of a masked access.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_LINKS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_LINKS_H

#include "TileGroups.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile::detail {

/// The port of the main tile, if `border` is a link.
std::optional<unsigned> getMainPort(const Border &border);

/// The layout of `port` of a link that follows from `main`, if any does.
std::optional<ThreadLayout> follow(const Border &link, unsigned port,
                                   const ThreadLayout &main);

/// A layout of the main tile from which `layout` follows for `port`, if there
/// is an obvious one that has no more replicas than need be.
std::optional<ThreadLayout> precede(const Border &link, unsigned port,
                                    const ThreadLayout &layout);

/// Whether `link` moves no data in `layouts`, or need not once those that are
/// null are chosen.
bool fits(const Border &link, ArrayRef<mlir::Attribute> layouts);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_LINKS_H
