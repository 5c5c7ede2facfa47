//===- SpecializeWarps.cpp - Adds a warp for the loads --------------------===//
//
// The kernel is first rewritten as if one role did both jobs in turn:
//
//   tile.mbarrier_wait %empty[%slot], !%phase     // the producer's
//   tile.tma_load ..., %stage, %full[%slot]       // the producer's
//   tile.mbarrier_wait %full[%slot], %phase
//   ... reads of %stage ...
//   tile.mbarrier_arrive %empty[%slot]
//
// The producer's ops then move out, with a copy of their slice of the kernel.
//
//===----------------------------------------------------------------------===//

#include "../KernelPass.h"
#include "../KernelRules.h"
#include "../Pipelining/Loops.h"
#include "Channels.h"
#include "ScalarSlice.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SPECIALIZEWARPSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What a thread needs besides its accumulators, at a guess.
constexpr int64_t kOtherRegisters = 48;

namespace {
/// Builds one channel. Its *cursor* is two values: the stage to use next, and
/// the parity of how often that has been used.
class ChannelBuilder {
public:
  ChannelBuilder(Channel &channel, ImplicitLocOpBuilder &prologue,
                 SmallVectorImpl<Operation *> &producerOps);

  /// Rewrites `batch`. Until `passCursor`, its cursor is a placeholder.
  void emitBatch(Batch &batch);

  /// Connects the cursors in `block`, and returns the one at its end.
  SmallVector<Value, 2> passCursor(Block &block, SmallVector<Value, 2> cursor);

private:
  void emitLoads(Batch &batch, Value slot, Value phase);
  SmallVector<Value, 2> passThrough(Operation *op, ValueRange cursor);

  /// Each placeholder, and the cursor that follows it.
  DenseMap<Operation *, SmallVector<Value, 2>> placeholders;
  Channel &channel;
  SmallVectorImpl<Operation *> &producerOps;
  SmallVector<Value, 2> rings;
  Value full, empty;
  bool spansCluster;
};
} // namespace

ChannelBuilder::ChannelBuilder(Channel &channel, ImplicitLocOpBuilder &prologue,
                               SmallVectorImpl<Operation *> &producerOps)
    : channel(channel), producerOps(producerOps) {
  Batch &batch = channel.batches.front();
  for (AllocOp allocation : batch.allocations)
    rings.push_back(
        AllocOp::create(prologue, allocation.getLoc(),
                        getRingType(allocation.getType(), channel.numStages)));
  auto allocate = [&](unsigned arrivals) {
    Value mbarriers = AllocOp::create(
        prologue, SharedType::get({channel.numStages}, prologue.getI64Type()));
    MbarrierInitOp::create(prologue, mbarriers, arrivals);
    return mbarriers;
  };
  spansCluster = llvm::is_contained(batch.areMulticast, true);
  full = allocate(batch.copies.size());
  empty = allocate(getNumWarps(batch.lastRead) *
                   (spansCluster ? getBlocksPerCluster(batch.lastRead) : 1));
}

void ChannelBuilder::emitLoads(Batch &batch, Value slot, Value phase) {
  AsyncCopyOp first = batch.copies.front().copy;
  ImplicitLocOpBuilder builder(first.getLoc(), first);
  // A fresh mbarrier counts as having ended the phase before its first.
  Value before = arith::XOrIOp::create(
      builder, phase, arith::ConstantIntOp::create(builder, 1, 1));
  producerOps.push_back(
      MbarrierWaitOp::create(builder, empty, slot, before, ValueRange()));
  // One lane issues the loads, and no other may still be in the wait then.
  producerOps.push_back(gpu::BarrierOp::create(builder));

  for (auto [staged, isMulticast] :
       llvm::zip_equal(batch.copies, batch.areMulticast)) {
    AsyncCopyOp copy = staged.copy;
    builder.setLoc(copy.getLoc());
    builder.setInsertionPoint(copy);
    if (Value condition = copy.getCondition()) {
      auto choice =
          scf::IfOp::create(builder, condition, /*withElseRegion=*/true);
      builder.setInsertionPointToStart(choice.elseBlock());
      producerOps.push_back(MbarrierArriveOp::create(
          builder, full, slot, /*cluster=*/false, ValueRange()));
      builder.setInsertionPointToStart(choice.thenBlock());
    }
    auto load = TmaLoadOp::create(builder, copy.getMemref(), copy.getIndices(),
                                  copy.getBuffer(), full, slot, copy.getFill(),
                                  isMulticast);
    load->setDiscardableAttrs(copy->getDiscardableAttrDictionary());
    producerOps.push_back(load);
    staged.dropWait();
  }
}

/// Moves the views of `buffer` that stand before `anchor` to just after it.
static void sinkViews(Operation *buffer, Operation *anchor) {
  for (Operation *user : buffer->getUsers()) {
    if (!isBufferView(user) || user->getBlock() != anchor->getBlock() ||
        anchor->isBeforeInBlock(user))
      continue;
    sinkViews(user, anchor);
    user->moveAfter(anchor);
  }
}

void ChannelBuilder::emitBatch(Batch &batch) {
  ImplicitLocOpBuilder builder(batch.firstRead->getLoc(),
                               batch.copies.front().copy);
  auto placeholder = UnrealizedConversionCastOp::create(
      builder, TypeRange{builder.getI32Type(), builder.getI1Type()},
      ValueRange());
  Value slot = placeholder.getResult(0), phase = placeholder.getResult(1);
  emitLoads(batch, slot, phase);
  builder.setInsertionPointAfter(placeholder);
  SmallVector<Value, 2> stages;
  for (auto [op, ring] : llvm::zip_equal(batch.allocations, rings)) {
    AllocOp allocation = op;
    stages.push_back(StageOp::create(
        builder, allocation.getType(), ring,
        arith::IndexCastUIOp::create(builder, builder.getIndexType(), slot)));
    sinkViews(allocation, stages.back().getDefiningOp());
    allocation->replaceAllUsesWith(ValueRange(stages.back()));
    allocation->erase();
  }

  builder.setInsertionPoint(batch.firstRead);
  MbarrierWaitOp::create(builder, full, slot, phase, ValueRange());
  builder.setInsertionPointAfter(batch.lastRead);
  MbarrierArriveOp::create(builder, empty, slot, spansCluster, stages);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 32);
  };
  Value next = arith::AddIOp::create(builder, slot, constant(1));
  Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, next,
                                      constant(channel.numStages));
  placeholders[placeholder] = {
      arith::SelectOp::create(builder, wraps, constant(0), next),
      arith::XOrIOp::create(builder, phase, wraps)};
  if (batch.lastPlainRead) {
    builder.setInsertionPointAfter(batch.lastPlainRead);
    ProxyFenceOp::create(builder, /*global=*/false);
  }
}

/// Replaces a loop or a branch by one that also carries the cursor.
SmallVector<Value, 2> ChannelBuilder::passThrough(Operation *op,
                                                  ValueRange cursor) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    loop = addCarriedValues(loop, cursor);
    setLastYields(
        loop, passCursor(*loop.getBody(),
                         ValueRange(loop.getRegionIterArgs().take_back(2))));
    return loop.getResults().take_back(2);
  }
  OpBuilder builder(op);
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, cursor.getTypes());
  auto branch =
      scf::IfOp::create(builder, op->getLoc(), types, op->getOperand(0));
  for (auto [region, old] :
       llvm::zip_equal(branch->getRegions(), op->getRegions())) {
    region.takeBody(old);
    scf::IfOp::ensureTerminator(region, builder, op->getLoc());
    Operation *yield = region.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(),
                          passCursor(region.front(), cursor));
  }
  op->replaceAllUsesWith(branch.getResults().drop_back(2));
  op->erase();
  return branch.getResults().take_back(2);
}

SmallVector<Value, 2> ChannelBuilder::passCursor(Block &block,
                                                 SmallVector<Value, 2> cursor) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto next = placeholders.find(&op); next != placeholders.end()) {
      op.replaceAllUsesWith(cursor);
      cursor = next->second;
      placeholders.erase(next);
      op.erase();
    } else if (op.getNumRegions() &&
               llvm::any_of(
                   llvm::make_first_range(placeholders),
                   [&](Operation *inner) { return op.isAncestor(inner); })) {
      cursor = passThrough(&op, cursor);
    }
  }
  return cursor;
}

/// Whether the kernel's own warps need more than an equal share of registers.
static bool needsRegisters(FunctionOpInterface kernel) {
  int64_t most = 0;
  kernel.walk([&](DotOp dot) {
    int64_t count = countRegisters(dot.getResult());
    if (auto loop = dot->getParentOfType<scf::ForOp>())
      count = countRegisters(loop.getResults()) +
              (llvm::is_contained(loop.getResultTypes(), dot.getType()) &&
                       !matchPattern(dot.getC(), m_Constant())
                   ? 0
                   : count);
    most = std::max(most, count);
  });
  unsigned numThreads = (getNumWarps(kernel) + kWarpsPerWarpgroup) * kWarpSize;
  return getNumWarps(kernel) > kWarpsPerWarpgroup &&
         (most + kOtherRegisters) * numThreads > kRegistersPerBlock;
}

static void specialize(FunctionOpInterface kernel,
                       MutableArrayRef<Channel> channels) {
  Block &body = kernel.getFunctionBody().front();
  auto prologue = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  auto producer = ProducerWarpOp::create(prologue, needsRegisters(kernel));
  prologue.setInsertionPoint(producer);

  SmallVector<Operation *> producerOps;
  SmallVector<ChannelBuilder, 0> builders;
  for (Channel &channel : channels) {
    builders.emplace_back(channel, prologue, producerOps);
    for (Batch &batch : channel.batches)
      builders.back().emitBatch(batch);
  }
  for (Channel &channel : channels) {
    for (Batch &batch : channel.batches) {
      for (StagedCopy &staged : batch.copies)
        staged.copy.erase();
      if (batch.loop && batch.loop.getOps<AsyncCopyOp>().empty())
        batch.loop->removeAttr(kStagesAttrName);
    }
  }
  SmallVector<Value, 2> start = {arith::ConstantIntOp::create(prologue, 0, 32),
                                 arith::ConstantIntOp::create(prologue, 0, 1)};
  for (ChannelBuilder &builder : builders)
    builder.passCursor(body, start);

  ScalarSlice slice;
  for (Operation *op : producerOps)
    slice.add(op);
  auto inProducer =
      OpBuilder::atBlockBegin(&producer.getRegion().emplaceBlock());
  IRMapping mapping;
  slice.clone(inProducer, body, mapping);
  for (Operation *op : producerOps)
    op->erase();
  IRRewriter rewriter(kernel.getContext());
  (void)runRegionDCE(rewriter, kernel->getRegions());
}

/// An op that would notice further threads, or that already deals with warps.
static std::optional<Obstacle> findThreadCounter(Operation *kernel) {
  std::optional<Obstacle> obstacle;
  kernel->walk([&](Operation *op) {
    bool isHarmless =
        isa<gpu::GPUFuncOp, gpu::ReturnOp, gpu::BlockIdOp, gpu::GridDimOp,
            gpu::ThreadIdOp, gpu::LaneIdOp, gpu::ClusterIdOp, gpu::ClusterDimOp,
            gpu::ClusterBlockIdOp, gpu::ClusterDimBlocksOp, gpu::BarrierOp,
            gpu::PrintfOp>(op);
    if (isa<ProducerWarpOp>(op) ||
        (!isHarmless &&
         isa_and_present<gpu::GPUDialect, NVVM::NVVMDialect, LLVM::LLVMDialect>(
             op->getDialect())))
      obstacle = {op, "this may depend on the number of threads"};
  });
  return obstacle;
}

static bool holdsWgmma(Operation *scope) {
  auto stopAtOne = [](DotOp dot) {
    return WalkResult(failure(usesWgmma(dot)));
  };
  return scope && scope->walk(stopAtOne).wasInterrupted();
}

/// A load in a loop with stages, if no load of `kernel` goes by TMA.
static std::optional<Obstacle> findPlainLoad(Operation *kernel) {
  std::optional<Obstacle> obstacle;
  WalkResult result = kernel->walk([&](Operation *op) {
    if (!isa<AsyncCopyOp, LoadOp>(op))
      return WalkResult::advance();
    if (auto loop = op->getParentOfType<scf::ForOp>();
        loop && wantsStages(loop))
      obstacle = {op,
                  "this load does not go by TMA; a tile.async_copy with via = "
                  "\"tma\" does, even with a fill, or says why it cannot"};
    return WalkResult(failure(usesTma(op)));
  });
  return result.wasInterrupted() ? std::nullopt : obstacle;
}

static LogicalResult specializeWarps(FunctionOpInterface kernel,
                                     const Target &target) {
  auto wish = kernel->getAttrOfType<BoolAttr>(kSpecializeWarpsAttrName);
  if ((wish && !wish.getValue()) ||
      !kernel.getFunctionBody().getOps<ProducerWarpOp>().empty())
    return success();
  std::optional<Obstacle> whyNot;
  auto giveUp = [&](const Twine &reason) -> LogicalResult {
    if (!wish)
      return success();
    InFlightDiagnostic error =
        emitError(kernel.getLoc(), "cannot specialise warps: ")
        << reason << "; leave " << kSpecializeWarpsAttrName << " out";
    if (whyNot)
      error.attachNote(whyNot->op->getLoc()) << whyNot->reason;
    return error;
  };
  if (!target.hasWgmma())
    return giveUp("expected sm_90a, got " + target.name);
  if ((getNumWarps(kernel) + kWarpsPerWarpgroup) * kWarpSize >
      kMaxThreadsPerBlock)
    return giveUp("the block has no room for another warp");
  if (!wish && !holdsWgmma(kernel))
    return success();
  if (failed(checkCanPlan(kernel)))
    return failure();
  if ((whyNot = findThreadCounter(kernel)))
    return giveUp("the block must keep its size");

  FailureOr<SmallVector<Channel, 0>> channels =
      planChannels(kernel, target, whyNot);
  if (failed(channels))
    return failure();
  if (channels->empty()) {
    if (wish && !whyNot)
      whyNot = findPlainLoad(kernel);
    return giveUp(
        "no loop with stages has a TMA load that a producer can take");
  }
  if (wish || llvm::any_of(*channels, [](const Channel &channel) {
        return holdsWgmma(channel.batches.front().loop);
      }))
    specialize(kernel, *channels);
  return success();
}

namespace {
struct SpecializeWarpsPass
    : tile::impl::SpecializeWarpsPassBase<SpecializeWarpsPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), specializeWarps)))
      signalPassFailure();
  }
};
} // namespace
