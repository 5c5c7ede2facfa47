//===- VerifiedSpecs.h - Layouts without their checks -----------*- C++ -*-===//

#ifndef TILE_LAYOUT_VERIFIEDSPECS_H
#define TILE_LAYOUT_VERIFIEDSPECS_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// `toThreadLayout` of a spec and a shape that are known to pass its checks.
ThreadLayout buildThreadLayout(const LayoutSpec &spec, const TileShape &shape);

} // namespace tile

#endif // TILE_LAYOUT_VERIFIEDSPECS_H
