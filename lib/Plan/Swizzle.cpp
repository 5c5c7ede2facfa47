//===- Swizzle.cpp - A buffer layout that suits all its users -------------===//
//
// A candidate starts as a plain order of the coordinate bits. Each bit that
// picks a 128-byte line then also flips some bank bits, so that no use serves
// two lines of one bank at once. Whatever shares a line before still does
// after, which is what cp.async needs. The planners of the uses judge the
// candidates.
//
//===----------------------------------------------------------------------===//

#include "tile/Plan/Swizzle.h"

#include "IndexBits.h"
#include "Instructions.h"
#include "tile/Layout/LayoutSpec.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/SharedAccess.h"

#include "llvm/ADT/bit.h"

using namespace tile;

/// A buffer may grow by one part in this many for the sake of larger pieces.
constexpr int64_t kWasteDivisor = 8;
/// Wavefronts bound the throughput, so fewer instructions rarely make up for a
/// conflict. It counts this many times more.
constexpr Cost kConflictPenalty = 3;

namespace {
/// What a use does with one layout.
struct UseProfile {
  Cost cost = 0;
  /// The part of the cost that a swizzle might remove.
  Cost conflicts = 0;
  /// The offset bits that one address names.
  unsigned runBits = 0;
  /// The allocation's directions between the runs that are served at once.
  BitMatrix phase;
  int64_t weight = 1;
};

class SwizzleSearch {
public:
  SwizzleSearch(const TileShape &shape, unsigned elementBits,
                ArrayRef<BufferUse> uses, const Target &target);

  SharedLayout run();

private:
  UseProfile profile(const BufferUse &use, const SharedLayout &layout) const;
  SmallVector<UseProfile> consider(const SharedLayout &layout);
  void tryOrder(const BitMatrix &leading, ArrayRef<int64_t> order,
                Bits pieceMask);
  BitMatrix swizzle(BitMatrix units, unsigned runBits,
                    ArrayRef<UseProfile> profiles) const;
  BitMatrix getUnits(const BufferUse &use, const BitMatrix &directions) const;
  SmallVector<BitMatrix> getRegisterRuns() const;

  const TileShape &shape;
  unsigned elementBits;
  ArrayRef<BufferUse> uses;
  const Target &target;
  /// The offset bits within a bank's word, a vector and a line.
  unsigned wordBits, vectorBits, lineBits;

  SmallVector<std::pair<SharedLayout, SmallVector<UseProfile>>, 0> tried;
  SharedLayout best;
  std::pair<Cost, int64_t> bestRank = {INT64_MAX, 0};
};
} // namespace

SwizzleSearch::SwizzleSearch(const TileShape &shape, unsigned elementBits,
                             ArrayRef<BufferUse> uses, const Target &target)
    : shape(shape), elementBits(elementBits), uses(uses), target(target) {
  auto within = [&](unsigned bits) {
    return llvm::Log2_32(std::max(bits / elementBits, 1u));
  };
  wordBits = within(8 * kBankBytes);
  vectorBits = within(kMaxVectorBits);
  lineBits = within(8 * kLineBytes);
}

/// An aligned array with long rows along `dim`.
static GlobalView getTypicalSource(const TileShape &shape, unsigned dim,
                                   unsigned elementBits) {
  auto constant = [](uint64_t value) {
    return llvm::KnownBits::makeConstant(llvm::APInt(64, value));
  };
  GlobalView view = {shape, elementBits, dim};
  view.strides.assign(shape.getRank(), llvm::KnownBits(64));
  view.strides[dim] = constant(1);
  view.alignmentBits = kMaxVectorBits;
  view.start = constant(0);
  return view;
}

/// How many of the lowest lane bits a plain access serves at once.
static unsigned countPhaseLanes(const BitMatrix &lanes, unsigned bitsPerLane,
                                Direction direction) {
  WarpAccess access =
      getBareAccess(SharedAccessKind::Plain, direction, bitsPerLane);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    access.shared[lane] = lanes.apply(lane);
  return llvm::Log2_32(getLanesPerPhase(access));
}

UseProfile SwizzleSearch::profile(const BufferUse &use,
                                  const SharedLayout &layout) const {
  SharedView view = {layout, elementBits, use.window};
  UseProfile result;
  result.weight = use.weight;
  BitMatrix lanes = use.threads.lanes;
  unsigned runWidth = kMaxVectorBits;
  Direction servedAs = Direction::Store;
  if (use.copyDim) {
    CopyPlan plan = planCopy(
        use.threads,
        getTypicalSource(use.window.shape, *use.copyDim, elementBits), view);
    result.cost = plan.getCost();
    result.conflicts = plan.wavefronts - plan.idealWavefronts;
    runWidth = plan.access.vectorSize * elementBits;
  } else {
    SharedAccessPlan plan =
        planSharedAccess(use.threads, view, use.direction, target);
    result.cost = plan.getCost();
    result.conflicts = plan.wavefronts - plan.idealWavefronts;
    lanes = plan.addresses;
    if (plan.kind == SharedAccessKind::Plain) {
      runWidth = plan.bitsPerLane;
      servedAs = use.direction;
    }
  }
  result.runBits = llvm::Log2_32(std::max(runWidth / elementBits, 1u));
  result.phase = lanes.slice(0, countPhaseLanes(lanes, runWidth, servedAs))
                     .map([&](Bits lane) {
                       return view.toAllocation(lane) & layout.getPieceMask();
                     });
  return result;
}

/// Keeps `layout` if it is the best so far, and says how each use fares.
SmallVector<UseProfile> SwizzleSearch::consider(const SharedLayout &layout) {
  for (const auto &[known, profiles] : tried)
    if (known == layout)
      return profiles;
  SmallVector<UseProfile> profiles;
  std::pair<Cost, int64_t> rank = {0, layout.getSize()};
  for (const BufferUse &use : uses) {
    profiles.push_back(profile(use, layout));
    rank.first += use.weight * (profiles.back().cost +
                                kConflictPenalty * profiles.back().conflicts);
  }
  if (rank < bestRank) {
    bestRank = rank;
    best = layout;
  }
  tried.emplace_back(layout, profiles);
  return profiles;
}

/// Lets each unit beyond a line flip the bank bits from `runBits` up that keep
/// it apart from most of what is served at once.
BitMatrix SwizzleSearch::swizzle(BitMatrix units, unsigned runBits,
                                 ArrayRef<UseProfile> profiles) const {
  SmallVector<Subspace> served;
  for (const UseProfile &use : profiles)
    served.emplace_back(
        units.slice(0, std::max(std::min(use.runBits, runBits), wordBits))
            .concat(use.phase));
  SmallVector<Bits> flips = units.slice(0, lineBits).slice(runBits).enumerate();
  for (unsigned index = lineBits; index < units.size(); ++index) {
    auto getHarm = [&](Bits flip) {
      int64_t harm = 0;
      for (auto [space, use] : llvm::zip_equal(served, profiles))
        if (space.contains(units[index] ^ flip))
          harm += use.weight * (use.cost - use.conflicts);
      return std::pair(harm, llvm::popcount(flip));
    };
    units[index] ^= *llvm::min_element(
        flips, [&](Bits a, Bits b) { return getHarm(a) < getHarm(b); });
    for (Subspace &space : served)
      space.insert(units[index]);
  }
  return units;
}

/// Tries pieces of `pieceMask` that start with `leading` and go on in `order`.
void SwizzleSearch::tryOrder(const BitMatrix &leading, ArrayRef<int64_t> order,
                             Bits pieceMask) {
  BitMatrix units = leading.concat(getBitsInOrder(shape, order))
                        .map([&](Bits unit) { return unit & pieceMask; })
                        .dropRedundantColumns();

  // Pieces of one column follow one another, so that a swizzle goes on in them.
  Dims pieceOrder(order);
  std::rotate(pieceOrder.begin(), pieceOrder.begin() + 1, pieceOrder.end());
  SmallVector<UseProfile> profiles =
      consider(SharedLayout(shape, units, pieceOrder));
  Cost leastCost = 0;
  unsigned longestRun = wordBits;
  for (const UseProfile &use : profiles) {
    leastCost += use.weight * (use.cost - use.conflicts);
    longestRun = std::max(longestRun, use.runBits);
  }
  // Shorter runs leave more bank bits to flip, but cost more instructions.
  for (unsigned runBits = longestRun + 1;
       runBits-- > wordBits && leastCost < bestRank.first;)
    consider(
        SharedLayout(shape, swizzle(units, runBits, profiles), pieceOrder));
}

/// The allocation's coordinate bits that are among `directions` of `use`.
BitMatrix SwizzleSearch::getUnits(const BufferUse &use,
                                  const BitMatrix &directions) const {
  SharedView view = {best, elementBits, use.window};
  Bits linear = view.getLinearBits();
  return directions
      .map([&](Bits direction) {
        Bits unit = direction & ~linear ? 0 : view.toAllocation(direction);
        return llvm::isPowerOf2_64(unit) ? unit : 0;
      })
      .dropRedundantColumns();
}

/// For each use, the vector that serves it and as many others as possible.
SmallVector<BitMatrix> SwizzleSearch::getRegisterRuns() const {
  SmallVector<BitMatrix> units, runs;
  for (const BufferUse &use : uses)
    units.push_back(getUnits(use, use.threads.registers));
  // A use that cannot have the unit in its vector at least spreads over the
  // banks if it has it in its lanes.
  auto getWeight = [&](Bits unit) {
    int64_t weight = 0;
    for (auto [use, held] : llvm::zip_equal(uses, units)) {
      if (llvm::is_contained(held, unit))
        weight += 2 * use.weight;
      else if (llvm::is_contained(getUnits(use, use.threads.lanes), unit))
        weight += use.weight;
    }
    return weight;
  };
  for (const BitMatrix &held : units) {
    SmallVector<Bits> sorted(held.getColumns());
    auto getKey = [&](Bits unit) {
      return std::pair(-getWeight(unit), llvm::find(held, unit));
    };
    llvm::sort(sorted, [&](Bits a, Bits b) { return getKey(a) < getKey(b); });
    BitMatrix run = BitMatrix(sorted).slice(0, vectorBits);
    if (!llvm::is_contained(runs, run))
      runs.push_back(run);
  }
  return runs;
}

/// The largest pieces that fill the buffer, or with `rounded` nearly do.
static Bits getPieceMask(const TileShape &shape, bool rounded) {
  Bits mask = 0;
  for (auto [dim, extent] : llvm::enumerate(shape.getExtents())) {
    uint64_t limit = extent + (rounded ? extent / kWasteDivisor : 0);
    unsigned numBits = shape.getNumBits(dim);
    while (llvm::alignTo(extent, bit(numBits)) > limit)
      --numBits;
    mask |= shape.pack(dim, lowBits(numBits));
  }
  return mask;
}

SharedLayout SwizzleSearch::run() {
  Dims rowMajor = getRowMajorOrder(shape.getRank());
  consider(SharedLayout::getDense(shape, rowMajor));
  SmallVector<Bits> pieceMasks = {getPieceMask(shape, false)};
  if (Bits rounded = getPieceMask(shape, true); rounded != pieceMasks.front())
    pieceMasks.push_back(rounded);

  for (int64_t dim : rowMajor) {
    if (shape[dim] == 1)
      continue;
    Dims order = getOrderFrom(shape.getRank(), dim);
    consider(SharedLayout::getDense(shape, order));
    for (Bits pieceMask : pieceMasks)
      tryOrder({}, order, pieceMask);
  }
  // Only a dimension's own order suits a copy, and packed elements in memory.
  if (shape.getRank() > 0 && elementBits >= 8 &&
      llvm::none_of(uses, [](const BufferUse &use) { return use.copyDim; }))
    for (const BitMatrix &leading : getRegisterRuns())
      tryOrder(leading, rowMajor, pieceMasks.front());
  return best;
}

SharedLayout tile::synthesizeSwizzle(const TileShape &shape,
                                     unsigned elementBits,
                                     ArrayRef<BufferUse> uses,
                                     const Target &target) {
  return SwizzleSearch(shape, elementBits, uses, target).run();
}
