//===- Subspace.h - Spans of bit vectors ------------------------*- C++ -*-===//

#ifndef TILE_LAYOUT_SUBSPACE_H
#define TILE_LAYOUT_SUBSPACE_H

#include "tile/Layout/BitMatrix.h"

namespace tile {

/// The set of all XORs of some bit vectors.
class Subspace {
public:
  Subspace() = default;
  explicit Subspace(const BitMatrix &generators);

  /// Adds `vector` to the generators. Returns whether the span grew.
  bool insert(Bits vector);

  /// The numerically smallest member of `vector` XOR this span.
  Bits reduce(Bits vector) const;

  bool contains(Bits vector) const { return reduce(vector) == 0; }
  bool contains(const BitMatrix &vectors) const;
  unsigned getDimension() const { return basis.size(); }

  /// The reduced echelon basis in increasing order, which is unique.
  BitMatrix getBasis() const { return BitMatrix(basis); }
  bool operator==(const Subspace &other) const = default;

  Subspace sum(const Subspace &other) const;
  Subspace intersect(const Subspace &other) const;

  /// The first `candidates` that extend this span to cover them all.
  BitMatrix complement(const BitMatrix &candidates) const;

private:
  SmallVector<Bits, 8> basis;
};

} // namespace tile

#endif // TILE_LAYOUT_SUBSPACE_H
