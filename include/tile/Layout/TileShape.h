//===- TileShape.h - Extents, and coordinates as bit vectors ----*- C++ -*-===//

#ifndef TILE_LAYOUT_TILESHAPE_H
#define TILE_LAYOUT_TILESHAPE_H

#include "tile/Layout/BitMatrix.h"

#include <string>

namespace tile {

/// The most dimensions of a tile or a buffer.
constexpr unsigned kMaxRank = 8;

/// The most elements of a tile or a buffer, with each extent rounded up to a
/// power of two, as a logarithm.
constexpr unsigned kMaxCoordinateBits = 30;

/// The extents of a tile, and the packing of its coordinates into one word.
///
/// Each dimension takes the bits of its extent rounded up to a power of two,
/// the last dimension the lowest. In a 96x8 tile, (r, c) packs to `r << 3 | c`
/// and rows 96 to 127 are *excess*: they have a coordinate but no element.
class TileShape {
public:
  TileShape() = default;

  /// The extents must pass `verify`.
  explicit TileShape(ArrayRef<int64_t> extents);

  /// Checks that the extents are positive and within the limits above.
  static Error verify(ArrayRef<int64_t> extents);

  unsigned getRank() const { return extents.size(); }
  ArrayRef<int64_t> getExtents() const { return extents; }
  int64_t operator[](unsigned dim) const { return extents[dim]; }
  int64_t getNumElements() const;
  bool operator==(const TileShape &other) const = default;

  /// Whether some packed coordinate names no element.
  bool hasExcess() const;

  /// The width of a packed coordinate.
  unsigned getNumBits() const;

  /// The width, the position and the mask of the field of `dim`.
  unsigned getNumBits(unsigned dim) const;
  unsigned getShift(unsigned dim) const { return shifts[dim]; }
  Bits getMask(unsigned dim) const {
    return lowBits(getNumBits(dim)) << getShift(dim);
  }

  /// The coordinate that is `index` along `dim` and zero elsewhere. Bits of
  /// `index` that the field lacks are dropped.
  Bits pack(unsigned dim, int64_t index) const {
    return (Bits(index) << getShift(dim)) & getMask(dim);
  }
  Bits pack(ArrayRef<int64_t> indices) const;

  int64_t unpack(Bits coordinate, unsigned dim) const {
    return (coordinate & getMask(dim)) >> getShift(dim);
  }
  SmallVector<int64_t, 4> unpack(Bits coordinate) const;

  /// Whether `coordinate` names an element.
  bool contains(Bits coordinate) const;

  /// The shape whose dimension i is dimension `order[i]` of this one.
  TileShape permute(ArrayRef<int64_t> order) const;

  /// The extents as in "256x128".
  std::string str() const;

private:
  SmallVector<int64_t, 4> extents;
  SmallVector<uint8_t, kMaxRank> shifts;
};

} // namespace tile

#endif // TILE_LAYOUT_TILESHAPE_H
