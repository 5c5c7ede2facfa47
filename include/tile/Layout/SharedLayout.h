//===- SharedLayout.h - How a tile lies in shared memory --------*- C++ -*-===//

#ifndef TILE_LAYOUT_SHAREDLAYOUT_H
#define TILE_LAYOUT_SHAREDLAYOUT_H

#include "tile/Layout/TileShape.h"

namespace tile {

/// After every `interval` elements, a power of two, `amount` are left unused.
struct Padding {
  int64_t interval;
  int64_t amount;

  bool operator==(const Padding &other) const = default;
};

/// Says at which offset, in elements, each element of a buffer lies.
///
/// The buffer is a grid of equal *pieces* whose extents are powers of two. One
/// bit matrix orders the elements of a piece, and pieces lie at strides:
///
///   offset = pad(inPiece(c mod piece) + sum of (c[d] / piece[d]) * stride[d])
///
/// A buffer whose extents are powers of two is usually one piece. A 64x96
/// buffer may be three pieces of 64x32, and a ring has a piece for each stage.
class SharedLayout {
public:
  SharedLayout() = default;

  /// `offsets` maps an offset within a piece to a coordinate in the packing of
  /// `shape`. It is one-to-one onto the lowest bits of each dimension, which
  /// gives the piece its extents. Pieces follow one another densely, with
  /// `order[0]` the fastest dimension; an empty `order` is row-major.
  SharedLayout(TileShape shape, BitMatrix offsets, ArrayRef<int64_t> order = {},
               ArrayRef<Padding> padding = {});

  /// The layout that the constructor gives for `atom`, but with pieces merged
  /// as far as they go. Such layouts are equal if their offsets are.
  static SharedLayout getRepeated(const TileShape &shape, BitMatrix atom,
                                  ArrayRef<int64_t> order = {},
                                  ArrayRef<Padding> padding = {});

  /// The layout without swizzle or gaps whose fastest dimension is `order[0]`.
  static SharedLayout getDense(const TileShape &shape, ArrayRef<int64_t> order);

  /// The layout of `numStages` such buffers as one with a new first dimension.
  /// Each stage starts at a multiple of `alignment` elements.
  SharedLayout getRing(int64_t numStages, int64_t alignment) const;

  const TileShape &getShape() const { return shape; }
  const BitMatrix &getOffsets() const { return offsets; }
  ArrayRef<Padding> getPadding() const { return padding; }
  bool operator==(const SharedLayout &other) const = default;

  /// The coordinate bits that vary within a piece.
  Bits getPieceMask() const { return offsets.getSupport(); }

  /// The logarithm of a piece's extent along `dim`.
  unsigned getPieceBits(unsigned dim) const;

  /// The distance between pieces along `dim` before padding, or 0 if there is
  /// only one.
  int64_t getPieceStride(unsigned dim) const { return pieceStrides[dim]; }

  /// The map from a coordinate to its offset within its piece.
  const BitMatrix &getOffsetInPiece() const { return offsetInPiece; }

  /// The offset of `coordinate` without and with the padding.
  int64_t getUnpaddedOffset(Bits coordinate) const;
  int64_t getOffset(Bits coordinate) const {
    return pad(getUnpaddedOffset(coordinate));
  }
  int64_t pad(int64_t unpaddedOffset) const;

  /// The elements that the buffer spans, with excess and padding.
  int64_t getSize() const;

private:
  TileShape shape;
  BitMatrix offsets;
  BitMatrix offsetInPiece;
  SmallVector<int64_t, 4> pieceStrides;
  SmallVector<Padding, 1> padding;
  int64_t unpaddedSize = 1;
};

} // namespace tile

#endif // TILE_LAYOUT_SHAREDLAYOUT_H
