//===- AllocateShared.cpp - Offsets for buffers ---------------------------===//

#include "AllocateShared.h"

#include "../KernelPass.h"
#include "../KernelRules.h"
#include "../ProgramOrder.h"
#include "../SharedBudget.h"
#include "Footprint.h"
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
using namespace tile::detail;
using namespace tile::ordering;

/// The period of the widest swizzle, and the alignment of the block's memory.
constexpr int64_t kMaxAlignment = 1024;

/// So few bytes cost less than a barrier.
constexpr int64_t kMaxTotalsBytes = 512;

namespace {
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
  if (!usesTma(user) || copy.getLocal() != buffer)
    return kLineBytes;
  std::optional<TmaPlan> plan = expectedToOptional(planTma(copy, analysis));
  return plan ? plan->getAlignment() : kMaxAlignment;
}

/// The allocations with offsets, or those without, and their needs.
static SmallVector<Buffer, 0> findBuffers(Operation *kernel, bool haveOffsets) {
  llvm::MapVector<Operation *, Buffer> buffers;
  kernel->walk([&](AllocOp op) {
    if (op.getOffset().has_value() == haveOffsets)
      buffers[op] = {op, getAllocationBytes(op.getType())};
  });
  if (buffers.empty())
    return {};

  Positions positions = numberOps(kernel);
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

static SmallVector<unsigned> sortByFirstUse(ArrayRef<Buffer> buffers) {
  return sortBy(buffers,
                [](const Buffer &b) { return -int64_t(b.live.first); });
}

/// Whether `buffer` is the few bytes in which warps combine their totals.
static bool holdsTotals(Buffer &buffer) {
  return buffer.bytes <= kMaxTotalsBytes &&
         llvm::any_of(buffer.op->getUsers(), llvm::IsaPred<ReduceOp, ScanOp>);
}

static void findRivals(MutableArrayRef<Buffer> buffers) {
  SmallVector<unsigned> live;
  std::optional<unsigned> lastTotals;
  for (unsigned index : sortByFirstUse(buffers)) {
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

/// Clamping keeps sums from overflowing, and is past any target's limit.
static int64_t getBytes(IntegerAttr attr) {
  return attr ? attr.getValue().getLimitedValue(int64_t(1) << 48) : 0;
}

static InFlightDiagnostic refuseOffset(AllocOp op, const Twine &problem) {
  return emitError(op.getLoc())
         << "the buffer at offset " << *op.getOffset() << " " << problem.str()
         << "; leave the offset out, and run tile-allocate-shared after the "
            "passes that choose layouts or move accesses";
}

LogicalResult ordering::checkOffsets(Operation *kernel, const Target &target) {
  int64_t total =
      getBytes(kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName));
  if (total > target.sharedBytesPerBlock)
    return refuseSharedBytes(kernel, total, /*reserved=*/0, target);
  SmallVector<Buffer, 0> buffers = findBuffers(kernel, /*haveOffsets=*/true);
  auto getStart = [](AllocOp op) { return getBytes(op.getOffsetAttr()); };
  SmallVector<const Buffer *> live;
  for (unsigned index : sortByFirstUse(buffers)) {
    const Buffer &buffer = buffers[index];
    int64_t start = getStart(buffer.op), end = start + buffer.bytes;
    if (end > total)
      return refuseOffset(buffer.op, formatv("ends at byte {0}, but {1} is {2}",
                                             end, kSharedBytesAttrName, total));
    if (start % buffer.alignment)
      return refuseOffset(buffer.op, "must start at a multiple of " +
                                         Twine(buffer.alignment) + " bytes");
    llvm::erase_if(live, [&](const Buffer *other) {
      return other->live.last < buffer.live.first;
    });
    for (const Buffer *other : live) {
      if (end <= getStart(other->op) ||
          getStart(other->op) + other->bytes <= start)
        continue;
      InFlightDiagnostic error = refuseOffset(
          buffer.op, "shares bytes with another while both are in use");
      error.attachNote(other->op->getLoc()) << "the other is allocated here";
      return error;
    }
    live.push_back(&buffer);
  }
  return success();
}

static LogicalResult allocate(Operation *kernel, const Target &target) {
  int64_t reserved =
      getBytes(kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName));
  int64_t taken = reserved;
  kernel->walk([&](AllocOp op) {
    if (op.getOffset())
      taken = std::max(taken, getBytes(op.getOffsetAttr()) +
                                  getAllocationBytes(op.getType()));
  });

  SmallVector<Buffer, 0> buffers = findBuffers(kernel, /*haveOffsets=*/false);
  findRivals(buffers);
  Packing packing = packTightly(buffers, taken);
  if (packing.end > target.sharedBytesPerBlock)
    return refuseSharedBytes(kernel, packing.end, reserved, target);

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
    if (failed(rewriteKernels(getOperation(), allocate)))
      signalPassFailure();
  }
};
} // namespace
