//===- CuteConversion.h - Between CuTe layouts and bit matrices -*- C++ -*-===//

#ifndef TILE_LAYOUT_CUTECONVERSION_H
#define TILE_LAYOUT_CUTECONVERSION_H

#include "tile/Layout/CuteLayout.h"
#include "tile/Layout/SharedLayout.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// Repeats `atom` over a buffer as `tile_to_shape` does: mode i of the atom
/// runs along dimension i, and copies follow along dimension 0 first. The last
/// copies may overhang. An atom larger than the buffer is cut to fit.
Expected<SharedLayout> toSharedLayout(const SwizzledLayout &atom,
                                      const TileShape &shape);

/// The layout whose two modes take (thread, value) to the column-major index of
/// an element of `shape`.
Expected<ThreadLayout> toThreadLayout(const SwizzledLayout &threadValue,
                                      const TileShape &shape,
                                      unsigned warpSize = 32);

/// The inverses of the above, where one swizzle is enough. Extents are rounded
/// up: a buffer's to whole pieces, and a tile's to powers of two.
Expected<SwizzledLayout> toCuteLayout(const SharedLayout &layout);
Expected<SwizzledLayout> toCuteLayout(const ThreadLayout &layout);

} // namespace tile

#endif // TILE_LAYOUT_CUTECONVERSION_H
