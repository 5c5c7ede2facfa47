//===- Candidates.cpp - Thread layouts worth trying -----------------------===//

#include "tile/Plan/Candidates.h"

#include "IndexBits.h"
#include "tile/Hardware/Target.h"
#include "tile/Layout/Subspace.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;
using llvm::Log2_64;

/// Threads on these low bits of `dim` span a divisor of its extent.
static unsigned countDividingBits(const TileShape &shape, unsigned dim) {
  return llvm::countr_zero(uint64_t(shape[dim]));
}

Dims tile::getOrderFrom(unsigned rank, unsigned innerDim) {
  Dims order = getRowMajorOrder(rank);
  llvm::erase(order, innerDim);
  order.insert(order.begin(), innerDim);
  return order;
}

/// Gives lanes and then warps the first of `threads` that are still free, or
/// replicas when none is, and registers the rest.
static ThreadLayout distribute(const TileShape &shape, const BitMatrix &vector,
                               const BitMatrix &threads, unsigned numWarps,
                               ArrayRef<int64_t> order) {
  BitMatrix free = Subspace(vector).complement(threads);
  unsigned warpBits = Log2_64(numWarps);
  while (free.size() < kLaneBits + warpBits)
    free.append(0);
  return cover({shape, vector, free.slice(0, kLaneBits),
                free.slice(kLaneBits, warpBits)},
               order);
}

ThreadLayout tile::getVectorLayout(const TileShape &shape, unsigned innerDim,
                                   unsigned vectorSize, unsigned numWarps) {
  Dims order = getOrderFrom(shape.getRank(), innerDim);
  BitMatrix dividing, others;
  for (int64_t dim : order) {
    unsigned count = countDividingBits(shape, dim);
    dividing = dividing.concat(getIndexBits(shape, dim, 0, count));
    others = others.concat(getIndexBits(shape, dim, count));
  }
  int spareBits = int(shape.getNumBits()) - int(Log2_64(numWarps * kWarpSize));
  // More than 16 elements in a vector are sub-byte ones, and threads had better
  // idle than share a byte.
  int leastBits = std::max(int(Log2_64(vectorSize)) - 4, 0);
  unsigned vectorBits =
      std::min({Log2_64(vectorSize), countDividingBits(shape, innerDim),
                unsigned(std::max(spareBits, leastBits))});
  return distribute(shape, getIndexBits(shape, innerDim, 0, vectorBits),
                    dividing.concat(others), numWarps, order);
}

ThreadLayout tile::getDefaultLayout(const TileShape &shape,
                                    unsigned elementBits, unsigned numWarps) {
  return getVectorLayout(shape, shape.getRank() - 1,
                         kMaxVectorBits / elementBits, numWarps);
}

namespace {
/// A run of neighbours that a thread holds and the first lanes continue.
struct Vector {
  unsigned dim;
  unsigned numBits;
};
} // namespace

static std::optional<Vector> findVector(const ThreadLayout &layout,
                                        unsigned elementBits) {
  Subspace registers(layout.registers);
  for (unsigned dim = 0; dim < layout.shape.getRank(); ++dim) {
    BitMatrix bits = getIndexBits(layout.shape, dim);
    const Bits *end = llvm::find_if_not(
        bits, [&](Bits column) { return registers.contains(column); });
    if (end != bits.begin() && end != bits.end() && *end == layout.lanes[0])
      return Vector{dim,
                    std::min<unsigned>(end - bits.begin(),
                                       Log2_64(kMaxVectorBits / elementBits))};
  }
  return std::nullopt;
}

SmallVector<ThreadLayout, 2> tile::blendLayouts(const ThreadLayout &layout,
                                                const ThreadLayout &other,
                                                unsigned elementBits) {
  std::optional<Vector> own = findVector(layout, elementBits);
  std::optional<Vector> added = findVector(other, elementBits);
  if (!own || !added || own->dim == added->dim)
    return {};
  const TileShape &shape = layout.shape;
  unsigned addedBits =
      std::min(added->numBits, layout.registers.getRank() - own->numBits);
  if (addedBits == 0)
    return {};
  BitMatrix vector = getIndexBits(shape, own->dim, 0, own->numBits)
                         .concat(getIndexBits(shape, added->dim, 0, addedBits));

  Dims order = getOrderFrom(shape.getRank(), own->dim);
  BitMatrix all = getBitsInOrder(shape, order);
  // Eight lanes along one vector and four along the other fill whole sectors
  // in both directions.
  BitMatrix both =
      getIndexBits(shape, own->dim, own->numBits, own->numBits + 3)
          .concat(getIndexBits(shape, added->dim, 0, addedBits + 2));
  unsigned numWarps = layout.getNumWarps();
  return {distribute(shape, vector, all, numWarps, order),
          distribute(shape, vector, both.concat(all), numWarps, order)};
}

/// The elements of the accumulator that a warp computes, and of the operands
/// that it needs for one step along K.
static std::pair<int64_t, int64_t> getWarpShare(const MmaSpec &spec,
                                                const TileShape &shape) {
  Dims share;
  for (auto [extent, warps, atom] :
       llvm::zip_equal(shape.getExtents(), spec.warpsPerCTA, spec.instrShape))
    share.push_back(llvm::divideCeil(extent, warps * atom) * atom);
  int64_t n = share.pop_back_val(), m = share.pop_back_val();
  int64_t batch = llvm::product_of(share);
  return {batch * m * n, batch * (m + n)};
}

/// `shape` has at most one batch dimension.
static SmallVector<MmaSpec> splitWarps(const TileShape &shape,
                                       unsigned numWarps) {
  constexpr unsigned kNumBest = 2;
  unsigned rank = shape.getRank();
  auto getSpec = [&](int64_t batch, int64_t m, int64_t n) {
    MmaSpec spec = {2, 0, Dims(rank - 2, 1), Dims(rank - 2, 1)};
    if (rank > 2)
      spec.warpsPerCTA.back() = batch;
    spec.warpsPerCTA.append({m, n});
    spec.instrShape.append({16, 8});
    return spec;
  };
  SmallVector<MmaSpec> specs;
  for (int64_t batch = rank > 2 ? numWarps : 1; batch >= 1; batch /= 2)
    for (int64_t m = numWarps / batch; m >= 1; m /= 2)
      specs.push_back(getSpec(batch, m, numWarps / batch / m));
  llvm::sort(specs, [&](const MmaSpec &left, const MmaSpec &right) {
    return std::pair(getWarpShare(left, shape), right.warpsPerCTA) <
           std::pair(getWarpShare(right, shape), left.warpsPerCTA);
  });
  specs.truncate(std::min<size_t>(specs.size(), kNumBest));
  if (MmaSpec rows = getSpec(1, numWarps, 1); !llvm::is_contained(specs, rows))
    specs.push_back(rows);
  return specs;
}

SmallVector<ThreadLayout, 3> tile::getMmaAccumulators(const TileShape &shape,
                                                      unsigned numWarps) {
  // Several batch dimensions pack like one.
  Dims extents(shape.getExtents());
  if (unsigned m = shape.getRank() - 2; m > 1)
    extents = {int64_t(1) << (shape.getNumBits() - shape.getShift(m - 1)),
               shape[m], shape[m + 1]};
  TileShape merged(extents);
  SmallVector<ThreadLayout, 3> layouts;
  for (const MmaSpec &spec : splitWarps(merged, numWarps)) {
    layouts.push_back(llvm::cantFail(toThreadLayout(spec, merged)));
    layouts.back().shape = shape;
  }
  return layouts;
}

ThreadLayout tile::lengthenRunsAlongK(ThreadLayout a, unsigned length) {
  unsigned k = a.shape.getRank() - 1, numBits = countDividingBits(a.shape, k);
  if (numBits < 2)
    return a;
  // Four lanes share each row.
  unsigned runBits = std::min(Log2_64(length), numBits - 2);
  a.lanes[0] = a.shape.pack(k, bit(runBits));
  a.lanes[1] = a.shape.pack(k, bit(runBits + 1));
  a.registers = {};
  Dims order = getRowMajorOrder(a.shape.getRank());
  return cover(std::move(a), order);
}

ThreadLayout tile::getFmaAccumulator(const TileShape &shape,
                                     unsigned numWarps) {
  constexpr unsigned kMaxVectorLog = 2;
  unsigned rank = shape.getRank(), n = rank - 1;
  Dims order = getRowMajorOrder(rank);
  SmallVector<unsigned> threadBits(rank);
  // Halving a batch dimension halves both operands, so those come first.
  auto getMerit = [&](int64_t dim) {
    int64_t left = llvm::divideCeil(shape[dim], bit(threadBits[dim]));
    return std::tuple(left > 1, left % 2 == 0, dim < rank - 2, left);
  };
  for (unsigned i = 0; i < Log2_64(numWarps * kWarpSize); ++i)
    ++threadBits[*llvm::max_element(order, [&](int64_t left, int64_t right) {
      return getMerit(left) < getMerit(right);
    })];

  unsigned vectorBits = std::clamp<int>(
      int(countDividingBits(shape, n)) - int(threadBits[n]), 0, kMaxVectorLog);
  BitMatrix threads;
  for (int64_t dim : order) {
    unsigned first = dim == n ? vectorBits : 0;
    threads = threads.concat(
        getIndexBits(shape, dim, first, first + threadBits[dim]));
  }
  return distribute(shape, getIndexBits(shape, n, 0, vectorBits), threads,
                    numWarps, order);
}

/// `layout` with each index `i` along `dim` replaced by `move(i, shift)`, where
/// 2^shift is the power of two in the step.
static ThreadLayout moveIndices(const ThreadLayout &layout,
                                const TileShape &shape, ArrayRef<int64_t> steps,
                                function_ref<Bits(Bits, unsigned)> move) {
  auto moveColumn = [&](Bits column) {
    Bits result = 0;
    for (unsigned dim = 0; dim < shape.getRank(); ++dim) {
      unsigned shift = steps.empty() ? 0 : llvm::countr_zero(Bits(steps[dim]));
      result |= shape.pack(dim, move(layout.shape.unpack(column, dim), shift));
    }
    return result;
  };
  return cover({shape, layout.registers.map(moveColumn).dropRedundantColumns(),
                layout.lanes.map(moveColumn), layout.warps.map(moveColumn)},
               getRowMajorOrder(shape.getRank()));
}

ThreadLayout tile::restrictLayout(const ThreadLayout &source,
                                  const TileShape &shape,
                                  ArrayRef<int64_t> steps) {
  return moveIndices(source, shape, steps,
                     [](Bits index, unsigned shift) { return index >> shift; });
}

ThreadLayout tile::extendLayout(const ThreadLayout &slice,
                                const TileShape &shape,
                                ArrayRef<int64_t> steps) {
  return moveIndices(slice, shape, steps,
                     [](Bits index, unsigned shift) { return index << shift; });
}

ThreadLayout tile::moveWarpsOff(ThreadLayout layout, unsigned dim) {
  Bits mask = layout.shape.getMask(dim);
  BitMatrix &registers = layout.registers;
  // The last registers are the least likely to be part of a vector.
  unsigned next = registers.size();
  for (unsigned warp = layout.warps.size(); warp-- > 0;) {
    if (!(layout.warps[warp] & mask))
      continue;
    while (next > 0 && (!registers[next - 1] || (registers[next - 1] & mask)))
      --next;
    if (next > 0)
      std::swap(layout.warps[warp], registers[--next]);
  }
  // In this order a row-major blocked layout stays one.
  SmallVector<Bits> sorted(registers.getColumns());
  llvm::sort(sorted);
  registers = BitMatrix(sorted);
  return layout;
}

ThreadLayout tile::spreadReplicas(const ThreadLayout &source,
                                  const TileShape &shape) {
  ThreadLayout layout = extendLayout(source, shape);
  BitMatrix added;
  Dims order = getRowMajorOrder(shape.getRank());
  for (int64_t dim : order)
    if (source.shape[dim] == 1)
      added = added.concat(getIndexBits(shape, dim));
  unsigned numTaken = 0;
  auto spread = [&](Bits column) {
    return column || numTaken == added.size() ? column : added[numTaken++];
  };
  layout.lanes = layout.lanes.map(spread);
  layout.warps = layout.warps.map(spread);
  layout.registers =
      Subspace(added.slice(0, numTaken)).complement(layout.registers);
  return layout;
}
