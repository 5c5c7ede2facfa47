//===- Values.h - From Python's values to a kernel's ------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_PYTHON_VALUES_H
#define TILE_LIB_TOOLS_PYTHON_VALUES_H

#include "Bridge.h"
#include "tile/Runtime/Launch.h"

namespace tile::python {

/// Fits the values of `launch` to the parameters of `signature`: rounds floats,
/// and counts packed elements. `checkLaunch` has the last word on the result.
Error convertValues(const Manifest &signature, const TileBridgeLaunch &launch,
                    SmallVectorImpl<Argument> &arguments);

inline Grid getGrid(const TileBridgeLaunch &launch) {
  return {launch.grid[0], launch.grid[1], launch.grid[2]};
}

} // namespace tile::python

#endif // TILE_LIB_TOOLS_PYTHON_VALUES_H
