//===- VerifiedSpecs.h - Layouts apart from their checks --------*- C++ -*-===//

#ifndef TILE_LAYOUT_VERIFIEDSPECS_H
#define TILE_LAYOUT_VERIFIEDSPECS_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// `toThreadLayout` of a spec and a shape that are known to pass its checks.
ThreadLayout buildThreadLayout(const LayoutSpec &spec, const TileShape &shape);

/// Refuses an `nvmma_shared` that is written for elements of another width.
Error checkElementWidth(const LayoutSpec &spec, unsigned elementBits);

} // namespace tile

#endif // TILE_LAYOUT_VERIFIEDSPECS_H
