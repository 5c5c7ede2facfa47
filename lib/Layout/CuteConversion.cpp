//===- CuteConversion.cpp - Between CuTe layouts and bit matrices ---------===//

#include "tile/Layout/CuteConversion.h"

#include "tile/Layout/CuteAlgebra.h"

#include "llvm/ADT/bit.h"

using namespace tile;

/// The map from a packed coordinate to its column-major index.
static BitMatrix getColumnMajorIndex(const TileShape &shape) {
  BitMatrix index;
  unsigned shift = shape.getNumBits();
  for (unsigned dim = shape.getRank(); dim-- > 0;) {
    shift -= shape.getNumBits(dim);
    for (unsigned position = 0; position < shape.getNumBits(dim); ++position)
      index.append(bit(shift + position));
  }
  return index;
}

/// Whether no two columns share a bit, so that adding them is XOR.
static bool areDisjoint(const BitMatrix &columns) {
  Bits seen = 0;
  for (Bits column : columns)
    if (column & std::exchange(seen, seen | column))
      return false;
  return true;
}

/// The narrowest swizzle that leaves each column a bit of its own, or zero.
static std::optional<CuteSwizzle> findSwizzle(const BitMatrix &columns) {
  auto untangles = [&](CuteSwizzle swizzle) {
    BitMatrix plain = columns.map([&](Bits c) { return swizzle.apply(c); });
    return areDisjoint(plain) &&
           llvm::all_of(plain, [](Bits c) { return llvm::popcount(c) <= 1; });
  };
  if (untangles({}))
    return CuteSwizzle();
  int width = llvm::bit_width(columns.getSupport());
  for (int bits = 1; 2 * bits <= width; ++bits)
    for (int shift = bits; bits + shift <= width; ++shift)
      for (int base = 0; base + bits + shift <= width; ++base)
        for (int sign : {1, -1})
          if (untangles({bits, base, sign * shift}))
            return CuteSwizzle{bits, base, sign * shift};
  return std::nullopt;
}

static Error refuseXors() {
  return makeError("the layout has no CuTe form: its XORs are not those of one "
                   "swizzle");
}

Expected<ThreadLayout> tile::toThreadLayout(const SwizzledLayout &threadValue,
                                            const TileShape &shape,
                                            unsigned warpSize) {
  const CuteLayout &layout = threadValue.layout;
  auto refuse = [&](const Twine &reason) {
    return makeError("cannot spread a {0} tile over threads as {1}: {2}",
                     shape.str(), threadValue.str(), reason.str());
  };
  if (layout.getRank() != 2)
    return refuse("expected the two modes (thread, value), got " +
                  Twine(layout.getRank()));
  if (shape.hasExcess() || !llvm::isPowerOf2_64(layout.getSize()))
    return refuse("expected extents, threads and values in powers of two");

  BitMatrix indices;
  for (int64_t index = 1; index < layout.getSize(); index *= 2)
    indices.append(layout.apply(index));
  if (threadValue.offset != 0 || !areDisjoint(indices))
    return refuse("expected no offset, and strides that add without a carry");
  std::optional<BitMatrix> columns = getColumnMajorIndex(shape).solve(
      indices.map([&](Bits c) { return threadValue.swizzle.apply(c); }));
  if (!columns || columns->getRank() != shape.getNumBits())
    return refuse("expected it to reach exactly the indices 0 to " +
                  Twine(shape.getNumElements() - 1));

  unsigned threadBits = llvm::Log2_64(layout[0].getSize());
  unsigned laneBits = llvm::Log2_32(warpSize);
  BitMatrix threads = columns->slice(0, threadBits);
  while (threads.size() < laneBits)
    threads.append(0);
  return ThreadLayout{shape, columns->slice(threadBits),
                      threads.slice(0, laneBits), threads.slice(laneBits)};
}

Expected<SwizzledLayout> tile::toCuteLayout(const ThreadLayout &layout) {
  if (layout.shape.hasExcess())
    return makeError("some registers of a {0} tile hold no element; round the "
                     "extents up to powers of two",
                     layout.shape.str());
  BitMatrix index = getColumnMajorIndex(layout.shape);
  BitMatrix threads = index.compose(layout.getThreads());
  BitMatrix values = index.compose(layout.registers);
  std::optional<CuteSwizzle> swizzle = findSwizzle(threads.concat(values));
  if (!swizzle)
    return refuseXors();
  auto getMode = [&](const BitMatrix &columns) {
    SmallVector<CuteLeaf> leaves;
    for (Bits column : columns)
      leaves.push_back({2, swizzle->apply(column)});
    return coalesce(CuteLayout::getFlat(leaves));
  };
  return SwizzledLayout{
      CuteLayout::getTuple({getMode(threads), getMode(values)}), *swizzle};
}

Expected<SwizzledLayout> tile::toCuteLayout(const SharedLayout &layout) {
  const TileShape &shape = layout.getShape();
  const BitMatrix &offsets = layout.getOffsetInPiece();
  std::optional<CuteSwizzle> swizzle = findSwizzle(offsets);
  if (!swizzle || (!swizzle->isIdentity() && !layout.getPadding().empty()))
    return refuseXors();

  std::vector<CuteLayout> modes(std::max(shape.getRank(), 1u));
  for (unsigned dim = 0; dim < shape.getRank(); ++dim) {
    SmallVector<CuteLeaf> leaves;
    int64_t span = bit(layout.getPieceBits(dim));
    for (int64_t index = 1; index < span; index *= 2)
      leaves.push_back({2, layout.pad(swizzle->apply(
                               offsets.apply(shape.pack(dim, index))))});
    int64_t stride = layout.getPieceStride(dim);
    for (const Padding &gap : layout.getPadding())
      if (stride % gap.interval != 0)
        return makeError("the layout has no CuTe form: its padding does not "
                         "fall alike in every row");
    leaves.push_back(
        {int64_t(llvm::divideCeil(shape[dim], span)), layout.pad(stride)});
    modes[dim] = coalesce(CuteLayout::getFlat(leaves));
  }
  return SwizzledLayout{modes.size() == 1 && modes[0].isLeaf()
                            ? modes[0]
                            : CuteLayout::getTuple(modes),
                        *swizzle};
}
