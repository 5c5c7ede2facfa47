//===- CuteInverses.cpp - Complements and inverses of CuTe layouts --------===//

#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteChecks.h"

using namespace tile;
using namespace tile::detail;

namespace {

/// A leaf, with the index at which its digit is 1.
struct PlacedLeaf : CuteLeaf {
  int64_t place;
};

} // namespace

static SmallVector<PlacedLeaf> sortByStride(const CuteLayout &layout) {
  SmallVector<PlacedLeaf> leaves;
  int64_t place = 1;
  for (CuteLeaf leaf : layout.getLeaves()) {
    leaves.push_back({leaf, place});
    place *= leaf.size;
  }
  llvm::sort(leaves, [](const PlacedLeaf &a, const PlacedLeaf &b) {
    return std::tie(a.stride, a.place) < std::tie(b.stride, b.place);
  });
  return leaves;
}

Expected<CuteLayout> tile::complement(const CuteLayout &layout,
                                      ArrayRef<int64_t> extents) {
  SmallVector<CuteLeaf> gaps;
  int64_t covered = 1;
  for (const PlacedLeaf &leaf : sortByStride(filter(layout))) {
    if (leaf.size == 1)
      continue;
    if (leaf.stride < 0)
      return makeError("cannot complement {0}: expected no negative stride, "
                       "got {1}",
                       layout.str(), leaf.stride);
    if (leaf.stride < covered)
      return makeError("cannot complement {0}: the injectivity condition "
                       "fails: the mode {1}:{2} steps within the {3} offsets "
                       "that the modes of smaller stride span",
                       layout.str(), leaf.size, leaf.stride, covered);
    gaps.push_back({leaf.stride / covered, covered});
    covered = leaf.size * leaf.stride;
  }

  int64_t numCopies = 1, divisor = covered;
  for (int64_t extent : extents) {
    numCopies =
        multiplyOrSaturate(numCopies, llvm::divideCeil(extent, divisor));
    divisor = llvm::divideCeil(divisor, extent);
  }
  gaps.push_back({numCopies, covered});
  CuteLayout result = coalesce(CuteLayout::getFlat(gaps));
  if (Error error = result.verify())
    return error;
  return result;
}

CuteLayout tile::getRightInverse(const CuteLayout &layout) {
  SmallVector<CuteLeaf> inverse;
  int64_t covered = 1;
  for (const PlacedLeaf &leaf : sortByStride(coalesce(layout))) {
    if (leaf.stride != covered)
      continue;
    inverse.push_back({leaf.size, leaf.place});
    covered *= leaf.size;
  }
  return coalesce(CuteLayout::getFlat(inverse));
}

Expected<CuteLayout> tile::getLeftInverse(const CuteLayout &layout) {
  // Each digit of the inverse reaches up to the next stride.
  SmallVector<CuteLeaf> inverse;
  PlacedLeaf last = {{1, 1}, 0};
  bool overlaps = false;
  for (const PlacedLeaf &leaf : sortByStride(coalesce(layout))) {
    if (leaf.stride == 0) {
      last.size = leaf.size;
      continue;
    }
    if (leaf.stride < 0 || leaf.stride % last.stride != 0)
      return makeError("cannot invert {0}: the left inverse divisibility "
                       "condition fails: the stride {1} is not a positive "
                       "multiple of the next smaller one, {2}",
                       layout.str(), leaf.stride, last.stride);
    overlaps |= last.place != 0 && leaf.stride < last.size * last.stride;
    inverse.push_back({leaf.stride / last.stride, last.place});
    last = leaf;
  }
  inverse.push_back({last.size, last.place});
  CuteLayout result = coalesce(CuteLayout::getFlat(inverse));
  if (Error error = result.verify())
    return error;
  if (overlaps &&
      !holdsEverywhere(layout.getSize(), /*isLinear=*/false, [&](int64_t i) {
        int64_t index = result.apply(layout.apply(i));
        return index < layout.getSize() &&
               layout.apply(index) == layout.apply(i);
      }))
    return makeError("cannot invert {0}: the injectivity condition fails: its "
                     "modes overlap, so their offsets carry into one another",
                     layout.str());
  return result;
}

/// `inverse` after the swizzle of `layout`, which undoes itself.
static Expected<SwizzledLayout> unswizzle(const CuteLayout &inverse,
                                          const SwizzledLayout &layout) {
  if (layout.offset != 0)
    return makeError("cannot invert {0}: expected the offset 0, got {1}; the "
                     "inverse would subtract it between a swizzle and a layout",
                     layout.str(), layout.offset);
  return compose(inverse,
                 SwizzledLayout{inverse.getColumnMajor(), layout.swizzle});
}

static Error refuseSwizzle(const SwizzledLayout &layout, int64_t numOffsets) {
  return makeError("cannot invert {0}: the swizzle does not keep the first {1} "
                   "offsets among themselves",
                   layout.str(), numOffsets);
}

Expected<SwizzledLayout> tile::getRightInverse(const SwizzledLayout &layout) {
  Expected<SwizzledLayout> inverse =
      unswizzle(getRightInverse(layout.layout), layout);
  if (!inverse || layout.swizzle.isIdentity())
    return inverse;
  int64_t size = inverse->layout.getSize();
  bool isLinear = movesBits(layout.layout) && movesBits(inverse->layout);
  if (holdsEverywhere(size, isLinear, [&](int64_t offset) {
        int64_t index = inverse->apply(offset);
        return index < layout.layout.getSize() && layout.apply(index) == offset;
      }))
    return inverse;
  return refuseSwizzle(layout, size);
}

Expected<SwizzledLayout> tile::getLeftInverse(const SwizzledLayout &layout) {
  Expected<CuteLayout> inverse = getLeftInverse(layout.layout);
  if (!inverse)
    return inverse.takeError();
  Expected<SwizzledLayout> result = unswizzle(*inverse, layout);
  if (!result || layout.swizzle.isIdentity())
    return result;
  bool isLinear = movesBits(layout.layout) && movesBits(result->layout);
  if (holdsEverywhere(layout.layout.getSize(), isLinear, [&](int64_t i) {
        return result->apply(layout.apply(i)) ==
               inverse->apply(layout.layout.apply(i));
      }))
    return result;
  return refuseSwizzle(layout, inverse->getSize());
}
