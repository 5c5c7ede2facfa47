//===- GlobalAccess.cpp - Between registers and global memory -------------===//

#include "tile/Plan/GlobalAccess.h"

#include "Instructions.h"
#include "tile/Layout/LayoutSpec.h"
#include "tile/Layout/Subspace.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace tile;

uint64_t GlobalView::getTypicalAddress(Bits coordinate) const {
  constexpr uint64_t kLongStride = 4096;
  uint64_t offset = start.One.getZExtValue();
  uint64_t span = 1;
  for (unsigned dim : llvm::reverse(llvm::seq(shape.getRank()))) {
    uint64_t stride = strides[dim].isConstant()
                          ? strides[dim].One.getZExtValue()
                          : std::max(span, kLongStride);
    offset += shape.unpack(coordinate, dim) * stride;
    span = std::max(span, stride << shape.getNumBits(dim));
  }
  return offset * elementBits / 8;
}

Cost GlobalAccessPlan::getCost() const {
  return sectors + lines / 2 +
         firsts.size() * (usesAtomics ? kPartialStoreCost : 2);
}

std::string tile::formatWidth(uint64_t bits) {
  if (bits % 8 != 0)
    return formatv("{0} bits", bits);
  return formatv("{0} byte{1}", bits / 8, bits == 8 ? "" : "s");
}

std::string tile::getAccessName(StringRef space, Direction direction,
                                unsigned bits) {
  StringRef verb = direction == Direction::Load ? "ld" : "st";
  if (bits > 32)
    return formatv("{0}.{1}.v{2}.b32", verb, space, bits / 32);
  if (direction == Direction::Store && bits < 8)
    return formatv("red.{0}.b32", space);
  return formatv("{0}.{1}.b{2}", verb, space, std::max(bits, 8u));
}

/// Why the array rules out vectors of `size` elements; empty if it does not.
static std::string checkArray(const GlobalView &view, unsigned size) {
  if (!view.contiguousDim)
    return "no dimension of the tile is known to have stride 1";
  if (size * view.elementBits > view.alignmentBits)
    return formatv("the array's base and strides are only known to be "
                   "multiples of {0}",
                   formatWidth(view.alignmentBits));
  if (view.start.One.getZExtValue() % size == 0)
    return {};
  if (size * view.elementBits <= 8)
    return "the window starts within a byte";
  return formatv("the window does not start at a multiple of {0}",
                 formatWidth(size * view.elementBits));
}

/// Why the tile rules out vectors of `size` elements, given that it allows
/// half as many.
static std::string checkLayout(const ThreadLayout &threads, unsigned dim,
                               unsigned size) {
  if (threads.shape[dim] % size != 0)
    return formatv("the tile's extent of {0} is not a multiple of {1}",
                   threads.shape[dim], size);
  Bits next = threads.shape.pack(dim, size / 2);
  if (!Subspace(threads.registers).contains(next) ||
      (threads.getThreads().getSupport() & next))
    return formatv("a thread holds only {0} neighbouring element{1} along "
                   "dimension {2}",
                   size / 2, size == 2 ? "" : "s", dim);
  return {};
}

bool tile::holdsVectors(const ThreadLayout &threads, unsigned dim,
                        unsigned size) {
  return size == 1 || (holdsVectors(threads, dim, size / 2) &&
                       checkLayout(threads, dim, size).empty());
}

static void addSectors(GlobalAccessPlan &plan, const ThreadLayout &threads,
                       const GlobalView &view) {
  LaneMask active =
      getActiveLanes(threads.shape, threads.lanes, 0, plan.idleThreadBits);
  LaneAddresses addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    addresses[lane] = view.getTypicalAddress(threads.lanes.apply(lane));
  Bits repeats = threads.lanes.getRedundantColumns();
  unsigned distinct = llvm::popcount(
      active & getActiveLanes(threads.shape, threads.lanes, 0, repeats));
  plan.sectors = countSectors(addresses, active) * plan.firsts.size();
  plan.idealSectors = std::min<int64_t>(
      plan.sectors,
      llvm::divideCeil(distinct * plan.vectorSize * view.elementBits,
                       8 * kSectorBytes) *
          plan.firsts.size());
  for (uint64_t &address : addresses)
    address = address / kLineBytes * kLineBytes;
  plan.lines = countSectors(addresses, active) * plan.firsts.size();
}

GlobalAccessPlan tile::planGlobalAccess(const ThreadLayout &threads,
                                        const GlobalView &view,
                                        Direction direction,
                                        unsigned maxVectorSize) {
  GlobalAccessPlan plan;
  BitMatrix vector;
  for (unsigned size = 2;
       size <= maxVectorSize && size * view.elementBits <= kMaxVectorBits;
       size *= 2) {
    if (size > view.maxVectorSize)
      plan.refusal = "the op is atomic, or its mask may differ within a vector";
    else if (view.contiguousDim)
      plan.refusal = checkLayout(threads, *view.contiguousDim, size);
    if (plan.refusal.empty()) {
      plan.refusal = checkArray(view, size);
      plan.isLimitedByArray = !plan.refusal.empty();
    }
    if (!plan.refusal.empty())
      break;
    vector.append(view.shape.pack(*view.contiguousDim, size / 2));
    plan.vectorSize = size;
  }
  // Part of a byte moves an element at a time.
  if (plan.vectorSize * view.elementBits < 8) {
    vector = {};
    plan.vectorSize = 1;
    plan.usesAtomics = direction == Direction::Store;
  }

  Bits inVector = vector.getSupport();
  BitMatrix others =
      threads.registers.map([&](Bits column) { return column & ~inVector; });
  plan.firsts = getFirsts(threads, vector, others.dropRedundantColumns());
  plan.testsAlignment = view.start.countMinTrailingZeros() < vector.size();
  if (direction == Direction::Store)
    plan.idleThreadBits = threads.getReplicaThreadBits();
  addSectors(plan, threads, view);
  return plan;
}

/// The dimensions from the shortest stride to the longest, as far as known.
static Dims getMemoryOrder(const GlobalView &view) {
  Dims order = getRowMajorOrder(view.shape.getRank());
  bool isKnown = llvm::all_of(
      view.strides, [](const llvm::KnownBits &s) { return s.isConstant(); });
  llvm::sort(order, [&](int64_t left, int64_t right) {
    auto rank = [&](unsigned dim) {
      return std::tuple(dim != view.contiguousDim,
                        isKnown ? view.strides[dim].One.getZExtValue() : 0,
                        ~dim);
    };
    return rank(left) < rank(right);
  });
  return order;
}

ThreadLayout tile::getCoalescedLayout(const GlobalView &view, unsigned numWarps,
                                      unsigned warpSize,
                                      unsigned minVectorBits) {
  const TileShape &shape = view.shape;
  unsigned rank = shape.getRank();
  BlockedSpec spec{Dims(rank, 1), Dims(rank, 1), Dims(rank, 1),
                   getMemoryOrder(view)};
  unsigned inner = spec.order.front();
  int64_t threadsLeft = int64_t(numWarps) * warpSize;

  int64_t share = std::max<int64_t>(shape.getNumElements() / threadsLeft,
                                    minVectorBits / view.elementBits);
  int64_t &vector = spec.sizePerThread[inner];
  while (2 * vector <= std::min<int64_t>(share, view.maxVectorSize) &&
         shape[inner] % (2 * vector) == 0 &&
         2 * vector * view.elementBits <= kMaxVectorBits &&
         checkArray(view, 2 * vector).empty())
    vector *= 2;
  // Where only the launch shows that they form a byte, a thread that holds such
  // neighbours still stores them without atomics.
  if (int64_t perByte = 8 / view.elementBits;
      vector < perByte && view.contiguousDim && shape[inner] % perByte == 0)
    vector = perByte;

  // Threads go first where they leave no excess or complete two sectors, then
  // where they hold anything new, and the rest repeat.
  Dims span = spec.sizePerThread;
  auto spread = [&](function_ref<bool(unsigned)> wants) {
    for (unsigned dim : spec.order)
      for (; threadsLeft > 1 && wants(dim); threadsLeft /= 2)
        span[dim] *= 2;
  };
  spread([&](unsigned dim) {
    return shape[dim] % (2 * span[dim]) == 0 ||
           (dim == inner && span[dim] < shape[dim] &&
            span[dim] * view.elementBits < 16 * kSectorBytes);
  });
  spread([&](unsigned dim) { return span[dim] < shape[dim]; });
  span[spec.order.back()] *= threadsLeft;

  int64_t lanesLeft = warpSize;
  for (unsigned dim : spec.order) {
    int64_t count = span[dim] / spec.sizePerThread[dim];
    spec.threadsPerWarp[dim] = std::min(count, lanesLeft);
    spec.warpsPerCTA[dim] = count / spec.threadsPerWarp[dim];
    lanesLeft /= spec.threadsPerWarp[dim];
  }
  return cantFail(toThreadLayout(spec, shape));
}
