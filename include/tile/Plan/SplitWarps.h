//===- SplitWarps.h - From 64 lanes to 32 -----------------------*- C++ -*-===//

#ifndef TILE_PLAN_SPLITWARPS_H
#define TILE_PLAN_SPLITWARPS_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// `spec` with its highest lane bit as a warp bit, if it has 64 lanes.
LayoutSpec splitWarps(LayoutSpec spec);

/// `threads` with each warp of 64 lanes as two of 32, as the compiler runs it.
/// The order of the warps follows from how it was `written`.
ThreadLayout toNvidiaWarps(const ThreadLayout &threads,
                           const std::optional<LayoutSpec> &written = {});

} // namespace tile

#endif // TILE_PLAN_SPLITWARPS_H
