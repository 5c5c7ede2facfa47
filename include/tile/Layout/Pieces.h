//===- Pieces.h - How a buffer is cut up ------------------------*- C++ -*-===//

#ifndef TILE_LAYOUT_PIECES_H
#define TILE_LAYOUT_PIECES_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// Whether the first dimension of `shape` counts stages that each have `spec`,
/// which is verified.
bool isRing(const LayoutSpec &spec, const TileShape &shape);

/// The dimensions by the stride of their pieces; those of one piece come last.
Dims getPieceOrder(const SharedLayout &layout);

} // namespace tile

#endif // TILE_LAYOUT_PIECES_H
