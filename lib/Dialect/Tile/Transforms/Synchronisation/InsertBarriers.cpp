//===- InsertBarriers.cpp - Barriers and proxy fences ---------------------===//

#include "../KernelPass.h"
#include "AccessGraph.h"
#include "AllocateShared.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_INSERTBARRIERSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

using Node = AccessGraph::Node;

namespace {
class BarrierPlacement {
public:
  BarrierPlacement(Operation *kernel, const Target &target)
      : kernel(kernel), graph(kernel, target) {}

  void run();

private:
  std::optional<AccessGraph::Hazard> findHazard(Node *node, Operation *scope);
  void order(Node *node, Operation *scope);
  void prune(Node *node);
  void emit();

  Operation *kernel;
  AccessGraph graph;
  /// The nodes that got something for the present scope.
  llvm::SetVector<Node *> changed;
  /// The searches that passed what is inserted at a node.
  DenseMap<Node *, llvm::SetVector<std::pair<Node *, Operation *>>> reliers;
};
} // namespace

void BarrierPlacement::run() {
  for (const AccessGraph::Scope &scope : graph.getScopes()) {
    for (Node *node : scope.nodes)
      order(node, scope.op);
    for (Node *node : changed.takeVector())
      prune(node);
  }
  emit();
}

std::optional<AccessGraph::Hazard>
BarrierPlacement::findHazard(Node *node, Operation *scope) {
  return graph.findHazard(node, scope, [&](Node *passed) {
    reliers[passed].insert({node, scope});
  });
}

/// Whether `op` is a branch that only starts copies. Those are mostly taken,
/// and a barrier before one also serves what follows it.
static bool isCopyGuard(Operation *op) {
  return isBranch(op) && llvm::all_of(op->getRegions(), [](Region &region) {
           return llvm::all_of(region.getOps(), [](Operation &inner) {
             return isa<CpAsyncOp, TmaLoadOp, TmaStoreOp, CommitGroupOp>(
                        inner) ||
                    isMemoryEffectFree(&inner);
           });
         });
}

/// Where a barrier is best that orders `op` after the rest of `scope`. Inner
/// loops are in order already, so it can stand before them.
static Operation *getInsertionPoint(Operation *op, Operation *scope) {
  Operation *point = op;
  for (op = op->getParentOp(); op != scope; op = op->getParentOp())
    if (!isBranch(op) || isCopyGuard(op))
      point = op;
  return point;
}

/// Inserts what `node` needs after the accesses in `scope`.
void BarrierPlacement::order(Node *node, Operation *scope) {
  while (std::optional<AccessGraph::Hazard> hazard = findHazard(node, scope)) {
    Ordering fence =
        hazard->need > Ordering::Barrier ? hazard->need : Ordering::None;
    // The last choice ends every path, so the loop ends.
    for (Node *choice :
         {hazard->barrier, graph.getNode(getInsertionPoint(node->op, scope)),
          node}) {
      if (!choice)
        continue;
      Sync raised = choice->inserted;
      raised.fence = std::max(raised.fence, fence);
      raised.hasBarrier |= !choice->own.hasBarrier && !hazard->isInWarpgroups;
      raised.hasWarpgroupBarrier =
          !choice->own.hasBarrier && !raised.hasBarrier;
      if (raised != choice->inserted) {
        choice->inserted = raised;
        changed.insert(choice);
        break;
      }
    }
  }
}

/// Takes back what later insertions have made needless.
void BarrierPlacement::prune(Node *node) {
  Sync full = node->inserted;
  auto searches = llvm::to_vector(reliers[node]);
  for (Sync less :
       {Sync(), Sync{full.fence, /*hasBarrier=*/false},
        Sync{Ordering::None, full.hasBarrier, full.hasWarpgroupBarrier}}) {
    if (less == full)
      continue;
    node->inserted = less;
    if (llvm::none_of(searches, [&](auto search) {
          return findHazard(search.first, search.second).has_value();
        }))
      return;
  }
  node->inserted = full;
}

void BarrierPlacement::emit() {
  kernel->walk([&](Operation *op) {
    Node *node = graph.getNode(op);
    if (!node)
      return;
    OpBuilder builder(op);
    if (node->inserted.fence != Ordering::None)
      ProxyFenceOp::create(builder, op->getLoc(),
                           node->inserted.fence == Ordering::GlobalFence);
    if (node->inserted.hasBarrier)
      gpu::BarrierOp::create(builder, op->getLoc());
    if (node->inserted.hasWarpgroupBarrier)
      WarpgroupBarrierOp::create(builder, op->getLoc());
  });
}

static LogicalResult checkIsReady(Operation *kernel) {
  WalkResult result = kernel->walk([](Operation *op) -> WalkResult {
    if (isa<AsyncCopyOp, AsyncStoreOp>(op))
      return op->emitError("cannot place barriers around a copy that has a "
                           "token; run tile-lower-async first");
    if (isa<DotOp>(op) && usesWgmma(op))
      return op->emitError("cannot place barriers around a dot by wgmma that "
                           "has no wait; run tile-overlap-dots first");
    if (auto allocation = dyn_cast<AllocOp>(op);
        allocation && !allocation.getOffset())
      return op->emitError("cannot place barriers for a buffer that has no "
                           "offset; run tile-allocate-shared first");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

static LogicalResult insertBarriers(FunctionOpInterface kernel,
                                    const Target &target) {
  if (failed(checkIsReady(kernel)) || failed(checkOffsets(kernel, target)))
    return failure();
  BarrierPlacement(kernel, target).run();
  kernel->setAttr(kSynchronizedAttrName, UnitAttr::get(kernel.getContext()));
  return success();
}

namespace {
struct InsertBarriersPass
    : tile::impl::InsertBarriersPassBase<InsertBarriersPass> {
  void runOnOperation() override {
    if (failed(tile::detail::rewriteKernels(getOperation(), insertBarriers)))
      signalPassFailure();
  }
};
} // namespace
