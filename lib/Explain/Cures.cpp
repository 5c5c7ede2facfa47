//===- Cures.cpp - The search for changes that remove conflicts -----------===//
//
// A cure keeps the instructions and their width, and changes which threads run
// them, where the buffer's elements lie, or the array's pitch. Each change is
// tried alone, the mildest candidates first; two are combined only if neither
// is enough.
//
//===----------------------------------------------------------------------===//

#include "Cures.h"

#include "tile/Layout/LayoutText.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;

using Variants = std::vector<Variant>;

Variant Variant::then(TileAccess changed, StringRef change,
                      const Twine &advice) const {
  Variant next = {std::move(changed), cure};
  next.cure.changes.push_back(change);
  std::string sentence = advice.str();
  if (!cure.advice.empty())
    sentence.replace(0, 1,
                     std::string(" With that, ") + llvm::toLower(sentence[0]));
  next.cure.advice += sentence;
  return next;
}

bool detail::isCured(const TileAccess &access) {
  // One instruction rules out most candidates, so it is priced first.
  return !countWavefronts(access.getFirstInstruction()).getExcess() &&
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

/// Whether the first instruction's trouble is one that a buffer can mend.
static bool isSharedAlone(const TileAccess &access) {
  WarpAccess first = access.getFirstInstruction();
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
      countOf(int64_t(countWavefronts(after.getFirstInstruction()).actual),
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
    variant->cure.first = countWavefronts(after.getFirstInstruction());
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
