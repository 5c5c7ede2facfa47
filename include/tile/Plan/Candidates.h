//===- Candidates.h - Thread layouts worth trying ---------------*- C++ -*-===//
//
// These functions only propose. The planners say what a proposal costs, and
// whether it is legal. All layouts here have 32 lanes.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_CANDIDATES_H
#define TILE_PLAN_CANDIDATES_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// The row-major order of the dimensions, but with `innerDim` the fastest.
Dims getOrderFrom(unsigned rank, unsigned innerDim);

/// A layout in which each thread holds up to `vectorSize` neighbours along
/// `innerDim`, and threads follow one another along that dimension first. They
/// span a divisor of each extent if the tile has room for that.
ThreadLayout getVectorLayout(const TileShape &shape, unsigned innerDim,
                             unsigned vectorSize, unsigned numWarps);

/// A layout for a tile about which nothing is known: row-major, with vectors of
/// up to 16 bytes.
ThreadLayout getDefaultLayout(const TileShape &shape, unsigned elementBits,
                              unsigned numWarps);

/// Layouts that keep the vectors of `layout` and also give each thread as much
/// of a vector of `other` as it has registers for, so that a conversion between
/// the two kinds moves wide pieces or nothing. None if both vectors run along
/// one dimension.
SmallVector<ThreadLayout, 2> blendLayouts(const ThreadLayout &layout,
                                          const ThreadLayout &other,
                                          unsigned elementBits);

/// The ways to split the warps over an accumulator of mma.sync that are worth
/// trying: those with the least work and operand traffic, the best first, and
/// that which keeps each row within a warp, for a dot that feeds another.
SmallVector<ThreadLayout, 3> getMmaAccumulators(const TileShape &shape,
                                                unsigned numWarps);

/// Operand A of mma.sync, like `a`, but with up to `length` neighbours along K
/// in each thread.
ThreadLayout lengthenRunsAlongK(ThreadLayout a, unsigned length);

/// An accumulator for plain multiplies and adds. Each thread's share is nearly
/// square, so that it needs few elements of the operands.
ThreadLayout getFmaAccumulator(const TileShape &shape, unsigned numWarps);

/// `layout` with its warps off `dim`, as far as registers along other
/// dimensions can take their place, so that combining along `dim` needs no
/// shared memory.
ThreadLayout moveWarpsOff(ThreadLayout layout, unsigned dim);

/// A layout of a broadcast to `shape` that needs no other elements than
/// `source` has in each thread. Replicas spread over the new indices.
ThreadLayout spreadReplicas(const ThreadLayout &source, const TileShape &shape);

/// The layout that `source` gives a slice of `shape` if that slice is a choice
/// of registers. Empty `steps` are ones.
ThreadLayout restrictLayout(const ThreadLayout &source, const TileShape &shape,
                            ArrayRef<int64_t> steps = {});

/// The layout of a tile of `shape` that repeats `slice` in further registers.
ThreadLayout extendLayout(const ThreadLayout &slice, const TileShape &shape,
                          ArrayRef<int64_t> steps = {});

} // namespace tile

#endif // TILE_PLAN_CANDIDATES_H
