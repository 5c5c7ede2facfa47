//===- Channels.cpp - The rings between the two roles ---------------------===//

#include "Channels.h"

#include "../KernelRules.h"
#include "../SharedBudget.h"
#include "ScalarSlice.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// More would not fit in shared memory, and this keeps the pass linear.
constexpr unsigned kMaxBatches = 64;

namespace {
class ChannelPlanner {
public:
  ChannelPlanner(FunctionOpInterface kernel, const Target &target,
                 std::optional<Obstacle> &whyNot)
      : kernel(kernel), target(target), whyNot(whyNot), analysis(kernel),
        writes(kernel, analysis) {}

  void findBatches();
  void shareChannels();
  FailureOr<bool> chooseDepths();

  SmallVector<Channel, 0> channels;

private:
  std::optional<Obstacle> checkSlice(const ScalarSlice &slice);
  std::optional<Batch> matchBuffer(AllocOp allocation);

  FunctionOpInterface kernel;
  const Target &target;
  std::optional<Obstacle> &whyNot;
  KernelAnalysis analysis;
  GlobalWrites writes;
  SmallVector<Batch, 0> batches;
};
} // namespace

/// Checks that another warp may run `slice` at any time.
std::optional<Obstacle> ChannelPlanner::checkSlice(const ScalarSlice &slice) {
  for (Operation *op : slice.getOps()) {
    if (isa<AsyncCopyOp, memref::LoadOp>(op)) {
      if (std::optional<Obstacle> write = writes.findOvertaken(op))
        return write;
    } else if (!isa<scf::ForOp, scf::IfOp>(op) &&
               (op->getNumRegions() || !isMemoryEffectFree(op) ||
                (involvesTiles(op) && !isBufferView(op)))) {
      return Obstacle{op,
                      "a load depends on this, which a producer cannot repeat"};
    }
  }
  return std::nullopt;
}

static bool isSameInCluster(const ScalarSlice &slice, Operation *kernel) {
  if (getBlocksPerCluster(kernel) == 1)
    return false;
  ArrayRef<int32_t> sizes = *cast<gpu::GPUFuncOp>(kernel).getKnownClusterSize();
  // A block's index may take part only by way of the index of its cluster.
  auto hides = [](Operation *user, int64_t size) {
    APInt divisor;
    return size == 1 ||
           (isa<arith::DivUIOp, arith::DivSIOp>(user) &&
            matchPattern(user->getOperand(1), m_ConstantInt(&divisor)) &&
            divisor.urem(size) == 0);
  };
  return llvm::all_of(slice.getOps(), [&](Operation *op) {
    auto id = dyn_cast<gpu::BlockIdOp>(op);
    if (!id)
      return !isa<gpu::ClusterBlockIdOp>(op);
    return llvm::all_of(op->getUsers(), [&](Operation *user) {
      // A terminator may pass the index on to the slice.
      return hides(user, sizes[unsigned(id.getDimension())]) ||
             (!slice.contains(user) &&
              !user->hasTrait<OpTrait::IsTerminator>());
    });
  });
}

static Operation *getLater(Operation *left, Operation *right) {
  return !left || (right && left->isBeforeInBlock(right)) ? right : left;
}

/// Whether `op` is a wgmma none of whose buffers threads will have to read for
/// it, as `repairWgmmaOperands` has them do.
static bool readsInPlace(Operation *op, const KernelAnalysis &analysis) {
  return usesWgmma(op) &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
           return isTile(operand.get().getType()) ||
                  !errorToBool(
                      describeWgmmaOperand(operand, analysis).takeError());
         });
}

/// The batch of one buffer, if a producer could fill it.
std::optional<Batch> ChannelPlanner::matchBuffer(AllocOp allocation) {
  Block *block = allocation->getBlock();
  BufferUsers users(allocation);
  if (users.other || users.copies.empty() || users.readers.empty() ||
      isKept(allocation) || allocation.getOffset() ||
      !getRingType(allocation.getType(), kMaxStages))
    return std::nullopt;

  Batch batch;
  batch.allocations.insert(allocation);
  for (Operation *reader : users.readers) {
    Operation *place = block->findAncestorOpInBlock(*reader);
    if (isa<AsyncStoreOp>(reader))
      return std::nullopt;
    if (!batch.firstRead || place->isBeforeInBlock(batch.firstRead))
      batch.firstRead = place;
    batch.lastRead = getLater(batch.lastRead, place);
    if (!readsInPlace(reader, analysis))
      batch.lastPlainRead = getLater(batch.lastPlainRead, place);
  }
  if (llvm::any_of(users.copies, [&](AsyncCopyOp copy) {
        return copy->getBlock() != block || !usesTma(copy) || isKept(copy) ||
               !getWait(copy) || isKept(getWait(copy));
      }))
    return std::nullopt;

  // Copies that are all in flight at once are disjoint.
  llvm::sort(users.copies,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (AsyncCopyOp copy : users.copies) {
    if (getWait(copy)->isBeforeInBlock(users.copies.back()) ||
        batch.firstRead->isBeforeInBlock(copy))
      return std::nullopt;
    ScalarSlice slice;
    slice.add(copy);
    if (std::optional<Obstacle> obstacle = checkSlice(slice)) {
      whyNot = obstacle;
      return std::nullopt;
    }
    batch.copies.push_back({allocation, copy, getWait(copy)});
    // A skipped copy would not tell the other blocks that its stage is free.
    batch.areMulticast.push_back(!copy.getCondition() &&
                                 isSameInCluster(slice, kernel) &&
                                 canMulticast(copy, analysis));
  }
  if (auto loop = dyn_cast<scf::ForOp>(block->getParentOp());
      loop && wantsStages(loop))
    batch.loop = loop;
  return batch;
}

/// Whether an op from `first` up to `last`, which may come before it, is such.
static bool anyBetween(Operation *first, Operation *last,
                       llvm::function_ref<bool(Operation *)> isSuch) {
  for (; first->isBeforeInBlock(last); first = first->getNextNode())
    if (isSuch(first))
      return true;
  return false;
}

/// Whether one pair of mbarriers can serve both without holding a dot up.
static bool belongTogether(Batch &left, Batch &right) {
  if (left.firstRead->getBlock() != right.firstRead->getBlock())
    return false;
  auto takesLong = [](Operation *op) {
    return isa<DotOp>(op) || op->getNumRegions();
  };
  Operation *nextCopy = right.copies.front().copy;
  return left.copies.back().copy->isBeforeInBlock(nextCopy) &&
         !anyBetween(left.copies.front().copy, right.copies.back().copy,
                     takesLong) &&
         !anyBetween(left.lastRead, right.firstRead, takesLong) &&
         !anyBetween(right.lastRead, left.firstRead, takesLong);
}

static void merge(Batch &left, const Batch &right) {
  left.copies.append(right.copies);
  left.areMulticast.append(right.areMulticast);
  left.allocations.insert_range(right.allocations);
  if (right.firstRead->isBeforeInBlock(left.firstRead))
    left.firstRead = right.firstRead;
  left.lastRead = getLater(left.lastRead, right.lastRead);
  left.lastPlainRead = getLater(left.lastPlainRead, right.lastPlainRead);
}

void ChannelPlanner::findBatches() {
  SmallVector<AsyncCopyOp> copies;
  kernel->walk([&](AsyncCopyOp copy) {
    if (usesTma(copy))
      copies.push_back(copy);
  });
  DenseSet<Operation *> seen;
  for (AsyncCopyOp copy : copies) {
    auto allocation = skipViews(copy.getBuffer()).getDefiningOp<AllocOp>();
    if (!allocation || !seen.insert(allocation).second ||
        batches.size() == kMaxBatches)
      continue;
    std::optional<Batch> batch = matchBuffer(allocation);
    if (batch && !batches.empty() && belongTogether(batches.back(), *batch))
      merge(batches.back(), *batch);
    else if (batch)
      batches.push_back(std::move(*batch));
  }
}

/// The first and the last op of a block during which `batch` holds its stage.
/// One in a loop with a ring holds all stages throughout the loop.
static std::pair<Operation *, Operation *> getSpan(const Batch &batch) {
  if (batch.loop)
    return {batch.loop, batch.loop};
  return {batch.copies.front().copy, batch.lastRead};
}

/// Whether `inner` starts while `outer` holds its stage.
static bool startsDuring(const Batch &inner, const Batch &outer) {
  auto [first, last] = getSpan(outer);
  Operation *start =
      first->getBlock()->findAncestorOpInBlock(*inner.copies.front().copy);
  return start && !start->isBeforeInBlock(first) &&
         !last->isBeforeInBlock(start);
}

static bool canJoin(const Batch &batch, const Channel &channel) {
  const Batch &other = channel.batches.front();
  return batch.areMulticast == other.areMulticast &&
         (!batch.loop ||
          getWrittenStages(batch.loop) == getWrittenStages(other.loop)) &&
         llvm::equal(batch.allocations, other.allocations,
                     [](AllocOp left, AllocOp right) {
                       return left.getType() == right.getType();
                     }) &&
         llvm::none_of(channel.batches, [&](const Batch &member) {
           return startsDuring(batch, member) || startsDuring(member, batch);
         });
}

void ChannelPlanner::shareChannels() {
  for (bool isInRingLoop : {true, false}) {
    for (const Batch &batch : batches) {
      if (bool(batch.loop) != isInRingLoop)
        continue;
      auto *channel = llvm::find_if(
          channels, [&](const Channel &old) { return canJoin(batch, old); });
      // A ring of its own takes bytes from the start of the kernel on. That is
      // no loss for a buffer that is live during another ring's loop anyway.
      if (channel != channels.end())
        channel->batches.push_back(batch);
      else if (batch.loop || llvm::any_of(batches, [&](const Batch &other) {
                 return other.loop && startsDuring(other, batch);
               }))
        channels.push_back({{batch}});
    }
  }
}

/// Returns whether the rings are worth having, and fit.
FailureOr<bool> ChannelPlanner::chooseDepths() {
  // The loops that bring channels of their own share the spare bytes.
  llvm::MapVector<Operation *, SmallVector<StagedCopy>> loops;
  SmallVector<Operation *> allocations;
  int64_t spare = 0;
  for (Channel &channel : channels) {
    for (Batch &batch : channel.batches)
      llvm::append_range(allocations, batch.allocations);
    Batch &first = channel.batches.front();
    if (first.loop)
      loops[first.loop].append(first.copies);
    else
      spare -= getRingBytes(first.copies, 1);
  }
  for (auto &[loop, copies] : loops) {
    for (StagedCopy staged : findStagedCopies(cast<scf::ForOp>(loop), analysis))
      if (!llvm::is_contained(allocations, staged.allocation)) {
        copies.push_back(staged);
        allocations.push_back(staged.allocation);
      }
  }
  // What comes after the last read of a ring may reuse its bytes.
  SharedBudget budget(kernel, analysis, target, allocations);
  Block &body = kernel.getFunctionBody().front();
  Operation *last = nullptr;
  for (Channel &channel : channels)
    for (Batch &batch : channel.batches)
      last = getLater(last, body.findAncestorOpInBlock(*batch.lastRead));
  int64_t least = target.sharedBytesPerBlock;
  for (Operation *op = last; op; op = op->getPrevNode())
    least = std::min(least, budget.getSpareBytes(op));
  spare += least;

  for (auto [index, entry] : llvm::enumerate(loops)) {
    auto &[op, copies] = entry;
    auto loop = cast<scf::ForOp>(op);
    FailureOr<int64_t> numStages =
        chooseStages(loop, copies, spare / int64_t(loops.size() - index),
                     getNumWarps(kernel) + 1, target);
    if (failed(numStages))
      return failure();
    spare -= getRingBytes(copies, *numStages);
    if (*numStages < 2 || spare < 0) {
      whyNot = {loop, "the rings of this do not fit beside the other buffers"};
      return false;
    }
    for (Channel &channel : channels)
      if (channel.batches.front().loop == loop)
        channel.numStages = *numStages;
  }
  return !loops.empty();
}

/// Makes the buffers that each trip overwrites the trip's own.
static void sinkBuffers(FunctionOpInterface kernel) {
  KernelAnalysis analysis(kernel);
  kernel.walk([&](scf::ForOp loop) {
    if (wantsStages(loop))
      sinkStagedBuffers(loop, analysis);
  });
}

FailureOr<SmallVector<Channel, 0>>
tile::detail::planChannels(FunctionOpInterface kernel, const Target &target,
                           std::optional<Obstacle> &whyNot) {
  sinkBuffers(kernel);
  ChannelPlanner planner(kernel, target, whyNot);
  planner.findBatches();
  planner.shareChannels();
  FailureOr<bool> isWorthIt = planner.chooseDepths();
  if (failed(isWorthIt))
    return failure();
  if (!*isWorthIt)
    planner.channels.clear();
  return std::move(planner.channels);
}
