//===- ThreadSpecs.cpp - The matrix of each kind of thread layout ---------===//

#include "SpecRules.h"

#include "tile/Layout/VerifiedSpecs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;
using namespace tile::detail;

namespace {
/// Hands out the bits of each dimension, from the lowest up, to registers,
/// lanes and warps. Past a dimension's extent it hands out zeros: replicas.
class Distribution {
public:
  using Level = BitMatrix ThreadLayout::*;

  explicit Distribution(const TileShape &shape)
      : layout{shape}, usedBits(shape.getRank()) {}

  /// Spreads `dim` over `count` more of `level`.
  void spread(Level level, unsigned dim, int64_t count) {
    for (; count > 1; count /= 2) {
      bool inside = usedBits[dim] < layout.shape.getNumBits(dim);
      (layout.*level)
          .append(inside ? layout.shape.pack(dim, bit(usedBits[dim]++)) : 0);
    }
  }

  /// Spreads each dimension in `order`, but replicates along `replicated`.
  void spread(Level level, ArrayRef<int64_t> counts, ArrayRef<int64_t> order,
              std::optional<int64_t> replicated = std::nullopt) {
    for (int64_t dim : order) {
      if (dim != replicated)
        spread(level, dim, counts[dim]);
      else
        for (int64_t count = counts[dim]; count > 1; count /= 2)
          (layout.*level).append(0);
    }
  }

  /// Takes columns that cover a box of `extents`.
  void adopt(const ThreadLayout &box, ArrayRef<int64_t> extents) {
    layout = box;
    for (auto [dim, extent] : llvm::enumerate(extents))
      usedBits[dim] =
          std::min(llvm::Log2_64(extent), layout.shape.getNumBits(dim));
  }

  /// Repeats what there is over the shape, in further registers.
  ThreadLayout finish(ArrayRef<int64_t> order) {
    for (int64_t dim : order)
      spread(&ThreadLayout::registers, dim,
             bit(layout.shape.getNumBits(dim) - usedBits[dim]));
    return std::move(layout);
  }

private:
  ThreadLayout layout;
  SmallVector<unsigned, 4> usedBits;
};
} // namespace

constexpr Distribution::Level kRegisters = &ThreadLayout::registers;
constexpr Distribution::Level kLanes = &ThreadLayout::lanes;
constexpr Distribution::Level kWarps = &ThreadLayout::warps;

/// With `k`, the operand of a dot by FMAs: each thread holds all of that
/// dimension.
static ThreadLayout buildBlocked(BlockedSpec spec, const TileShape &shape,
                                 std::optional<int64_t> k = std::nullopt) {
  if (k)
    spec.sizePerThread[*k] = bit(shape.getNumBits(*k));
  Distribution result(shape);
  result.spread(kRegisters, spec.sizePerThread, spec.order);
  result.spread(kLanes, spec.threadsPerWarp, spec.order, k);
  result.spread(kWarps, spec.warpsPerCTA, spec.order, k);
  return result.finish(spec.order);
}

/// The row-major order, or that with the two fastest dimensions swapped.
static Dims getMatrixOrder(unsigned rank, bool rowMajor) {
  Dims order = getRowMajorOrder(rank);
  if (!rowMajor)
    std::swap(order[0], order[1]);
  return order;
}

namespace {
/// What one warp holds of a tensor-core operand or accumulator. Every such
/// fragment repeats 8 lines of 4 lanes, each lane with `width` adjacent
/// elements of its line.
struct WarpFragment {
  bool linesAreRows;
  int64_t width;
  int64_t numLines;
  int64_t lineLength;
};
} // namespace

static ThreadLayout buildFragments(const MmaSpec &mma, WarpFragment fragment,
                                   const TileShape &shape,
                                   std::optional<int64_t> k = std::nullopt) {
  Dims order = getMatrixOrder(shape.getRank(), fragment.linesAreRows);
  unsigned along = order[0], across = order[1];
  Distribution result(shape);
  result.spread(kRegisters, along, fragment.width);
  result.spread(kLanes, along, 4);
  result.spread(kLanes, across, 8);
  result.spread(kRegisters, across, fragment.numLines / 8);
  result.spread(kRegisters, along, fragment.lineLength / (4 * fragment.width));
  // The four warps of a wgmma lie along M.
  result.spread(kWarps, mma.warpsPerCTA,
                getMatrixOrder(shape.getRank(), mma.versionMajor == 2), k);
  return result.finish(order);
}

static ThreadLayout buildMma(const MmaSpec &spec, const TileShape &shape) {
  int64_t n =
      spec.versionMajor == 2 ? 8 : llvm::PowerOf2Ceil(spec.instrShape[1]);
  return buildFragments(spec, {true, 2, 16, n}, shape);
}

static ThreadLayout buildDotOperand(const DotOperandSpec &spec,
                                    const TileShape &shape) {
  bool isA = spec.opIdx == 0;
  int64_t k = shape.getRank() - (isA ? 1 : 2);
  if (const auto *blocked = (*spec.parent).getIf<BlockedSpec>())
    return buildBlocked(*blocked, shape, k);
  return buildFragments(std::get<MmaSpec>(*spec.parent),
                        {isA, spec.kWidth, isA ? 16 : 8, 8 * spec.kWidth},
                        shape, k);
}

static ThreadLayout buildSlice(const SliceSpec &spec, const TileShape &shape) {
  // A dimension of extent 1 takes no bits, so both shapes pack alike.
  Dims extents(shape.getExtents());
  extents.insert(extents.begin() + spec.dim, 1);
  ThreadLayout parent = buildThreadLayout(*spec.parent, TileShape(extents));
  ThreadLayout result = {shape, {}, parent.lanes, parent.warps};
  for (Bits column : parent.registers)
    if (column)
      result.registers.append(column);
  return result;
}

static ThreadLayout buildLinear(const LinearSpec &spec,
                                const TileShape &shape) {
  ThreadLayout box = {
      shape, {}, pack(spec.lanes, shape), pack(spec.warps, shape)};
  // The box repeats first along the dimensions that its registers move in.
  llvm::SmallSetVector<int64_t, 4> order;
  for (const Dims &basis : spec.registers) {
    const auto *moved = llvm::find_if(basis, [](int64_t i) { return i != 0; });
    if (moved != basis.end())
      order.insert(moved - basis.begin());
    // A written zero stays, but a register outside the shape goes.
    if (moved == basis.end() || shape.pack(basis))
      box.registers.append(shape.pack(basis));
  }
  order.insert_range(getRowMajorOrder(shape.getRank()));

  Bases all = spec.registers;
  all.append(spec.lanes);
  all.append(spec.warps);
  Distribution result(shape);
  result.adopt(box, getSpannedExtents(all, shape.getRank()));
  return result.finish(order.getArrayRef());
}

ThreadLayout tile::buildThreadLayout(const LayoutSpec &spec,
                                     const TileShape &shape) {
  if (const auto *blocked = spec.getIf<BlockedSpec>())
    return buildBlocked(*blocked, shape);
  if (const auto *mma = spec.getIf<MmaSpec>())
    return buildMma(*mma, shape);
  if (const auto *operand = spec.getIf<DotOperandSpec>())
    return buildDotOperand(*operand, shape);
  if (const auto *slice = spec.getIf<SliceSpec>())
    return buildSlice(*slice, shape);
  return buildLinear(std::get<LinearSpec>(spec), shape);
}
