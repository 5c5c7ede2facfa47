//===- AllocateShared.cpp - Offsets for buffers ---------------------------===//

#include "../SharedBudget.h"
#include "Footprint.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace tile {
#define GEN_PASS_DEF_ALLOCATESHAREDPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

/// The period of the widest swizzle, and the alignment of the block's memory.
constexpr int64_t kMaxAlignment = 1024;

/// So few bytes cost less than a barrier.
constexpr int64_t kMaxTotalsBytes = 512;

namespace {
/// Positions in program order, both included. It starts out empty.
struct Interval {
  unsigned first = UINT_MAX;
  unsigned last = 0;

  void include(Interval other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

struct Buffer {
  AllocOp op;
  int64_t bytes;
  int64_t alignment = kLineBytes;
  Interval live;
  /// The buffers that are live at some time when this one is.
  SmallVector<unsigned> rivals;
};

using Priority = int64_t (*)(const Buffer &);

struct Packing {
  SmallVector<int64_t> offsets;
  int64_t end;
};
} // namespace

/// Gives `op` and each op in it the positions that it spans.
static void number(Operation *op, unsigned &next,
                   DenseMap<Operation *, Interval> &positions) {
  unsigned first = next++;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      number(&inner, next, positions);
  positions[op] = {first, next - 1};
}

/// The op throughout which `user` keeps the contents of `allocation` alive.
static Operation *getHolder(Operation *user, AllocOp allocation,
                            Operation *kernel) {
  // Bytes that were an mbarrier would have to be invalidated to be reused.
  if (isa<MbarrierInitOp>(user))
    return kernel;
  // A token does not tell when its copy ends.
  if (isa<AsyncCopyOp, AsyncStoreOp>(user) ||
      !allocation->getParentRegion()->hasOneBlock())
    return allocation->getParentOp();
  Operation *holder = user;
  for (Operation *op = user; op->getBlock() != allocation->getBlock();) {
    op = op->getParentOp();
    if (op == kernel)
      return kernel;
    if (!isBranch(op))
      holder = op;
  }
  return holder;
}

static int64_t getAlignment(Operation *user, Value buffer,
                            const KernelAnalysis &analysis) {
  if (usesWgmma(user)) {
    auto descriptor = expectedToOptional(describeWgmmaOperand(
        user->getOpOperand(user->getOperand(0) != buffer), analysis));
    return descriptor ? descriptor->getAlignment() : kMaxAlignment;
  }
  auto copy = dyn_cast<GlobalAccessOp>(user);
  auto via = user->getAttrOfType<StringAttr>("via");
  if (!copy || copy.getLocal() != buffer ||
      !(isa<TmaLoadOp, TmaStoreOp>(user) || (via && via == "tma")))
    return kLineBytes;
  std::optional<TmaPlan> plan = expectedToOptional(planTma(copy, analysis));
  return plan ? plan->getAlignment() : kMaxAlignment;
}

/// The allocations that have no offset yet, with their needs.
static SmallVector<Buffer, 0> findBuffers(Operation *kernel) {
  llvm::MapVector<Operation *, Buffer> buffers;
  kernel->walk([&](AllocOp op) {
    if (!op.getOffset())
      buffers[op] = {op, getNumBytes(op)};
  });
  if (buffers.empty())
    return {};

  DenseMap<Operation *, Interval> positions;
  unsigned next = 0;
  number(kernel, next, positions);
  KernelAnalysis analysis(kernel);
  auto use = [&](AllocOp allocation, Operation *holder, int64_t alignment) {
    if (auto *entry = buffers.find(allocation); entry != buffers.end()) {
      entry->second.live.include(positions[holder]);
      entry->second.alignment = std::max(entry->second.alignment, alignment);
    }
  };
  kernel->walk([&](Operation *op) {
    // An op that we do not know may return a view that we cannot follow.
    bool hidesViews = llvm::any_of(op->getResults(), [&](Value result) {
      return isa<SharedType>(result.getType()) &&
             analysis.getSources(result).empty();
    });
    SmallVector<Value, 2> operands = getAccessedMemory(op);
    if (hidesViews)
      operands = op->getOperands();
    for (Value operand : operands)
      if (isa<SharedType>(operand.getType()))
        for (const BufferSource &source : analysis.getSources(operand))
          use(source.allocation,
              hidesViews ? kernel : getHolder(op, source.allocation, kernel),
              getAlignment(op, operand, analysis));
  });
  return SmallVector<Buffer, 0>(llvm::make_second_range(buffers));
}

/// The indices of `buffers` by falling `priority`, then by falling size.
static SmallVector<unsigned> sortBy(ArrayRef<Buffer> buffers,
                                    Priority priority) {
  auto order = llvm::to_vector(llvm::seq<unsigned>(buffers.size()));
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::tuple(priority(buffers[a]), buffers[a].bytes, b) >
           std::tuple(priority(buffers[b]), buffers[b].bytes, a);
  });
  return order;
}

/// Whether `buffer` is the few bytes in which warps combine their totals.
static bool holdsTotals(Buffer &buffer) {
  return buffer.bytes <= kMaxTotalsBytes &&
         llvm::any_of(buffer.op->getUsers(), llvm::IsaPred<ReduceOp, ScanOp>);
}

static void findRivals(MutableArrayRef<Buffer> buffers) {
  SmallVector<unsigned> live;
  std::optional<unsigned> lastTotals;
  for (unsigned index : sortBy(
           buffers, [](const Buffer &b) { return -int64_t(b.live.first); })) {
    llvm::erase_if(live, [&](unsigned other) {
      return buffers[other].live.last < buffers[index].live.first;
    });
    buffers[index].rivals = live;
    // If the next reduction has other bytes, its own barrier is the only one
    // that it needs.
    if (holdsTotals(buffers[index])) {
      if (lastTotals)
        buffers[index].rivals.push_back(*lastTotals);
      lastTotals = index;
    }
    for (unsigned other : buffers[index].rivals)
      buffers[other].rivals.push_back(index);
    live.push_back(index);
  }
}

/// Gives each buffer in turn the lowest offset that is free.
static Packing pack(ArrayRef<Buffer> buffers, int64_t reserved,
                    Priority priority) {
  Packing packing{SmallVector<int64_t>(buffers.size(), -1), reserved};
  for (unsigned index : sortBy(buffers, priority)) {
    const Buffer &buffer = buffers[index];
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (unsigned rival : buffer.rivals)
      if (int64_t start = packing.offsets[rival]; start >= 0)
        taken.push_back({start, start + buffers[rival].bytes});
    llvm::sort(taken);

    int64_t offset = llvm::alignTo(reserved, buffer.alignment);
    for (auto [start, end] : taken)
      if (start < offset + buffer.bytes && offset < end)
        offset = llvm::alignTo(end, buffer.alignment);
    packing.offsets[index] = offset;
    packing.end = std::max(packing.end, offset + buffer.bytes);
  }
  return packing;
}

/// No order is best for all kernels, so this takes the best of a few.
static Packing packTightly(ArrayRef<Buffer> buffers, int64_t reserved) {
  return std::min(
      {pack(buffers, reserved, [](const Buffer &b) { return b.alignment; }),
       pack(buffers, reserved, [](const Buffer &b) { return b.bytes; }),
       pack(buffers, reserved,
            [](const Buffer &b) {
              return int64_t(b.live.last) - int64_t(b.live.first);
            })},
      [](const Packing &a, const Packing &b) { return a.end < b.end; });
}

static LogicalResult allocate(Operation *kernel) {
  FailureOr<Target> target = getTarget(kernel);
  if (failed(target))
    return failure();
  // Clamping keeps sums from overflowing, and is past any target's limit.
  auto getBytes = [](IntegerAttr attr) -> int64_t {
    return attr ? attr.getValue().getLimitedValue(int64_t(1) << 48) : 0;
  };
  int64_t reserved =
      getBytes(kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName));
  int64_t taken = reserved;
  kernel->walk([&](AllocOp op) {
    if (op.getOffset())
      taken = std::max(taken, getBytes(op.getOffsetAttr()) + getNumBytes(op));
  });

  SmallVector<Buffer, 0> buffers = findBuffers(kernel);
  findRivals(buffers);
  Packing packing = packTightly(buffers, taken);
  if (packing.end > target->sharedBytesPerBlock)
    return tile::detail::refuseSharedBytes(kernel, packing.end, reserved,
                                           *target);

  for (auto [buffer, offset] : llvm::zip_equal(buffers, packing.offsets))
    buffer.op.setOffset(offset);
  kernel->setAttr(kSharedBytesAttrName,
                  Builder(kernel).getI64IntegerAttr(packing.end));
  return success();
}

namespace {
struct AllocateSharedPass
    : tile::impl::AllocateSharedPassBase<AllocateSharedPass> {
  void runOnOperation() override {
    for (FunctionOpInterface kernel : getKernels(getOperation()))
      if (failed(allocate(kernel)))
        return signalPassFailure();
  }
};
} // namespace
