//===- CuteTiling.cpp - Divides and products of CuTe layouts --------------===//

#include "tile/Layout/CuteAlgebra.h"

#include "tile/Layout/CuteChecks.h"

#include <numeric>

using namespace tile;

using Modes = std::vector<CuteLayout>;
using Operation = Expected<CuteLayout> (*)(const CuteLayout &,
                                           const CuteLayout &);

static Expected<CuteLayout> getVerified(CuteLayout layout) {
  if (Error error = layout.verify())
    return error;
  return layout;
}

/// Applies `operation` where `tiler` has a layout. `keepsRest` says what
/// becomes of the modes past the end of a tuple.
static Expected<CuteLayout> applyByMode(const CuteLayout &layout,
                                        const CuteTiler &tiler,
                                        Operation operation, bool keepsRest) {
  if (tiler.layout)
    return operation(layout, *tiler.layout);
  if (tiler.modes.empty())
    return layout;
  if (tiler.modes.size() > layout.getRank())
    return makeError("the rank condition fails: the tiler has {0} modes, but "
                     "{1} has only {2}",
                     tiler.modes.size(), layout.str(), layout.getRank());
  Modes modes;
  for (auto [mode, modeTiler] : llvm::zip(layout.getModes(), tiler.modes))
    if (Error error = applyByMode(mode, modeTiler, operation, keepsRest)
                          .moveInto(modes.emplace_back()))
      return error;
  if (keepsRest)
    llvm::append_range(modes, layout.getModes().drop_front(modes.size()));
  return getVerified(CuteLayout::getTuple(modes));
}

Expected<CuteLayout> tile::compose(const CuteLayout &outer,
                                   const CuteTiler &inner) {
  return applyByMode(outer, inner, compose, /*keepsRest=*/false);
}

/// Gathers the (tile, rest) pairs that `tiler` made into one such pair.
static Expected<CuteLayout> unzip(const CuteLayout &pairs,
                                  const CuteTiler &tiler) {
  if (tiler.modes.empty()) {
    if (pairs.getRank() != 2)
      return makeError("the rank condition fails: `_` leaves {0} whole, so it "
                       "has no tile and rest to regroup; write 1 instead",
                       pairs.str());
    return pairs;
  }
  Modes tiles, rests;
  for (auto [mode, modeTiler] : llvm::zip(pairs.getModes(), tiler.modes)) {
    Expected<CuteLayout> pair = unzip(mode, modeTiler);
    if (!pair)
      return pair;
    tiles.push_back((*pair)[0]);
    rests.push_back((*pair)[1]);
  }
  llvm::append_range(rests, pairs.getModes().drop_front(tiles.size()));
  return CuteLayout::getTuple(
      {CuteLayout::getTuple(tiles), CuteLayout::getTuple(rests)});
}

static Expected<CuteLayout> applyGrouped(const CuteLayout &layout,
                                         const CuteTiler &tiler,
                                         Operation operation,
                                         CuteGrouping grouping) {
  Expected<CuteLayout> pairs =
      applyByMode(layout, tiler, operation, /*keepsRest=*/true);
  if (!pairs || grouping == CuteGrouping::Logical)
    return pairs;
  Expected<CuteLayout> zipped = unzip(*pairs, tiler);
  if (!zipped || grouping == CuteGrouping::Zipped)
    return zipped;

  // CuTe leaves a tuple of one mode in its brackets.
  Modes modes;
  auto append = [&](const CuteLayout &half, bool unpacks) {
    bool isUnpacked = unpacks && half.getRank() > 1;
    llvm::append_range(modes, isUnpacked ? half.getModes() : ArrayRef(half));
  };
  append((*zipped)[0], grouping == CuteGrouping::Flat);
  append((*zipped)[1], true);
  return CuteLayout::getTuple(modes);
}

static Expected<CuteLayout> divideWhole(const CuteLayout &layout,
                                        const CuteLayout &tiler) {
  SmallVector<int64_t> extents;
  for (CuteLeaf leaf : coalesce(layout).getLeaves())
    extents.push_back(leaf.size);
  Expected<CuteLayout> starts = complement(tiler, extents);
  if (!starts)
    return starts;
  CuteLayout indices = CuteLayout::getTuple({tiler, *starts});
  if (Error error = indices.verify())
    return error;
  Expected<CuteLayout> tiles = composeOverhanging(layout, indices);
  if (!tiles)
    return makeError("cannot divide {0} by {1}: {2}; to let tiles overhang a "
                     "mode, give a tuple with a tiler for each mode",
                     layout.str(), tiler.str(),
                     llvm::toString(tiles.takeError()));
  return tiles;
}

static Expected<CuteLayout> multiplyWhole(const CuteLayout &block,
                                          const CuteLayout &tiler) {
  Expected<CuteLayout> starts =
      complement(block, multiplyOrSaturate(block.getSize(), tiler.getCosize()));
  if (!starts)
    return starts;
  Expected<CuteLayout> copies = compose(*starts, tiler);
  if (!copies)
    return copies;
  return getVerified(CuteLayout::getTuple({block, *copies}));
}

Expected<CuteLayout> tile::divide(const CuteLayout &layout,
                                  const CuteTiler &tiler,
                                  CuteGrouping grouping) {
  return applyGrouped(layout, tiler, divideWhole, grouping);
}

Expected<CuteLayout> tile::multiply(const CuteLayout &block,
                                    const CuteTiler &tiler,
                                    CuteGrouping grouping) {
  return applyGrouped(block, tiler, multiplyWhole, grouping);
}

static CuteLayout padToRank(const CuteLayout &layout, unsigned rank) {
  Modes modes = layout.getModes().vec();
  modes.resize(rank);
  return CuteLayout::getTuple(modes);
}

/// The product whose mode i pairs mode i of the block with mode i of its
/// copies. `inner` is 0 to put the block's first, and 1 to put it second.
static Expected<CuteLayout> multiplyByMode(const CuteLayout &block,
                                           const CuteLayout &grid,
                                           unsigned inner) {
  unsigned rank = std::max(block.getRank(), grid.getRank());
  Expected<CuteLayout> product =
      multiplyWhole(padToRank(block, rank), padToRank(grid, rank));
  if (!product)
    return product;
  Modes modes;
  for (unsigned mode = 0; mode < rank; ++mode)
    modes.push_back(CuteLayout::getTuple(
        {(*product)[inner][mode], (*product)[1 - inner][mode]}));
  return CuteLayout::getTuple(modes);
}

Expected<CuteLayout> tile::multiplyBlocked(const CuteLayout &block,
                                           const CuteLayout &grid) {
  return multiplyByMode(block, grid, 0);
}

Expected<CuteLayout> tile::multiplyRaked(const CuteLayout &block,
                                         const CuteLayout &grid) {
  return multiplyByMode(block, grid, 1);
}

Expected<CuteLayout> tile::tileToShape(const CuteLayout &block,
                                       ArrayRef<int64_t> extents,
                                       ArrayRef<int64_t> ranks) {
  unsigned rank = extents.size();
  if (block.getRank() > rank)
    return makeError("the rank condition fails: {0} has {1} modes, but the "
                     "shape to cover has only {2}",
                     block.str(), block.getRank(), rank);
  if (!ranks.empty() && ranks.size() != rank)
    return makeError("expected an order with {0} entries, one for each mode of "
                     "the shape, got {1}",
                     rank, ranks.size());
  SmallVector<unsigned> order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (!ranks.empty())
    llvm::sort(order, [&](unsigned a, unsigned b) {
      return std::tie(ranks[a], a) < std::tie(ranks[b], b);
    });

  CuteLayout padded = padToRank(block, rank);
  Modes grid(rank);
  int64_t stride = 1;
  for (unsigned mode : order) {
    int64_t count = llvm::divideCeil(extents[mode], padded[mode].getSize());
    grid[mode] = CuteLayout(count, count == 1 ? 0 : stride);
    stride = multiplyOrSaturate(stride, count);
  }
  return multiplyBlocked(padded, CuteLayout::getTuple(grid));
}

Expected<CuteLayout> tile::upcast(const CuteLayout &layout, int64_t factor) {
  for (CuteLeaf leaf : layout.getLeaves())
    if (leaf.stride % factor != 0 && factor % leaf.stride != 0)
      return makeError("cannot upcast {0} by {1}: the divisibility condition "
                       "fails: neither of {1} and the stride {2} divides the "
                       "other",
                       layout.str(), factor, leaf.stride);
  return layout.mapLeaves([&](CuteLeaf leaf) {
    if (leaf.stride % factor == 0)
      return CuteLayout(leaf.size, leaf.stride / factor);
    int64_t step = std::abs(leaf.stride);
    return CuteLayout(llvm::divideCeil(leaf.size, factor / step),
                      leaf.stride / step);
  });
}
