//===- RecognizeSpec.cpp - From a matrix back to a named kind -------------===//
//
// Each kind's fields are read off the matrix as if it were of that kind, and
// the guess stands only if it gives the same matrix again.
//
//===----------------------------------------------------------------------===//

#include "SpecRules.h"
#include "tile/Layout/Pieces.h"

#include "tile/Layout/VerifiedSpecs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using namespace tile::detail;

static BlockedSpec guessBlocked(const ThreadLayout &layout, const Dims &order) {
  const TileShape &shape = layout.shape;
  Dims covered(shape.getRank(), 1);
  // Counts the leading columns that take the dimensions' next bits in order.
  auto count = [&](const BitMatrix &columns) {
    Dims counts(shape.getRank(), 1);
    const int64_t *dim = order.begin();
    for (Bits column : columns) {
      while (dim != order.end() && column != shape.pack(*dim, covered[*dim]))
        ++dim;
      if (dim == order.end())
        break;
      counts[*dim] *= 2;
      covered[*dim] *= 2;
    }
    return counts;
  };
  return {count(layout.registers), count(layout.lanes), count(layout.warps),
          order};
}

static std::optional<BlockedSpec> findBlocked(const ThreadLayout &layout) {
  if (llvm::any_of(layout.registers.concat(layout.getThreads()),
                   [](Bits column) { return llvm::popcount(column) > 1; }))
    return std::nullopt;
  Dims order = getRowMajorOrder(layout.shape.getRank());
  do {
    BlockedSpec spec = guessBlocked(layout, order);
    if (llvm::product_of(spec.threadsPerWarp) == layout.getWarpSize() &&
        buildThreadLayout(spec, layout.shape) == layout)
      return spec;
  } while (std::prev_permutation(order.begin(), order.end()));
  return std::nullopt;
}

/// Every accumulator of `rank` dimensions over `numWarps` warps.
static SmallVector<MmaSpec> getAccumulators(unsigned rank, int64_t numWarps) {
  SmallVector<MmaSpec> specs;
  for (int64_t m = numWarps; m >= 1; m /= 2) {
    if (rank == 2)
      specs.push_back({2, 0, {m, numWarps / m}, {16, 8}});
    for (int64_t n = numWarps / m; rank == 3 && n >= 1; n /= 2)
      specs.push_back({2, 0, {numWarps / m / n, m, n}, {1, 16, 8}});
  }
  for (int64_t m = numWarps; rank == 2 && m >= 4; m /= 2)
    for (int64_t n = 256; n >= 8; n /= 2)
      specs.push_back({3, 0, {m, numWarps / m}, {16, n, 16}});
  return specs;
}

static std::optional<LayoutSpec> findFragments(const ThreadLayout &layout) {
  auto fits = [&](const LayoutSpec &spec) {
    return buildThreadLayout(spec, layout.shape) == layout;
  };
  SmallVector<MmaSpec> accumulators =
      getAccumulators(layout.shape.getRank(), layout.getNumWarps());
  for (const MmaSpec &mma : accumulators)
    if (fits(mma))
      return mma;
  for (const MmaSpec &mma : accumulators) {
    ParentSpec parent(mma);
    for (int64_t opIdx = 0; opIdx < (mma.versionMajor == 2 ? 2 : 1); ++opIdx)
      for (int64_t kWidth = 1; kWidth <= 64; kWidth *= 2)
        if (DotOperandSpec operand = {opIdx, parent, kWidth}; fits(operand))
          return operand;
  }
  return std::nullopt;
}

LayoutSpec tile::toSpec(const ThreadLayout &layout) {
  if (std::optional<BlockedSpec> blocked = findBlocked(layout))
    return *blocked;
  if (std::optional<LayoutSpec> fragments = findFragments(layout))
    return *fragments;
  auto bases = [&](const BitMatrix &m) { return toBases(m, layout.shape); };
  return LinearSpec{bases(layout.registers), bases(layout.lanes),
                    bases(layout.warps)};
}

static SwizzledSpec guessSwizzled(const SharedLayout &layout) {
  const TileShape &shape = layout.getShape();
  SwizzledSpec spec;
  llvm::SmallSetVector<int64_t, 4> order;
  Bits seen = 0;
  for (Bits column : layout.getOffsets()) {
    Bits own = column & ~seen, flipped = column & seen;
    seen |= column;
    for (unsigned dim = 0; dim < shape.getRank(); ++dim)
      if (own & shape.getMask(dim))
        order.insert(dim);
    if (!flipped)
      continue;
    if (spec.maxPhase == 1) {
      spec.vec = shape.unpack(flipped, order.front());
      spec.perPhase = shape.unpack(own, order.back());
    }
    spec.maxPhase *= 2;
  }
  order.insert_range(getPieceOrder(layout));
  spec.order = Dims(order.getArrayRef());
  return spec;
}

LayoutSpec tile::toSpec(const SharedLayout &layout, unsigned elementBits) {
  const TileShape &shape = layout.getShape();
  Dims pieceOrder = getPieceOrder(layout);
  SharedLayout merged = SharedLayout::getRepeated(
      shape, layout.getOffsets(), pieceOrder, layout.getPadding());
  auto fits = [&](const LayoutSpec &spec) {
    return llvm::expectedToOptional(toSharedLayout(spec, shape)) == merged;
  };

  SmallVector<LayoutSpec> guesses;
  SwizzledSpec swizzled = guessSwizzled(merged);
  Bases offsets = toBases(merged.getOffsets(), shape);
  if (SmallVector<Padding, 1> gaps(layout.getPadding()); !gaps.empty()) {
    guesses = {PaddedSpec{gaps, {}, swizzled.order, Dims(shape.getExtents())},
               PaddedSpec{gaps, offsets},
               PaddedSpec{gaps, offsets, pieceOrder}};
  } else {
    guesses = {swizzled};
    for (int64_t bytes : {128, 64, 32})
      for (bool transposed : {false, true})
        guesses.push_back(
            NvmmaSpec{bytes, transposed, elementBits, shape.getRank()});
    guesses.push_back(SharedLinearSpec{offsets});
    guesses.push_back(SharedLinearSpec{offsets, pieceOrder});
  }
  // The last guess spells everything out, so it always fits.
  return *std::find_if(guesses.begin(), guesses.end() - 1, fits);
}
