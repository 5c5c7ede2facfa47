//===- SplitWarps.h - From 64 lanes to 32 -----------------------*- C++ -*-===//

#ifndef TILE_PLAN_SPLITWARPS_H
#define TILE_PLAN_SPLITWARPS_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// `spec` with its highest lane bit as a warp bit, if it has 64 lanes.
LayoutSpec splitWarps(LayoutSpec spec);

} // namespace tile

#endif // TILE_PLAN_SPLITWARPS_H
