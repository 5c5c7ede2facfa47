//===- AccessGraph.cpp - The paths between accesses -----------------------===//

#include "AccessGraph.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Conversion.h"

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

using Node = AccessGraph::Node;

/// Iterations further apart than this are not told from each other.
constexpr unsigned kMaxLag = 8;
/// A search that takes more steps gives up and asks for a barrier, which ends
/// the next searches early. That keeps the pass linear.
constexpr unsigned kMaxSteps = 8192;

//===----------------------------------------------------------------------===//
// Building the graph
//===----------------------------------------------------------------------===//

AccessGraph::AccessGraph(Operation *kernel, const Target &target)
    : conflicts(kernel, target) {
  Node *entry = addNode(nullptr, {});
  Region &body = kernel->getRegion(0);
  if (!body.hasOneBlock()) {
    addLoop(kernel, entry);
    return;
  }
  addBlock(body.front(), entry);
  scopes.push_back({kernel, accessNodes});
}

Node *AccessGraph::addNode(Operation *op, ArrayRef<Node *> predecessors) {
  Node *node = new (allocator.Allocate()) Node{op};
  node->predecessors.assign(predecessors);
  if (op)
    nodeOfOp[op] = node;
  return node;
}

/// Each `add` function returns the node after which control leaves.
Node *AccessGraph::addBlock(Block &block, Node *last) {
  for (Operation &op : block) {
    if (isa<ProducerWarpOp>(op)) {
      // All warps meet here, and then only mbarriers order the producer.
      last = addNode(&op, last);
      last->own = {Ordering::SharedFence, /*hasBarrier=*/true};
    } else if (!op.getNumRegions() || isa<ScratchOp>(op) ||
               conflicts.isPerThread(&op)) {
      last = addLeaf(&op, last);
    } else if (isBranch(&op)) {
      Node *start = addNode(&op, last);
      last = addNode(nullptr, {});
      for (Region &region : op.getRegions())
        last->predecessors.push_back(
            region.empty() ? start : addBlock(region.front(), start));
    } else {
      last = addLeaf(&op, last);
      last = addLoop(&op, last->op == &op ? last : addNode(&op, last));
    }
  }
  return last;
}

static bool runsAtLeastOnce(scf::ForOp loop) {
  std::optional<int64_t> lower = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> upper = getConstantIntValue(loop.getUpperBound());
  return lower && upper && 0 <= *lower && *lower < *upper;
}

Node *AccessGraph::addLoop(Operation *op, Node *last) {
  size_t numOutside = accessNodes.size();
  Node *head = addNode(nullptr, last);
  Node *exit = head;
  SmallVector<Node *> ends;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    ends = {addBlock(*loop.getBody(), head)};
    exit = addNode(nullptr, ends);
    if (!runsAtLeastOnce(loop))
      exit->predecessors.push_back(last);
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    exit = addBlock(*loop.getBeforeBody(), head);
    ends = {addBlock(*loop.getAfterBody(), exit)};
  } else {
    // The blocks of any other op may run in any order, any number of times.
    for (Region &region : op->getRegions())
      for (Block &block : region)
        ends.push_back(addBlock(block, head));
  }
  Node *latch = addNode(nullptr, ends);
  latch->repeats = op;
  head->predecessors.push_back(latch);
  scopes.push_back(
      {op, SmallVector<Node *>(ArrayRef(accessNodes).drop_front(numOutside))});
  return exit;
}

/// Whether the whole block meets in an op that has scratch. It does not in a
/// conversion whose data stays within each warp.
static bool synchronisesBlock(ScratchOp scratchOp) {
  auto op = dyn_cast<ConvertLayoutOp>(*scratchOp);
  if (!op)
    return true;
  Type source = op.getSource().getType();
  FailureOr<Target> target = getTarget(op);
  if (failed(target) || getWarpSize(op) != kWarpSize ||
      !getLayoutAttr(source) || !getLayoutAttr(op.getType()))
    return false;
  ConversionPlan plan =
      planConversion(getThreadLayout(source), getThreadLayout(op.getType()),
                     getStorageBits(op.getType().getElementType()), *target,
                     op.getScratch().getType().getNumElements());
  return plan.trip && !plan.trip->staysInWarps;
}

Node *AccessGraph::addLeaf(Operation *op, Node *last) {
  SmallVector<Access, 1> accesses = conflicts.getAccesses(op);
  if (accesses.empty() && !isa<gpu::BarrierOp, WarpgroupBarrierOp, ProxyFenceOp,
                               CommitGroupOp, WaitGroupOp>(op))
    return last;

  Node *node = addNode(op, last);
  node->own.hasBarrier = isa<gpu::BarrierOp>(op);
  node->own.hasWarpgroupBarrier = isa<WarpgroupBarrierOp>(op);
  if (auto fence = dyn_cast<ProxyFenceOp>(op))
    node->own.fence =
        fence.getGlobal() ? Ordering::GlobalFence : Ordering::SharedFence;
  if (!accesses.empty())
    accessNodes.push_back(node);
  node->accesses = std::move(accesses);
  auto scratchOp = dyn_cast<ScratchOp>(op);
  if (!scratchOp || !synchronisesBlock(scratchOp))
    return node;

  // The op writes its scratch, synchronises, and reads it.
  Node *barrier = addNode(nullptr, node);
  barrier->own.hasBarrier = true;
  Node *read = addNode(nullptr, barrier);
  read->accesses = node->accesses;
  read->accesses.front().isWrite = false;
  return read;
}

//===----------------------------------------------------------------------===//
// Searching it
//===----------------------------------------------------------------------===//

/// The kind of group whose wait ends the accesses of `op`, if they outlast it.
static std::optional<CopyGroup> getGroup(Operation *op) {
  if (isa_and_present<CpAsyncOp>(op))
    return CopyGroup::CpAsync;
  if (isa_and_present<TmaStoreOp>(op))
    return CopyGroup::TmaStore;
  if (isa_and_present<WgmmaOp>(op))
    return CopyGroup::Wgmma;
  return std::nullopt;
}

/// The innermost op around `op` that may run it more than once, or the kernel.
static Operation *getScope(Operation *op) {
  do
    op = op->getParentOp();
  while (isBranch(op));
  return op;
}

namespace {
/// What lies between a point and the access where a search started.
struct Path {
  static constexpr uint8_t kAll = UINT8_MAX;

  Node *node;
  Lag lag;
  Ordering ordering = Ordering::None;
  /// The same between the threads of one warpgroup.
  Ordering inWarpgroup = Ordering::None;
  Node *barrier = nullptr;

  /// A copy takes effect at the wait that ends it. So at each wait a path
  /// branches off that looks for those copies alone, and for which nothing
  /// before the wait orders anything.
  std::optional<CopyGroup> waitedFor;
  /// The commits to pass before copies are old enough for that wait to end
  /// them, and before they are so old that an earlier wait did.
  uint8_t untilEnded = 0;
  uint8_t untilStale = kAll;
  /// A TMA store is done with shared memory before it is with global memory, so
  /// each of the two has a path.
  bool isForWrites = false;

  auto getKey() const {
    uint64_t key = lag.iterations;
    for (unsigned field :
         {unsigned(lag.orMore), unsigned(ordering), unsigned(inWarpgroup),
          unsigned(isForWrites), waitedFor ? 1 + unsigned(*waitedFor) : 0,
          unsigned(untilEnded), unsigned(untilStale)})
      key = key << 8 | field;
    return std::tuple(node, lag.loop, key);
  }

  void passSync(Sync sync, Operation *scope);
  void passLatch(Operation *loop);
  void passGroupOp(Operation *op);

  /// Whether this path looks for `access`, which is one of its node's.
  bool seeks(const Access &access) const {
    return getGroup(node->op) == waitedFor && !untilEnded &&
           (waitedFor != CopyGroup::TmaStore ||
            access.footprint.isShared() != isForWrites);
  }
};
} // namespace

/// The commits from a copy's own on that `wait` needs to end it.
static uint8_t getCommitsToEnd(WaitGroupOp wait) {
  return std::min<unsigned>(wait.getPending(), Path::kAll - 2) + 1;
}

void Path::passSync(Sync sync, Operation *scope) {
  if (sync.hasBarrier) {
    ordering = std::max(ordering, Ordering::Barrier);
    if (node->op && getScope(node->op) == scope)
      barrier = node;
  }
  if (ordering >= Ordering::Barrier)
    ordering = std::max(ordering, sync.fence);
  if (sync.hasBarrier || sync.hasWarpgroupBarrier)
    inWarpgroup = std::max(inWarpgroup, Ordering::Barrier);
  if (inWarpgroup >= Ordering::Barrier)
    inWarpgroup = std::max(inWarpgroup, sync.fence);
}

void Path::passLatch(Operation *loop) {
  if (!lag.loop || loop->isProperAncestor(lag.loop))
    lag = {loop, 1};
  else if (loop == lag.loop && lag.iterations < kMaxLag)
    ++lag.iterations;
  else if (loop == lag.loop)
    lag.orMore = true;
}

void Path::passGroupOp(Operation *op) {
  if (auto wait = dyn_cast<WaitGroupOp>(op);
      wait && wait.getKind() == waitedFor && !(isForWrites && wait.getRead()))
    untilStale = std::min(untilStale, getCommitsToEnd(wait));
  if (auto commit = dyn_cast<CommitGroupOp>(op);
      commit && commit.getKind() == waitedFor) {
    untilEnded -= untilEnded > 0;
    untilStale -= untilStale != kAll;
  }
}

std::optional<AccessGraph::Hazard>
AccessGraph::findHazard(Node *start, Operation *scope,
                        llvm::function_ref<void(Node *)> reliesOn) {
  Ordering maxNeed = Ordering::None;
  for (const Access &access : start->accesses)
    maxNeed = std::max(maxNeed, conflicts.getMaxNeed(access));

  SmallVector<Path, 16> paths;
  DenseSet<decltype(Path().getKey())> seen;
  // Goes on from just before the op of `path.node`.
  auto leave = [&](Path path) {
    Node *node = path.node;
    if (!path.waitedFor && node->inserted != Sync()) {
      path.passSync(node->inserted, scope);
      reliesOn(node);
    }
    if (path.ordering >= maxNeed || path.untilStale <= path.untilEnded)
      return;
    for (Node *predecessor : node->predecessors) {
      path.node = predecessor;
      if ((path.waitedFor || predecessor->op != scope) &&
          seen.insert(path.getKey()).second)
        paths.push_back(path);
    }
  };

  leave({start});
  while (!paths.empty()) {
    if (seen.size() > kMaxSteps)
      return Hazard{maxNeed, nullptr};
    Path path = paths.pop_back_val();
    Node *node = path.node;

    Hazard hazard{Ordering::None, path.barrier, /*isInWarpgroups=*/true};
    for (const Access &earlier : node->accesses) {
      if (!path.seeks(earlier))
        continue;
      for (const Access &later : start->accesses) {
        Ordering need = conflicts.getNeed(earlier, later, path.lag);
        bool isInWarpgroups = haveSameWarpgroups(earlier, later);
        if (need <= (isInWarpgroups ? path.inWarpgroup : path.ordering))
          continue;
        hazard.need = std::max(hazard.need, need);
        hazard.isInWarpgroups &= isInWarpgroups;
      }
    }
    if (hazard.need != Ordering::None)
      return hazard;

    if (node->repeats && node->repeats->isProperAncestor(start->op))
      path.passLatch(node->repeats);
    if (!path.waitedFor) {
      path.passSync(node->own, scope);
      if (auto wait = dyn_cast_if_present<WaitGroupOp>(node->op)) {
        Path toCopies = path;
        toCopies.waitedFor = wait.getKind();
        toCopies.untilEnded = getCommitsToEnd(wait);
        leave(toCopies);
        toCopies.isForWrites = true;
        if (wait.getKind() == CopyGroup::TmaStore && !wait.getRead())
          leave(toCopies);
      }
    } else if (node->op) {
      path.passGroupOp(node->op);
    }
    leave(path);
  }
  return std::nullopt;
}
