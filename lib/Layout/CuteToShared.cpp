//===- CuteToShared.cpp - A CuTe atom repeated over a buffer --------------===//
//
// Sorted by stride, the leaves of the repeated atom are the digits of an
// offset. The leading powers of two become the bit matrix, the others the order
// of pieces, and the gaps between them the padding.
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteConversion.h"

#include "llvm/ADT/bit.h"

using namespace tile;

namespace {

/// A leaf that moves dimension `dim` in steps of `place`.
struct Digit : CuteLeaf {
  unsigned dim;
  int64_t place;
};

using Digits = SmallVector<Digit>;
using Paddings = SmallVector<Padding>;

} // namespace

static Digits getDigits(const CuteLayout &tiled) {
  Digits digits;
  for (auto [dim, mode] : llvm::enumerate(tiled.getModes())) {
    int64_t place = 1;
    for (CuteLeaf leaf : coalesce(mode).getLeaves()) {
      if (leaf.size > 1)
        digits.push_back({leaf, unsigned(dim), place});
      place *= leaf.size;
    }
  }
  llvm::sort(digits, [](const Digit &a, const Digit &b) {
    return std::tie(a.stride, a.dim, a.place) <
           std::tie(b.stride, b.dim, b.place);
  });
  return digits;
}

/// Drops the steps that lead out of `shape`. A power of two stays one.
static Digits cutToShape(const Digits &digits, const TileShape &shape) {
  Digits cut;
  for (Digit digit : digits) {
    int64_t needed = llvm::divideCeil(shape[digit.dim], digit.place);
    digit.size = std::min<int64_t>(digit.size, llvm::PowerOf2Ceil(needed));
    if (digit.size > 1)
      cut.push_back(digit);
  }
  return cut;
}

static Expected<Paddings> findPadding(const Digits &digits) {
  Paddings padding;
  int64_t dense = 1, spanned = 1;
  for (const Digit &digit : digits) {
    if (digit.stride < spanned)
      return makeError("expected each element at an offset of its own, but the "
                       "mode {0}:{1} needs a stride of at least {2}",
                       digit.size, digit.stride, spanned);
    if (digit.stride > spanned) {
      if (!llvm::isPowerOf2_64(dense))
        return makeError("expected padding after a power of two of elements, "
                         "got it after {0}; widen the atom to {1}, or drop the "
                         "padding",
                         dense, llvm::PowerOf2Ceil(dense));
      padding.push_back({dense, digit.stride - spanned});
    }
    dense *= digit.size;
    spanned = digit.size * digit.stride;
  }
  return padding;
}

/// Moves the leading powers of two of `digits` into a matrix. The slowest digit
/// may overhang, so it is rounded up to give the matrix `minBits` columns.
static BitMatrix takePiece(Digits &digits, const TileShape &shape,
                           unsigned minBits) {
  BitMatrix piece;
  while (!digits.empty()) {
    Digit &digit = digits.front();
    bool roundsUp = digits.size() == 1 && piece.size() < minBits;
    Bits column = shape.pack(digit.dim, digit.place);
    if (!llvm::isPowerOf2_64(digit.place) || !column ||
        (digit.size % 2 != 0 && !roundsUp))
      break;
    piece.append(column);
    digit.place *= 2;
    digit.size = llvm::divideCeil(digit.size, 2);
    if (digit.size == 1)
      digits.erase(digits.begin());
  }
  return piece;
}

/// The order of dimensions in which `digits` count the copies of `piece`.
static Expected<SmallVector<int64_t>> getPieceOrder(const Digits &digits,
                                                    const BitMatrix &piece,
                                                    const TileShape &shape) {
  auto refuse = [](unsigned dim) {
    return makeError("expected the modes of dimension {0} to be powers of two, "
                     "but for its outermost; use an atom whose extents are "
                     "powers of two, which is repeated over any buffer",
                     dim);
  };
  SmallVector<int64_t> order, spans;
  for (unsigned dim = 0; dim < shape.getRank(); ++dim) {
    spans.push_back(shape.unpack(piece.getSupport(), dim) + 1);
    if (!llvm::isPowerOf2_64(spans.back()))
      return refuse(dim);
  }
  for (const Digit &digit : digits) {
    bool continues = !order.empty() && order.back() == digit.dim;
    if (digit.place != spans[digit.dim] ||
        (!continues && llvm::is_contained(order, digit.dim)))
      return refuse(digit.dim);
    spans[digit.dim] *= digit.size;
    if (!continues)
      order.push_back(digit.dim);
  }
  for (unsigned dim = 0; dim < shape.getRank(); ++dim)
    if (!llvm::is_contained(order, dim))
      order.push_back(dim);
  return order;
}

/// Checks that `swizzle` acts alike on every piece, and stays within it.
static Error verifySwizzle(CuteSwizzle swizzle, unsigned pieceBits,
                           bool isOnePiece, const Paddings &padding) {
  Bits fields = swizzle.getSourceMask() | swizzle.getTargetMask();
  int64_t span = bit(llvm::bit_width(fields));
  for (const Padding &gap : padding)
    if (gap.interval < span || gap.amount % span != 0)
      return makeError("expected either a swizzle or padding, but {0} acts on "
                       "{1} elements and there is a gap of {2} after {3}; one "
                       "of the two is enough to avoid conflicts",
                       swizzle.str(), span, gap.amount, gap.interval);
  Bits read = swizzle.getSourceMask() & lowBits(isOnePiece ? pieceBits : 63);
  if (Bits(swizzle.apply(read)) >> pieceBits)
    return makeError("expected blocks of {0} elements for {1} to act on, got "
                     "blocks of {2}; round the buffer's extents up to powers "
                     "of two, or use a narrower swizzle",
                     span, swizzle.str(), bit(pieceBits));
  return Error::success();
}

static Expected<SharedLayout> repeatOver(const SwizzledLayout &atom,
                                         const TileShape &shape) {
  if (atom.offset != 0)
    return makeError("expected the offset 0, got {0}; take a view of the "
                     "buffer instead",
                     atom.offset);
  Expected<CuteLayout> tiled = tileToShape(atom.layout, shape.getExtents());
  if (!tiled)
    return tiled.takeError();

  // Cutting an atom leaves gaps. They are closed unless it has a pitch to keep.
  Digits whole = getDigits(*tiled), digits = cutToShape(whole, shape);
  Expected<Paddings> padding = findPadding(whole);
  if (padding && !padding->empty())
    padding = findPadding(digits);
  if (!padding)
    return padding.takeError();
  if (!padding->empty() &&
      tiled->getCosize() > int64_t(bit(kMaxCoordinateBits)))
    return makeError("expected at most 2^{0} elements with the padding, got "
                     "{1}; use a shorter pitch",
                     kMaxCoordinateBits, tiled->getCosize());

  CuteSwizzle swizzle = atom.swizzle;
  BitMatrix piece =
      takePiece(digits, shape, llvm::bit_width(swizzle.getSourceMask()));
  Expected<SmallVector<int64_t>> order = getPieceOrder(digits, piece, shape);
  if (!order)
    return order.takeError();
  if (Error error =
          verifySwizzle(swizzle, piece.size(), digits.empty(), *padding))
    return error;
  BitMatrix unswizzle = BitMatrix::identity(piece.size()).map([&](Bits offset) {
    return swizzle.apply(offset);
  });
  return SharedLayout(shape, piece.compose(unswizzle), *order, *padding);
}

Expected<SharedLayout> tile::toSharedLayout(const SwizzledLayout &atom,
                                            const TileShape &shape) {
  Expected<SharedLayout> layout = repeatOver(atom, shape);
  if (!layout)
    return makeError("cannot lay out a {0} buffer as {1}: {2}", shape.str(),
                     atom.str(), llvm::toString(layout.takeError()));
  return layout;
}
