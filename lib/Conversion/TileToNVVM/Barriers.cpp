//===- Barriers.cpp - Barriers, mbarriers, groups and fences --------------===//

#include "Barriers.h"

#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

/// How long a thread may sleep before it tests an mbarrier again.
static constexpr int64_t kSuspendNanoseconds = 10'000'000;

void tile::emitNamedBarrier(Emitter &emitter, Value id, unsigned numThreads) {
  // The parser of `nvvm.barrier` takes a printed location for an attribute, so
  // that its text cannot be read back.
  emitter.create<LLVM::CallIntrinsicOp>(
      emitter.builder.getStringAttr("llvm.nvvm.barrier.cta.sync.aligned.count"),
      ValueRange{id, emitter.i32(numThreads)});
}

void tile::emitProxyFence(Emitter &emitter, bool coversGlobal) {
  if (coversGlobal)
    emitter.create<NVVM::FenceProxyOp>(NVVM::ProxyKind::async,
                                       NVVM::SharedSpaceAttr());
  else
    emitter.create<NVVM::FenceProxyOp>(
        NVVM::ProxyKind::async_shared,
        NVVM::SharedSpaceAttr::get(emitter.builder.getContext(),
                                   NVVM::SharedSpace::shared_cta));
}

FailureOr<Value> tile::getMbarrier(Operation *op, Value mbarriers,
                                   ValueRange lowered, Int slot,
                                   Emitter &emitter,
                                   const KernelLowering &kernel) {
  FailureOr<Buffer> buffer = kernel.getBuffer(op, mbarriers, lowered);
  if (failed(buffer))
    return failure();
  return getElementAddress(emitter, *buffer, slot);
}

Value tile::mapToBlock(Emitter &emitter, Value address, Int block) {
  return emitter.create<NVVM::MapaOp>(
      emitter.getPointerType(unsigned(NVVM::NVVMMemorySpace::SharedCluster)),
      address, Value(block));
}

static Lowered lowerWarpgroupBarrier(WarpgroupBarrierOp op,
                                     Operands<WarpgroupBarrierOp>,
                                     Emitter &emitter, const KernelLowering &) {
  if (getNumWarps(op) <= kWarpsPerWarpgroup)
    emitter.barrier();
  else
    emitNamedBarrier(
        emitter, emitter.getThread() / kWarpgroupSize + kFirstWarpgroupBarrier,
        kWarpgroupSize);
  return done();
}

static Lowered lowerMbarrierInit(MbarrierInitOp op,
                                 Operands<MbarrierInitOp> operands,
                                 Emitter &emitter,
                                 const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getMbarriers(), operands.getMbarriers());
  if (failed(buffer))
    return failure();
  emitter.emitIf(emitter.isFirstThread(), [&] {
    for (int64_t slot : llvm::seq(op.getMbarriers().getType().getNumElements()))
      emitter.create<NVVM::MBarrierInitOp>(
          getElementAddress(emitter, *buffer, emitter.i32(slot)),
          Value(emitter.i32(op.getArrivals())), /*predicate=*/Value());
  });
  return done();
}

static Lowered lowerMbarrierWait(MbarrierWaitOp op,
                                 Operands<MbarrierWaitOp> operands,
                                 Emitter &emitter,
                                 const KernelLowering &kernel) {
  FailureOr<Value> mbarrier =
      getMbarrier(op, op.getMbarriers(), operands.getMbarriers(),
                  emitter.wrap(getScalar(operands.getSlot())), emitter, kernel);
  if (failed(mbarrier))
    return failure();
  emitter.create<NVVM::MBarrierTryWaitParityOp>(
      *mbarrier,
      Value(emitter.wrap(getScalar(operands.getParity())).resize(32)),
      Value(emitter.i32(kSuspendNanoseconds)));
  return done();
}

static Lowered lowerProxyFence(ProxyFenceOp op, Operands<ProxyFenceOp>,
                               Emitter &emitter, const KernelLowering &) {
  emitProxyFence(emitter, op.getGlobal());
  return done();
}

static Lowered lowerArrival(MbarrierArriveOp op,
                            Operands<MbarrierArriveOp> operands,
                            Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Value> own =
      getMbarrier(op, op.getMbarriers(), operands.getMbarriers(),
                  emitter.wrap(getScalar(operands.getSlot())), emitter, kernel);
  if (failed(own))
    return failure();

  // Lane i speaks for the warp, to block i.
  Int lane = emitter.getThread() % kWarpSize;
  emitter.syncWarp();
  emitter.emitIf(lane.ult(op.getCluster() ? getBlocksPerCluster(op) : 1), [&] {
    Value mbarrier = op.getCluster() ? mapToBlock(emitter, *own, lane) : *own;
    emitter.create<NVVM::MBarrierArriveOp>(Type(), mbarrier, /*count=*/Value());
  });
  return done();
}

static Lowered lowerCommit(CommitGroupOp op, Operands<CommitGroupOp>,
                           Emitter &emitter, const KernelLowering &) {
  if (op.getKind() == CopyGroup::CpAsync)
    emitter.create<NVVM::CpAsyncCommitGroupOp>();
  else if (op.getKind() == CopyGroup::Wgmma)
    emitter.create<NVVM::WgmmaGroupSyncAlignedOp>();
  else
    emitter.create<NVVM::CpAsyncBulkCommitGroupOp>();
  return done();
}

static Lowered lowerWait(WaitGroupOp op, Operands<WaitGroupOp>,
                         Emitter &emitter, const KernelLowering &) {
  if (op.getKind() == CopyGroup::CpAsync)
    emitter.create<NVVM::CpAsyncWaitGroupOp>(op.getPending());
  else if (op.getKind() == CopyGroup::Wgmma)
    emitter.create<NVVM::WgmmaWaitGroupSyncOp>(op.getPending());
  else
    emitter.create<NVVM::CpAsyncBulkWaitGroupOp>(op.getPending(),
                                                 op.getReadAttr());
  return done();
}

void tile::populateBarrierPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerArrival);
  patterns.add(lowerCommit);
  patterns.add(lowerMbarrierInit);
  patterns.add(lowerMbarrierWait);
  patterns.add(lowerProxyFence);
  patterns.add(lowerWait);
  patterns.add(lowerWarpgroupBarrier);
}
