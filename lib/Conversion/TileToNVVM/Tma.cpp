//===- Tma.cpp - Lowers TMA copies, mbarriers and fences ------------------===//

#include "Atomics.h"
#include "MemoryAccess.h"
#include "NamedBarrier.h"
#include "PlainCopy.h"
#include "TmaCopy.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

static constexpr unsigned kWarpgroupSize = kWarpsPerWarpgroup * kWarpSize;

/// Barrier 0 is the block's, and 1 that of the warps beside a producer.
static constexpr unsigned kFirstWarpgroupBarrier = 2;

/// How long a thread may sleep before it tests an mbarrier again.
static constexpr int64_t kSuspendNanoseconds = 10'000'000;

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

/// Runs `body` in one thread of each `groupSize`. ptxas knows that an elected
/// thread is alone, and keeps the operands of its copies in uniform registers.
static void emitElected(Emitter &emitter, Operation *op, unsigned groupSize,
                        llvm::function_ref<void()> body) {
  Bits warpBits = std::min(groupSize, getNumWarps(op) * kWarpSize) - kWarpSize;
  emitter.emitIf(emitter.isActive(warpBits), [&] {
    emitter.emitIf(emitter.wrap(emitter.create<NVVM::ElectSyncOp>(
                       emitter.builder.getI1Type(), /*membermask=*/Value())),
                   body);
  });
}

/// Orders the plain accesses of a fallback and those of TMA, either way.
static void emitFenceAndBarrier(Emitter &emitter) {
  emitProxyFence(emitter, /*coversGlobal=*/true);
  emitter.barrier();
}

static FailureOr<Value> getMbarrier(Operation *op, Value mbarriers,
                                    ValueRange lowered, Int slot,
                                    Emitter &emitter,
                                    const KernelLowering &kernel) {
  FailureOr<Buffer> buffer = kernel.getBuffer(op, mbarriers, lowered);
  if (failed(buffer))
    return failure();
  return getElementAddress(emitter, *buffer, slot);
}

/// `blocks` is the mask of a multicast, or null.
static Operation *emitBoxLoad(Emitter &emitter, const TmaCopy::Box &box,
                              Value mbarrier, Value blocks) {
  Value shared = box.shared;
  if (blocks)
    shared = emitter.create<LLVM::AddrSpaceCastOp>(
        emitter.getPointerType(unsigned(NVVM::NVVMMemorySpace::SharedCluster)),
        shared);
  if (!box.map)
    return emitter.create<NVVM::CpAsyncBulkGlobalToSharedClusterOp>(
        shared, box.global, mbarrier, box.bytes, blocks,
        /*l2CacheHint=*/Value());
  return emitter.create<NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(
      shared, box.map, box.coordinates, mbarrier,
      /*im2colOffsets=*/ValueRange(), blocks, /*l2CacheHint=*/Value(),
      NVVM::TMALoadMode::TILE, /*isCTAOnly=*/!blocks, NVVM::CTAGroupKindAttr(),
      /*predicate=*/Value());
}

/// Expects the whole tile, and fetches it or this block's share of it.
static void emitLoads(TmaLoadOp op, const TmaCopy &copy, const Buffer &buffer,
                      Value mbarrier, Emitter &emitter) {
  int64_t bytes =
      op.getBuffer().getType().getNumElements() * buffer.view.elementBits / 8;
  emitter.create<NVVM::MBarrierArriveExpectTxOp>(
      Type(), mbarrier, Value(emitter.i32(bytes)), NVVM::MemScopeKind::CTA,
      /*relaxed=*/false, /*predicate=*/Value());

  unsigned numBlocks = op.getMulticast() ? getBlocksPerCluster(op) : 1;
  Int share = emitter.i32(0);
  Value blocks;
  if (numBlocks > 1) {
    share = emitter.wrap(emitter.create<NVVM::ClusterId>(
        emitter.builder.getI32Type(), LLVM::ConstantRangeAttr()));
    blocks = emitter.constant(emitter.builder.getI16Type(), lowBits(numBlocks));
  }
  emitter.emitIf(
      copy.getNumShares() == numBlocks ? emitter.i1(true)
                                       : share.ult(copy.getNumShares()),
      [&] {
        copy.forEachBox(share, [&](const TmaCopy::Box &box) {
          nameBuffer(emitBoxLoad(emitter, box, mbarrier, blocks), buffer.name);
        });
      });
}

static Lowered lowerTmaLoad(TmaLoadOp op, Operands<TmaLoadOp> operands,
                            Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getBuffer(), operands.getBuffer());
  FailureOr<Value> mbarrier =
      getMbarrier(op, op.getMbarriers(), operands.getMbarriers(),
                  emitter.wrap(getScalar(operands.getSlot())), emitter, kernel);
  if (failed(buffer) || failed(mbarrier))
    return failure();
  TmaCopy copy(op, getScalar(operands.getMemref()),
               getScalars(operands.getIndices()), *buffer, emitter, kernel);
  Value fill = getScalar(operands.getFill());

  auto issue = [&] {
    emitElected(emitter, op, kMaxThreadsPerBlock,
                [&] { emitLoads(op, copy, *buffer, *mbarrier, emitter); });
  };
  auto fallBack = [&] {
    emitPlainCopy(emitter, Direction::Load, getCopyThreads(op, kernel.analysis),
                  copy.getWindow(), *buffer, fill);
    emitFenceAndBarrier(emitter);
    emitter.emitIf(emitter.isFirstThread(), [&] {
      emitter.create<NVVM::MBarrierArriveOp>(Type(), *mbarrier,
                                             /*count=*/Value());
    });
  };
  emitter.emitIf(copy.isLegal() & (isZeroFill(emitter, fill) |
                                   copy.getWindow().isInterior()),
                 issue, fallBack);
  return done();
}

static Operation *emitBoxStore(Emitter &emitter, const TmaCopy::Box &box,
                               StringRef reduction) {
  if (!box.map)
    return emitter.create<NVVM::CpAsyncBulkSharedCTAToGlobalOp>(
        box.global, box.shared, box.bytes, /*l2CacheHint=*/Value(),
        /*byteMask=*/Value());
  if (reduction.empty())
    return emitter.create<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(
        box.map, box.shared, box.coordinates, /*l2CacheHint=*/Value(),
        NVVM::TMAStoreMode::TILE, /*predicate=*/Value());
  // The tensor map says whether numbers are unsigned.
  reduction.consume_front("u");
  return emitter.create<NVVM::CpAsyncBulkTensorReduceOp>(
      box.map, box.shared, *NVVM::symbolizeTMAReduxKind(reduction),
      NVVM::TMAStoreMode::TILE, box.coordinates, /*l2CacheHint=*/Value());
}

/// The fallback of a reducing store.
static void emitAtomics(TmaStoreOp op, const ThreadLayout &threads,
                        const GlobalWindow &window, const Buffer &buffer,
                        Emitter &emitter) {
  GlobalWindow::Bounds bounds = window.getBounds();
  forEachHeldVector(emitter, threads, 0, 1, [&](Elements &element) {
    emitter.emitIf(bounds.contains(element, 0), [&] {
      Fragment term(emitter, op.getBuffer().getType().getElementType());
      term.setWords(Bits(0),
                    emitLoad(emitter, {SharedAddresses(buffer, element).get(0),
                                       buffer.view.elementBits,
                                       emitter.i1(true), buffer.name}));
      emitAtomic(emitter, *op.getReduce(), window.getAddress(element, 0),
                 term.get(0));
    });
  });
}

static Lowered lowerTmaStore(TmaStoreOp op, Operands<TmaStoreOp> operands,
                             Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getBuffer(), operands.getBuffer());
  if (failed(buffer))
    return failure();
  TmaCopy copy(op, getScalar(operands.getMemref()),
               getScalars(operands.getIndices()), *buffer, emitter, kernel);

  auto issue = [&] {
    unsigned groupSize =
        copy.getNumShares() > 1 ? kWarpgroupSize : kMaxThreadsPerBlock;
    emitElected(emitter, op, groupSize, [&] {
      copy.forEachBox(
          emitter.getThread() / groupSize, [&](const TmaCopy::Box &box) {
            nameBuffer(emitBoxStore(emitter, box, getAtomicReduction(op)),
                       buffer->name);
          });
    });
  };
  auto fallBack = [&] {
    ThreadLayout threads = getCopyThreads(op, kernel.analysis);
    emitFenceAndBarrier(emitter);
    if (op.getReduce())
      emitAtomics(op, threads, copy.getWindow(), *buffer, emitter);
    else
      emitPlainCopy(emitter, Direction::Store, threads, copy.getWindow(),
                    *buffer);
    emitFenceAndBarrier(emitter);
  };
  emitter.emitIf(copy.isLegal(), issue, fallBack);
  return done();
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

void tile::populateTmaPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerMbarrierInit);
  patterns.add(lowerMbarrierWait);
  patterns.add(lowerProxyFence);
  patterns.add(lowerTmaLoad);
  patterns.add(lowerTmaStore);
  patterns.add(lowerWarpgroupBarrier);
}
