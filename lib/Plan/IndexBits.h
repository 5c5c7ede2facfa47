//===- IndexBits.h - The bits of an index as directions ---------*- C++ -*-===//

#ifndef TILE_LIB_PLAN_INDEXBITS_H
#define TILE_LIB_PLAN_INDEXBITS_H

#include "tile/Layout/Subspace.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// The bits `first` to `last`, exclusive, of the index along `dim`, as far as
/// `shape` has them.
inline BitMatrix getIndexBits(const TileShape &shape, unsigned dim,
                              unsigned first = 0, unsigned last = 64) {
  BitMatrix bits;
  for (unsigned i = first; i < std::min(last, shape.getNumBits(dim)); ++i)
    bits.append(shape.pack(dim, bit(i)));
  return bits;
}

/// All bits of the coordinate, those of `order[0]` first.
inline BitMatrix getBitsInOrder(const TileShape &shape,
                                ArrayRef<int64_t> order) {
  BitMatrix bits;
  for (int64_t dim : order)
    bits = bits.concat(getIndexBits(shape, dim));
  return bits;
}

/// `layout` with registers for what it does not yet reach, in `order`.
inline ThreadLayout cover(ThreadLayout layout, ArrayRef<int64_t> order) {
  Subspace reached(layout.registers.concat(layout.getThreads()));
  layout.registers = layout.registers.concat(
      reached.complement(getBitsInOrder(layout.shape, order)));
  return layout;
}

} // namespace tile

#endif // TILE_LIB_PLAN_INDEXBITS_H
