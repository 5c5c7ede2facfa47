//===- SharedLayout.cpp - How a tile lies in shared memory ----------------===//

#include "tile/Layout/SharedLayout.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;

/// `order[position]`, where an empty order is row-major.
static unsigned getDimAt(const TileShape &shape, ArrayRef<int64_t> order,
                         unsigned position) {
  return order.empty() ? shape.getRank() - 1 - position : order[position];
}

SharedLayout::SharedLayout(TileShape tileShape, BitMatrix pieceOffsets,
                           ArrayRef<int64_t> order, ArrayRef<Padding> padding)
    : shape(std::move(tileShape)), offsets(std::move(pieceOffsets)),
      pieceStrides(shape.getRank()), padding(padding),
      unpaddedSize(bit(offsets.size())) {
  Bits mask = getPieceMask();
  std::optional<BitMatrix> inverse =
      offsets.solve(BitMatrix::identity(shape.getNumBits()).map([&](Bits unit) {
        return unit & mask;
      }));
  assert(inverse && !offsets.getRedundantColumns() &&
         "offsets must be one-to-one onto a piece");
  offsetInPiece = *inverse;

  for (unsigned position = 0; position < shape.getRank(); ++position) {
    unsigned dim = getDimAt(shape, order, position);
    assert(shape.unpack(mask, dim) == int64_t(lowBits(getPieceBits(dim))) &&
           "a piece must span the lowest bits of each dimension");
    int64_t numPieces = llvm::divideCeil(shape[dim], bit(getPieceBits(dim)));
    pieceStrides[dim] = numPieces > 1 ? unpaddedSize : 0;
    unpaddedSize *= numPieces;
  }
}

SharedLayout SharedLayout::getRepeated(const TileShape &shape, BitMatrix atom,
                                       ArrayRef<int64_t> order,
                                       ArrayRef<Padding> padding) {
  // The piece doubles along the fastest dimension while that halves the number
  // of pieces, and goes on to the next dimension once it has covered one.
  for (unsigned position = 0; position < shape.getRank(); ++position) {
    unsigned dim = getDimAt(shape, order, position);
    int64_t extent = shape.unpack(atom.getSupport(), dim) + 1;
    for (; llvm::divideCeil(shape[dim], extent) % 2 == 0; extent *= 2)
      atom.append(shape.pack(dim, extent));
    if (extent < shape[dim])
      break;
  }
  return SharedLayout(shape, std::move(atom), order, padding);
}

SharedLayout SharedLayout::getDense(const TileShape &shape,
                                    ArrayRef<int64_t> order) {
  return getRepeated(shape, {}, order);
}

SharedLayout SharedLayout::getRing(int64_t numStages, int64_t alignment) const {
  SmallVector<int64_t> extents = {numStages};
  llvm::append_range(extents, shape.getExtents());

  // Padding is added to the whole offset, so it moves every stage alike only if
  // stages start at a multiple of each interval.
  int64_t unit = padding.empty() ? alignment : 1;
  for (const Padding &gap : padding)
    unit = std::max(unit, gap.interval);
  int64_t stride = llvm::alignTo(unpaddedSize, unit);
  while (pad(stride) % alignment != 0)
    stride += unit;

  SharedLayout ring = *this;
  ring.shape = TileShape(extents);
  for (unsigned index = 0; index < ring.shape.getNumBits(0); ++index)
    ring.offsetInPiece.append(0);
  ring.pieceStrides.insert(ring.pieceStrides.begin(),
                           numStages > 1 ? stride : 0);
  ring.unpaddedSize += (numStages - 1) * stride;
  return ring;
}

unsigned SharedLayout::getPieceBits(unsigned dim) const {
  return llvm::popcount(getPieceMask() & shape.getMask(dim));
}

int64_t SharedLayout::getUnpaddedOffset(Bits coordinate) const {
  int64_t offset = offsetInPiece.apply(coordinate);
  for (auto [dim, stride] : llvm::enumerate(pieceStrides))
    if (stride)
      offset += (shape.unpack(coordinate, dim) >> getPieceBits(dim)) * stride;
  return offset;
}

int64_t SharedLayout::pad(int64_t unpaddedOffset) const {
  int64_t offset = unpaddedOffset;
  for (const Padding &gap : padding)
    offset += unpaddedOffset / gap.interval * gap.amount;
  return offset;
}

int64_t SharedLayout::getSize() const { return pad(unpaddedSize - 1) + 1; }
