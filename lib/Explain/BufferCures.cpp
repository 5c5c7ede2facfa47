//===- BufferCures.cpp - The search for a swizzle or a padding ------------===//

#include "Cures.h"
#include "tile/Explain/Show.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/LayoutText.h"
#include "tile/Layout/Pieces.h"

using namespace tile;
using namespace tile::detail;

/// `layout` with one coordinate bit for each offset bit, and no padding.
static SharedLayout getUnswizzled(const SharedLayout &layout) {
  Bits left = layout.getPieceMask();
  BitMatrix units = layout.getOffsets().map([&](Bits column) {
    Bits choices = column & left ? column & left : left;
    Bits unit = choices & -choices;
    left ^= unit;
    return unit;
  });
  return SharedLayout(layout.getShape(), units, getPieceOrder(layout));
}

void detail::dropStages(SharedView &view) {
  const SharedLayout &ring = view.layout;
  Window &window = view.window;
  if (ring.getShape().getRank() != window.dims.size() + 1 ||
      llvm::is_contained(window.dims, 0) || ring.getPieceBits(0) != 0)
    return;
  Dims order = getPieceOrder(ring);
  llvm::erase(order, 0);
  for (int64_t &dim : order)
    --dim;
  for (unsigned &dim : window.dims)
    --dim;
  window.origin.erase(window.origin.begin());
  view.layout =
      SharedLayout(TileShape(ring.getShape().getExtents().drop_front()),
                   ring.getOffsets(), order, ring.getPadding());
}

BufferSearch::BufferSearch(const SharedView &view, const CureLimits &limits)
    : plain(getUnswizzled(view.layout)), elementBits(view.elementBits),
      lineBits(int(llvm::Log2_32(8 * kLineBytes / elementBits))),
      servesTma(limits.servesTma) {
  for (TileAccess use : limits.otherUses) {
    dropStages(use.buffer);
    if (use.buffer.layout.getShape() == plain.getShape())
      otherCosts.emplace_back(use, use.count().actual);
  }
}

SharedLayout BufferSearch::withOffsets(BitMatrix offsets) const {
  return {plain.getShape(), std::move(offsets), getPieceOrder(plain)};
}

std::optional<Variant>
BufferSearch::tryLayout(const Variant &base, const SharedLayout &layout,
                        std::optional<SwizzledLayout> cute) const {
  std::optional<TileAccess> moved = base.access.withLayout(layout);
  if (!moved || !isCured(*moved))
    return std::nullopt;
  for (const auto &[use, cost] : otherCosts) {
    std::optional<TileAccess> other = use.withLayout(layout);
    if (!other || other->count().actual > cost)
      return std::nullopt;
  }
  if (!cute)
    cute = llvm::expectedToOptional(toCuteLayout(layout));
  std::string text = printLayout(toSpec(layout, elementBits));
  bool pads = !layout.getPadding().empty();
  std::string unit = cute && !cute->swizzle.isIdentity()
                         ? describeUnit(cute->swizzle, elementBits)
                         : "Offsets count elements.";
  Variant cured = base.then(
      *moved, pads ? "padding" : "swizzle",
      formatv("{0} the buffer as {1}{2}. {3}", pads ? "Pad" : "Swizzle",
              cute ? cute->str() + ", which is " : "", text, unit));
  cured.cure.buffer = text;
  return cured;
}

/// Tries the swizzles of 128, 64 and 32 bytes that ldmatrix and TMA like.
std::optional<Variant> BufferSearch::tryAtoms(const Variant &base) const {
  const TileShape &shape = plain.getShape();
  if (shape.getRank() != 2 || plain.getOffsets().empty())
    return std::nullopt;
  unsigned fast = plain.getOffsets()[0] & shape.getMask(1) ? 1 : 0;
  for (int bits = 3; bits > 0; --bits) {
    int chunkBits = lineBits - 3;
    int64_t width = int64_t(1) << (chunkBits + bits);
    std::array<CuteLeaf, 2> leaves;
    leaves[fast] = {width, 1};
    leaves[1 - fast] = {8, width};
    SwizzledLayout atom = {CuteLayout::getFlat(leaves), {bits, chunkBits, 3}};
    if (shape[fast] % width != 0 || shape[1 - fast] % 8 != 0)
      continue;
    if (auto layout = llvm::expectedToOptional(toSharedLayout(atom, shape)))
      if (std::optional<Variant> cured = tryLayout(base, *layout, atom))
        return cured;
  }
  return std::nullopt;
}

/// Adds the most helpful XOR of one offset bit into a bank bit, while any
/// helps.
std::optional<Variant> BufferSearch::tryXors(const Variant &base) const {
  auto price = [&](const BitMatrix &offsets) {
    std::optional<TileAccess> moved =
        base.access.withLayout(withOffsets(offsets));
    return moved ? countWavefronts(moved->getFirstInstruction()).actual
                 : UINT64_MAX;
  };
  BitMatrix best = plain.getOffsets(), before;
  for (uint64_t least = price(best); best != before;) {
    before = best;
    for (unsigned source = lineBits; source < before.size(); ++source)
      for (int target = 0; target < lineBits; ++target) {
        BitMatrix offsets = before;
        offsets[source] ^= offsets[target];
        if (uint64_t cost = price(offsets); cost < least)
          std::tie(best, least) = std::pair(offsets, cost);
      }
  }
  return tryLayout(base, withOffsets(best));
}

std::optional<Variant> BufferSearch::findSwizzle(const Variant &base) const {
  if (std::optional<Variant> cured = tryAtoms(base); cured || servesTma)
    return cured;
  const BitMatrix &units = plain.getOffsets();
  int size = int(units.size());
  int vectorBits = int(llvm::Log2_32(8 * base.access.bytes / elementBits));
  for (int bits = 1; vectorBits + bits <= lineBits; ++bits)
    for (int low = vectorBits; low + bits <= lineBits; ++low)
      for (int shift = bits; low + shift + bits <= size; ++shift) {
        CuteSwizzle swizzle = {bits, low, shift};
        BitMatrix offsets = BitMatrix::identity(size).map([&](Bits offset) {
          return units.apply(swizzle.apply(int64_t(offset)));
        });
        if (std::optional<Variant> cured =
                tryLayout(base, withOffsets(offsets)))
          return cured;
      }
  return tryXors(base);
}

std::optional<Variant> BufferSearch::findPadding(const Variant &base) const {
  if (servesTma)
    return std::nullopt;
  int64_t line = int64_t(1) << lineBits;
  for (int64_t amount = 8 * base.access.bytes / elementBits; amount < line;
       amount *= 2)
    for (auto interval = int64_t(llvm::PowerOf2Ceil(plain.getSize()) / 2);
         interval >= line / 2; interval /= 2)
      if (std::optional<Variant> cured =
              tryLayout(base, SharedLayout(plain.getShape(), plain.getOffsets(),
                                           getPieceOrder(plain),
                                           Padding{interval, amount})))
        return cured;
  return std::nullopt;
}
