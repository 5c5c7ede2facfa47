//===- CuteAlgebra.h - Operations on CuTe layouts ---------------*- C++ -*-===//
//
// Results have the form that CuTe gives to compile-time integers. Where one of
// CuTe's preconditions fails, the error names it. Where CuTe would return a
// layout that is not the map asked for, that is an error too.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_CUTEALGEBRA_H
#define TILE_LAYOUT_CUTEALGEBRA_H

#include "tile/Layout/CuteLayout.h"

namespace tile {

/// The flat layout with the fewest leaves that is the same map.
CuteLayout coalesce(const CuteLayout &layout);

/// `coalesce` of each mode, so that the rank stays.
CuteLayout coalesceModes(const CuteLayout &layout);

/// `coalesce` without the leaves of stride 0.
CuteLayout filter(const CuteLayout &layout);

/// The layout `i -> outer(inner(i))`, with the modes of `inner`.
Expected<CuteLayout> compose(const CuteLayout &outer, const CuteLayout &inner);

/// Like `compose`, but an index that `inner` takes past the size of `outer` may
/// get any value. This is how tiles come to overhang.
Expected<CuteLayout> composeOverhanging(const CuteLayout &outer,
                                        const CuteLayout &inner);

/// `compose`, mode by mode. Modes that `inner` lacks are dropped.
Expected<CuteLayout> compose(const CuteLayout &outer, const CuteTiler &inner);

/// The layout `i -> outer(inner(i))` with the swizzle moved to the outside.
Expected<SwizzledLayout> compose(const CuteLayout &outer,
                                 const SwizzledLayout &inner);

/// The increasing layout whose offsets, added to those of `layout`, fill its
/// gaps and repeat it until there are `extents` offsets. Several extents are a
/// shape, whose leaves are each rounded up.
Expected<CuteLayout> complement(const CuteLayout &layout,
                                ArrayRef<int64_t> extents);

/// The largest `r` with `layout(r(i)) == i`.
CuteLayout getRightInverse(const CuteLayout &layout);
Expected<SwizzledLayout> getRightInverse(const SwizzledLayout &layout);

/// An `l` with `layout(l(layout(i))) == layout(i)`.
Expected<CuteLayout> getLeftInverse(const CuteLayout &layout);
Expected<SwizzledLayout> getLeftInverse(const SwizzledLayout &layout);

/// How a divide or a product groups the tile's modes `T` with the modes `R`
/// that count tiles.
enum class CuteGrouping : uint8_t {
  Logical, ///< ((T0,R0),(T1,R1))
  Zipped,  ///< ((T0,T1),(R0,R1))
  Tiled,   ///< ((T0,T1),R0,R1)
  Flat,    ///< (T0,T1,R0,R1)
};

/// Cuts `layout` into tiles of the indices that `tiler` selects. The last tile
/// may overhang, which makes the result larger than `layout`; no other may.
Expected<CuteLayout> divide(const CuteLayout &layout, const CuteTiler &tiler,
                            CuteGrouping grouping = CuteGrouping::Logical);

/// Repeats `block` in the places that `tiler` selects.
Expected<CuteLayout> multiply(const CuteLayout &block, const CuteTiler &tiler,
                              CuteGrouping grouping = CuteGrouping::Logical);

/// Repeats `block` over `grid` mode by mode: whole blocks side by side, or with
/// the elements of the copies interleaved.
Expected<CuteLayout> multiplyBlocked(const CuteLayout &block,
                                     const CuteLayout &grid);
Expected<CuteLayout> multiplyRaked(const CuteLayout &block,
                                   const CuteLayout &grid);

/// Repeats `block` until it covers `extents`; the last copies may overhang.
/// Copies follow one another along the mode with the least `ranks` first, by
/// default the leftmost.
Expected<CuteLayout> tileToShape(const CuteLayout &block,
                                 ArrayRef<int64_t> extents,
                                 ArrayRef<int64_t> ranks = {});

/// The same memory in units `factor` times as large, a power of two.
Expected<CuteLayout> upcast(const CuteLayout &layout, int64_t factor);

} // namespace tile

#endif // TILE_LAYOUT_CUTEALGEBRA_H
