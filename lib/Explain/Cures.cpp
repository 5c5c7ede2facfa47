//===- Cures.cpp - The search for changes that remove conflicts -----------===//
//
// A cure keeps the instructions and their width, and changes which threads run
// them, where the buffer's elements lie, or the array's pitch. Each change is
// tried alone, the mildest candidates first; two are combined only if neither
// is enough.
//
//===----------------------------------------------------------------------===//

#include "tile/Explain/Diagnosis.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/LayoutText.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

namespace {

/// An access after some changes.
struct Variant {
  TileAccess access;
  Cure cure;

  Variant then(TileAccess changed, StringRef change,
               const Twine &advice) const {
    Variant next = {std::move(changed), cure};
    next.cure.changes.push_back(change);
    std::string sentence = advice.str();
    if (!cure.advice.empty())
      sentence.replace(
          0, 1, std::string(" With that, ") + llvm::toLower(sentence[0]));
    next.cure.advice += sentence;
    return next;
  }
};

using Variants = std::vector<Variant>;

} // namespace

/// One instruction rules out most candidates, so it is priced first.
static bool isCured(const TileAccess &access) {
  return !countWavefronts(access.getInstruction(access.firsts.front()))
              .getExcess() &&
         !access.count().getExcess();
}

/// CuTe's thread layout for `spec`, where its threads form one grid.
static std::optional<CuteLayout> getThreadGrid(const BlockedSpec &spec) {
  if (spec.order.size() != 2 || spec.warpsPerCTA[spec.order[0]] != 1)
    return std::nullopt;
  int64_t fast = spec.order[0], slow = spec.order[1];
  std::array<CuteLeaf, 2> leaves;
  leaves[fast] = {spec.threadsPerWarp[fast], 1};
  leaves[slow] = {spec.threadsPerWarp[slow] * spec.warpsPerCTA[slow],
                  spec.threadsPerWarp[fast]};
  return CuteLayout::getFlat(leaves);
}

/// The blocked layouts that differ from `spec` in the shape of a warp, or also
/// in having a single vector in each box.
static std::vector<BlockedSpec> getReshapedWarps(BlockedSpec spec,
                                                 int64_t vectorSize) {
  std::vector<BlockedSpec> specs;
  int64_t fast = spec.order[0], slow = spec.order[spec.order.size() > 1];
  int64_t present = spec.threadsPerWarp[fast];
  int64_t numLanes = present * (fast == slow ? 1 : spec.threadsPerWarp[slow]);
  for (int64_t size : {spec.sizePerThread[fast], vectorSize})
    for (int64_t factor = 1; factor <= numLanes; factor *= 2)
      for (int64_t across : {present * factor, present / factor}) {
        if (across < 1 || across > numLanes ||
            (fast == slow && across != present))
          continue;
        spec.sizePerThread[fast] = size;
        spec.threadsPerWarp[slow] = numLanes / across;
        spec.threadsPerWarp[fast] = across;
        if (!llvm::is_contained(specs, spec))
          specs.push_back(spec);
      }
  specs.erase(specs.begin());
  return specs;
}

static Variants varyThreads(const Variant &base) {
  const TileAccess &access = base.access;
  if (!access.threads)
    return {};
  LayoutSpec present = toSpec(*access.threads);
  const auto *blocked = present.getIf<BlockedSpec>();
  if (!blocked || blocked->order.empty())
    return {};

  Variants variants;
  int64_t vectorSize = 8 * access.bytes / access.buffer.elementBits;
  for (const BlockedSpec &spec : getReshapedWarps(*blocked, vectorSize)) {
    std::optional<ThreadLayout> threads =
        llvm::expectedToOptional(toThreadLayout(spec, access.threads->shape));
    std::optional<TileAccess> moved;
    if (!threads || !(moved = access.withThreads(*threads)))
      continue;
    std::string text = printLayout(spec), grid;
    if (std::optional<CuteLayout> cute = getThreadGrid(spec))
      grid = formatv("{0} with {1} values each, which is ", cute->str(),
                     TileShape(spec.sizePerThread).str());
    variants.push_back(base.then(
        *moved, "threads", "Lay the threads out as " + grid + text + "."));
    variants.back().cure.threads = text;
  }
  return variants;
}

static Variants varyPitch(const Variant &base) {
  const TileAccess &access = base.access;
  std::optional<unsigned> rowDim;
  if (!access.isCopy() || !(rowDim = getRowDim(*access.source)))
    return {};
  const GlobalView &source = *access.source;
  auto pitch = int64_t(source.getTypicalAddress(source.shape.pack(*rowDim, 1)) -
                       source.getTypicalAddress(0));
  if (pitch <= 0)
    return {};

  Variants variants;
  for (unsigned gap = access.bytes; gap <= 4 * kLineBytes;
       gap += access.bytes) {
    TileAccess moved = access;
    int64_t stride = 8 * (pitch + gap) / source.elementBits;
    moved.source->strides[*rowDim] =
        llvm::KnownBits::makeConstant(llvm::APInt(64, stride));
    variants.push_back(base.then(
        moved, "pitch",
        formatv("Give the array a pitch of {0} bytes ({1} elements) instead of "
                "{2}.",
                pitch + gap, stride, pitch)));
    variants.back().cure.pitchBytes = pitch + gap;
  }
  return variants;
}

/// The order in which the pieces of `layout` follow one another.
static Dims getPieceOrder(const SharedLayout &layout) {
  Dims order = getRowMajorOrder(layout.getShape().getRank());
  llvm::sort(order, [&](int64_t a, int64_t b) {
    return std::pair(layout.getPieceStride(a), b) <
           std::pair(layout.getPieceStride(b), a);
  });
  return order;
}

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

/// Makes `view` a view of one stage, if it is of a ring. Cures name the layout
/// of a stage, as users write it.
static void dropStages(SharedView &view) {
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

namespace {

/// Looks for a layout of the buffer that cures one access and harms no other.
class BufferSearch {
public:
  BufferSearch(const SharedView &view, const CureLimits &limits);

  std::optional<Variant> findSwizzle(const Variant &base) const;
  std::optional<Variant> findPadding(const Variant &base) const;

private:
  std::optional<Variant>
  tryLayout(const Variant &base, const SharedLayout &layout,
            std::optional<SwizzledLayout> cute = {}) const;
  std::optional<Variant> tryAtoms(const Variant &base) const;
  std::optional<Variant> tryXors(const Variant &base) const;
  SharedLayout withOffsets(BitMatrix offsets) const {
    return {plain.getShape(), std::move(offsets), getPieceOrder(plain)};
  }

  SharedLayout plain;
  unsigned elementBits;
  /// The offset bits that choose a place in a line.
  int lineBits;
  bool servesTma;
  std::vector<std::pair<TileAccess, uint64_t>> otherCosts;
};

} // namespace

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
  Variant cured =
      base.then(*moved, pads ? "padding" : "swizzle",
                formatv("{0} the buffer as {1}{2}.", pads ? "Pad" : "Swizzle",
                        cute ? cute->str() + ", which is " : "", text));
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
    return moved ? countWavefronts(moved->getInstruction(moved->firsts.front()))
                       .actual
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

/// Whether the first instruction's trouble is one that a buffer can mend.
static bool isSharedAlone(const TileAccess &access) {
  WarpAccess first = access.getInstruction(access.firsts.front());
  Side side = findSide(first);
  return side == Side::Shared || side == Side::None ||
         access.instruction == SharedInstruction::CpAsyncCg;
}

/// The first of `variants` that is cured, or else that a swizzle cures.
static std::optional<Variant> findFirstCure(const Variants &variants,
                                            const BufferSearch *search) {
  for (const Variant &variant : variants)
    if (isCured(variant.access))
      return variant;
  // The buffer's search is dear, and further variants rarely change its result.
  unsigned numSearches = 4;
  for (const Variant &variant : variants)
    if (search && numSearches && isSharedAlone(variant.access)) {
      --numSearches;
      if (std::optional<Variant> cured = search->findSwizzle(variant))
        return cured;
    }
  return std::nullopt;
}

/// The first of `variants` that costs least, if that is less than `base` does.
static std::optional<Variant> findRelief(const Variants &variants,
                                         const TileAccess &base) {
  std::optional<Variant> best;
  uint64_t before = base.count().actual, least = before;
  for (const Variant &variant : variants)
    if (uint64_t cost = variant.access.count().actual; cost < least)
      std::tie(best, least) = std::pair(variant, cost);
  if (!best)
    return best;
  const TileAccess &after = best->access;
  best->cure.advice += formatv(
      " The first instruction then takes {0}, and all take {1} instead of {2}; "
      "some excess remains.",
      countOf(
          int64_t(countWavefronts(after.getInstruction(after.firsts.front()))
                      .actual),
          "wavefront"),
      least, before);
  return best;
}

static std::optional<Variant> bypassL1(const Variant &base) {
  if (base.access.instruction != SharedInstruction::CpAsyncCa ||
      8 * base.access.bytes != kMaxVectorBits)
    return std::nullopt;
  TileAccess moved = base.access;
  moved.instruction = SharedInstruction::CpAsyncCg;
  return base.then(
      moved, "cache",
      formatv("Use cp.async.cg, which bypasses L1 and so cannot collide in it. "
              "Unless the block reads these bytes again, that tends to gain "
              "more than removing the conflicts does. The profiler will still "
              "show about {0} for the warp.",
              countOf(int64_t(moved.count().actual), "wavefront")));
}

std::vector<Cure> tile::findCures(const TileAccess &access,
                                  const CureLimits &limits) {
  Variant start = {access};
  dropStages(start.access.buffer);
  std::vector<Cure> cures;
  auto add = [&](std::optional<Variant> variant) {
    if (!variant)
      return false;
    const TileAccess &after = variant->access;
    variant->cure.first =
        countWavefronts(after.getInstruction(after.firsts.front()));
    variant->cure.total = after.count();
    cures.push_back(variant->cure);
    return true;
  };

  BufferSearch search(start.access.buffer, limits);
  bool isSwizzleEnough = false;
  if (isSharedAlone(start.access)) {
    isSwizzleEnough = add(search.findSwizzle(start));
    add(search.findPadding(start));
  }
  const BufferSearch *partner = isSwizzleEnough ? nullptr : &search;
  add(findFirstCure(varyThreads(start), partner));
  if (!isSharedAlone(start.access) ||
      access.instruction == SharedInstruction::CpAsyncCg) {
    Variants pitches = varyPitch(start);
    if (!add(findFirstCure(pitches, partner)))
      add(findRelief(pitches, start.access));
  }
  add(bypassL1(start));
  return cures;
}
