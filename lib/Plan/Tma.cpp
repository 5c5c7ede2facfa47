//===- Tma.cpp - Cutting a copy into TMA boxes ----------------------------===//
//
// The cheapest of the plans that are right at every edge of the array wins. A
// fold whose runs may not divide the array comes next, and bulk copies last.
//
//===----------------------------------------------------------------------===//

#include "TmaGrid.h"

#include "IndexBits.h"
#include "tile/Layout/LayoutSpec.h"
#include "tile/Plan/Candidates.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using namespace tile::tma;

static constexpr unsigned kSwizzleRowBits = 3;
static constexpr int64_t kLineBits = 8 * int64_t(kTmaBoxAlignment);

/// An issuer's boxes are not in a loop, so there should be few.
static constexpr int64_t kMaxBoxesOfShare = 16;

int64_t TmaPlan::getNumBoxes() const {
  return llvm::sum_of(llvm::map_range(
      grids, [](const TmaGrid &grid) { return grid.getNumBoxes(); }));
}

bool TmaPlan::cutsLines(unsigned elementBits) const {
  return fold && !swizzleBytes && fold * elementBits < kLineBits;
}

static Cost getCost(const TmaPlan &plan, unsigned elementBits) {
  constexpr Cost kBoxCost = 8, kMapCost = 16, kRequestsPerCost = 16;
  Cost cost = kMapCost * Cost(plan.grids.size() - 1);
  for (const TmaGrid &grid : plan.grids) {
    // Each line of a row is a request of its own.
    int64_t row = plan.fold ? plan.fold : grid.box[grid.order.front()];
    int64_t requests = llvm::product_of(grid.box) / row *
                       llvm::divideCeilSigned(row * elementBits, kLineBits);
    cost += kBoxCost * grid.getNumBoxes() +
            requests * grid.getNumBoxes() /
                (plan.cutsLines(elementBits) ? 1 : kRequestsPerCost);
  }
  return plan.missesEdges ? 2 * cost : cost;
}

namespace {
class Planner {
public:
  Planner(const SharedView &view, const TmaRequest &request)
      : view(view), request(request) {}

  Expected<TmaPlan> run();

private:
  void offer(TmaPlan plan);
  Error tryParts(ArrayRef<Region> parts, const TmaPlan &kind);
  Error tryBoxes(const Region &region, const TmaPlan &kind);
  void tryFolds(const Region &region, bool mayMissEdges);

  const SharedView &view;
  const TmaRequest &request;
  std::optional<TmaPlan> best;
};
} // namespace

/// Of equal plans the first stays.
void Planner::offer(TmaPlan plan) {
  plan.shares = request.shares;
  if (!plan.shares.empty() &&
      (plan.grids.size() > 1 || plan.getNumBoxes() > kMaxBoxesOfShare
                                                         << plan.shares.size()))
    return;
  plan.cost = getCost(plan, view.elementBits);
  if (!best || plan.cost < best->cost)
    best = std::move(plan);
}

Error Planner::tryParts(ArrayRef<Region> parts, const TmaPlan &kind) {
  TmaPlan plan = kind;
  for (const Region &part : parts)
    if (Error error = part.cutIntoBoxes().moveInto(plan.grids.emplace_back()))
      return error;
  offer(std::move(plan));
  return Error::success();
}

/// Tries one grid, and more for what whole boxes leave of the long axes. The
/// error is that of the one.
Error Planner::tryBoxes(const Region &region, const TmaPlan &kind) {
  Error refusal = tryParts(region, kind);
  SmallVector<SmallVector<Region, 0>, 0> cuts = {{region}};
  for (auto [index, axis] : llvm::enumerate(region.axes)) {
    int64_t rest = axis.extent % axis.maxBox, whole = axis.extent - rest;
    if (rest == 0 || whole == 0)
      continue;
    for (size_t earlier : llvm::seq(cuts.size())) {
      SmallVector<Region, 0> parts;
      for (const Region &part : cuts[earlier]) {
        parts.push_back(part.slice(index, 0, whole));
        parts.push_back(part.slice(index, whole, rest));
      }
      llvm::consumeError(tryParts(parts, kind));
      cuts.push_back(std::move(parts));
    }
  }
  return refusal;
}

void Planner::tryFolds(const Region &region, bool mayMissEdges) {
  // TMA never serves a window that starts inside a chunk.
  int64_t chunk = 8 * kTmaChunkBytes / view.elementBits;
  int64_t longest = std::max(chunk, request.startFactor);
  if (!mayMissEdges)
    longest = std::min(longest, request.sizeFactor);
  for (int64_t length = std::min(longest, region.axes.front().maxBox);
       request.mayFold && length >= chunk; length /= 2)
    if (std::optional<Region> folded = region.fold(length))
      llvm::consumeError(tryBoxes(*folded, {.swizzleBytes = region.swizzleBytes,
                                            .fold = length,
                                            .missesEdges = mayMissEdges}));
}

Expected<TmaPlan> Planner::run() {
  std::string refusal;
  SmallVector<Region, 0> regions;
  for (unsigned swizzleBytes : {0, 128, 64, 32}) {
    std::optional<Region> region = Region::get(view, request, swizzleBytes);
    if (!region)
      continue;
    std::string problem =
        toString(tryBoxes(*region, {.swizzleBytes = swizzleBytes}));
    if (refusal.empty())
      refusal = problem;
    regions.push_back(std::move(*region));
  }
  if (regions.empty())
    return makeError(
        "{0}; use #tile.nvmma_shared or no layout, or leave via out",
        view.layout.getPadding().empty()
            ? "the buffer's swizzle is none of TMA's 32, 64 and 128 byte ones"
            : "the buffer's padding does not fall alike in every row");

  for (bool mayMissEdges : {false, true})
    if (!best || (!mayMissEdges && best->getNumBoxes() > 1))
      for (const Region &region : regions)
        tryFolds(region, mayMissEdges);

  if (!best && request.mayBeBulk && !regions.front().swizzleBytes) {
    Expected<TmaGrid> rows = regions.front().cutIntoRows();
    if (!rows)
      return rows.takeError();
    offer({.grids = {std::move(*rows)}, .isBulk = true, .missesEdges = true});
  }
  if (!best)
    return llvm::createStringError(refusal);
  return std::move(*best);
}

Expected<TmaPlan> tile::planTma(const SharedView &view,
                                const TmaRequest &request) {
  const TileShape &shape = view.window.shape;
  for (unsigned dim : llvm::seq(shape.getRank())) {
    uint64_t shared = shape.unpack(request.shares.getSupport(), dim);
    if (shared && shape[dim] % (2 * llvm::bit_floor(shared)) != 0)
      return makeError("the shares of dimension {0} are unequal", dim);
  }
  return Planner(view, request).run();
}

Expected<TmaPlan> tile::planSharedOut(const SharedView &view,
                                      TmaRequest request, unsigned numIssuers) {
  Expected<TmaPlan> alone = planTma(view, request);
  if (!alone)
    return alone;
  const TileShape &shape = view.window.shape;
  std::optional<TmaPlan> best;
  for (unsigned numBits = llvm::Log2_32(numIssuers); numBits && !best;
       --numBits) {
    for (unsigned dim : llvm::seq(shape.getRank())) {
      unsigned end = llvm::countr_zero<uint64_t>(shape[dim]);
      if (end < numBits)
        continue;
      request.shares = getIndexBits(shape, dim, end - numBits, end);
      std::optional<TmaPlan> plan =
          llvm::expectedToOptional(planTma(view, request));
      if (plan && plan->missesEdges == alone->missesEdges &&
          plan->getNumBoxes() <= alone->getNumBoxes() << numBits &&
          (!best || plan->cost < best->cost))
        best = std::move(plan);
    }
  }
  return best ? std::move(*best) : std::move(*alone);
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

/// The first `width` elements along `dim`, side by side.
static BitMatrix getRun(const TileShape &shape, unsigned dim, int64_t width) {
  return getIndexBits(shape, dim, 0, llvm::Log2_64(width));
}

/// The layout of `order` in which every row starts a line.
static SharedLayout padRows(const TileShape &shape, unsigned elementBits,
                            ArrayRef<int64_t> order) {
  int64_t line = kLineBits / elementBits;
  int64_t width = std::min<int64_t>(line, bit(shape.getNumBits(order[0])));
  SmallVector<Padding, 1> padding;
  if (width < line)
    padding.push_back({width, line - width});
  return SharedLayout::getRepeated(shape, getRun(shape, order[0], width), order,
                                   padding);
}

SmallVector<SharedLayout, 0> tile::getTmaLayouts(const TileShape &shape,
                                                 unsigned elementBits,
                                                 unsigned innerDim) {
  Dims denseOrder = getOrderFrom(shape.getRank(), innerDim);
  ArrayRef<int64_t> outer = ArrayRef(denseOrder).drop_front();
  const int64_t *rows =
      llvm::find_if(outer, [&](int64_t dim) { return shape[dim] > 1; });
  bool hasRows = rows != outer.end();

  // Columns of pieces come last, so that one box covers a whole column.
  SmallVector<SharedLayout, 0> layouts;
  Dims order(outer);
  order.push_back(innerDim);
  for (unsigned swizzleBytes : {128, 64, 32}) {
    int64_t width = 8 * swizzleBytes / elementBits;
    if (!hasRows || shape.getNumBits(*rows) < kSwizzleRowBits ||
        shape[innerDim] % width != 0)
      continue;
    BitMatrix dense = getRun(shape, innerDim, width)
                          .concat(getRun(shape, *rows, bit(kSwizzleRowBits)));
    BitMatrix atom = BitMatrix::identity(dense.size()).map([&](Bits offset) {
      return dense.apply(swizzle(offset * elementBits, swizzleBytes) /
                         elementBits);
    });
    layouts.push_back(SharedLayout::getRepeated(shape, atom, order));
  }
  layouts.push_back(SharedLayout::getDense(shape, denseOrder));

  // Padding is for small buffers, or where it adds little.
  constexpr int64_t kSmallBytes = 4096;
  if (hasRows && shape[innerDim] * elementBits % kLineBits != 0) {
    SharedLayout padded = padRows(shape, elementBits, denseOrder);
    if (padded.getSize() <=
        std::max(8 * kSmallBytes / elementBits, shape.getNumElements() * 9 / 8))
      layouts.push_back(std::move(padded));
  }
  return layouts;
}
