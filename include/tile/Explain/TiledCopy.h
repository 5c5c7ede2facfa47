//===- TiledCopy.h - CuTe's tiled copies ------------------------*- C++ -*-===//
//
// A tiled copy says where each value of each thread belongs in a tile, on one
// side of a copy atom. The other side follows by going through the atom:
//
//   source = reference o inverse(atom's reference side) o atom's source
//
//===----------------------------------------------------------------------===//

#ifndef TILE_EXPLAIN_TILEDCOPY_H
#define TILE_EXPLAIN_TILEDCOPY_H

#include "tile/Explain/CuteAtoms.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// A map from (thread, value) to a column-major index of a tile of rank 2.
struct TiledValues {
  TileShape tile;
  CuteLayout layout;

  int64_t getNumThreads() const { return layout[0].getSize(); }
  int64_t getNumValues() const { return layout[1].getSize(); }
  std::array<int64_t, 2> getCoordinate(int64_t thread, int64_t value) const;
};

/// What `make_tiled_copy` makes of a thread layout and a value layout.
Expected<TiledValues> tileValues(const CuteLayout &threads,
                                 const CuteLayout &values);

/// An operand of a tiled mma. `warps` numbers the copies of `atom` along M, N
/// and K. They are repeated over `tile`, unless that is empty.
Expected<TiledValues> tileMma(const MmaAtom &atom, MmaOperand operand,
                              const CuteLayout &warps, ArrayRef<int64_t> tile);

/// Repeats `values` over `shape` in further registers, rows first.
Expected<ThreadLayout> repeatThreads(const TiledValues &values,
                                     const TileShape &shape,
                                     unsigned warpSize = kWarpSize);

struct TiledCopy {
  CopyAtom atom;
  TiledValues reference;
  /// From an element of the atom to the (lane, value) of its reference side.
  CuteLayout inverse;
  /// From a (lane, value) of the atom's other side to that.
  CuteLayout toReference;
  /// The second mode of each is (value in an instruction, instruction).
  TiledValues source, destination;

  static Expected<TiledCopy> get(CopyAtom atom, TiledValues reference);
};

/// The first element of an instruction, and its address.
struct CopyAddress {
  std::array<int64_t, 2> coordinate;
  int64_t byte;
};

/// For each thread, each of its instructions in the order of CuTe's partition,
/// when `side` is repeated over a `buffer` tiled to `shape`. Fails if the
/// values of an instruction do not lie side by side, aligned.
Expected<std::vector<std::vector<CopyAddress>>>
getCopyAddresses(const TiledValues &side, SwizzledLayout buffer,
                 const TileShape &shape, unsigned elementBits);

} // namespace tile

#endif // TILE_EXPLAIN_TILEDCOPY_H
