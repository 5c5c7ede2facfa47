//===- TileShape.cpp - Extents, and coordinates as bit vectors ------------===//

#include "tile/Layout/TileShape.h"

#include "llvm/Support/MathExtras.h"

using namespace tile;

TileShape::TileShape(ArrayRef<int64_t> extents)
    : extents(extents), shifts(extents.size()) {
  unsigned shift = 0;
  for (unsigned dim = getRank(); dim-- > 0;) {
    assert(extents[dim] > 0 && "extents must be positive");
    shifts[dim] = shift;
    shift += getNumBits(dim);
  }
}

Error TileShape::verify(ArrayRef<int64_t> extents) {
  if (extents.size() > kMaxRank)
    return makeError("expected at most {0} dimensions, got {1}; merge "
                     "neighbouring dimensions",
                     kMaxRank, extents.size());
  unsigned numBits = 0;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    if (extent <= 0)
      return makeError("expected a static extent of at least 1 in dimension "
                       "{0}; give the tile a fixed size, and let it overhang "
                       "the array",
                       dim);
    numBits += llvm::Log2_64_Ceil(extent);
  }
  if (numBits > kMaxCoordinateBits)
    return makeError("expected at most 2^{0} elements with extents rounded up "
                     "to powers of two, got 2^{1}; loop over smaller tiles",
                     kMaxCoordinateBits, numBits);
  return Error::success();
}

int64_t TileShape::getNumElements() const { return llvm::product_of(extents); }

bool TileShape::hasExcess() const {
  return !llvm::all_of(extents, llvm::isPowerOf2_64);
}

unsigned TileShape::getNumBits() const {
  return extents.empty() ? 0 : getShift(0) + getNumBits(0);
}

unsigned TileShape::getNumBits(unsigned dim) const {
  return llvm::Log2_64_Ceil(extents[dim]);
}

Bits TileShape::pack(ArrayRef<int64_t> indices) const {
  assert(indices.size() == getRank() && "expected an index a dimension");
  Bits coordinate = 0;
  for (auto [dim, index] : llvm::enumerate(indices))
    coordinate |= pack(dim, index);
  return coordinate;
}

SmallVector<int64_t, 4> TileShape::unpack(Bits coordinate) const {
  SmallVector<int64_t, 4> indices;
  for (unsigned dim = 0; dim < getRank(); ++dim)
    indices.push_back(unpack(coordinate, dim));
  return indices;
}

bool TileShape::contains(Bits coordinate) const {
  for (unsigned dim = 0; dim < getRank(); ++dim)
    if (unpack(coordinate, dim) >= extents[dim])
      return false;
  return true;
}

TileShape TileShape::permute(ArrayRef<int64_t> order) const {
  SmallVector<int64_t, 4> permuted;
  for (int64_t dim : order)
    permuted.push_back(extents[dim]);
  return TileShape(permuted);
}

std::string TileShape::str() const {
  return formatv("{0:$[x]}", llvm::make_range(extents.begin(), extents.end()));
}
