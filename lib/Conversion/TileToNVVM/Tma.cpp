//===- Tma.cpp - Lowers copies by TMA -------------------------------------===//

#include "Barriers.h"
#include "MemoryAccess.h"
#include "PlainCopy.h"
#include "TmaCopy.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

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

/// Arrives at `mbarrier`, whose phase then also waits for `bytes`.
static void emitExpectation(Emitter &emitter, Value mbarrier, int64_t bytes) {
  emitter.create<NVVM::MBarrierArriveExpectTxOp>(
      Type(), mbarrier, Value(emitter.i32(bytes)), NVVM::MemScopeKind::CTA,
      /*relaxed=*/false, /*predicate=*/Value());
}

static unsigned countSharers(TmaLoadOp op) {
  return op.getMulticast() ? getBlocksPerCluster(op) : 1;
}

/// Expects the whole tile, and fetches it or this block's share of it.
static void emitLoads(TmaLoadOp op, const TmaCopy &copy, const Buffer &buffer,
                      Value mbarrier, Emitter &emitter) {
  int64_t bytes =
      op.getBuffer().getType().getNumElements() * buffer.view.elementBits / 8;
  emitExpectation(emitter, mbarrier, bytes);

  unsigned numBlocks = countSharers(op);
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

/// Arrives after a plain copy. The bytes of a multicast also tell each block
/// that the others have freed the buffer, so each sends a byte in their place.
static void signalFallback(TmaLoadOp op, Value mbarrier, Emitter &emitter) {
  unsigned numBlocks = countSharers(op);
  if (numBlocks == 1) {
    emitter.create<NVVM::MBarrierArriveOp>(Type(), mbarrier, /*count=*/Value());
    return;
  }
  emitExpectation(emitter, mbarrier, numBlocks);
  for (unsigned block : llvm::seq(numBlocks))
    emitter.create<NVVM::MBarrierCompleteTxOp>(
        mapToBlock(emitter, mbarrier, emitter.i32(block)),
        Value(emitter.i32(1)), NVVM::MemScopeKind::CLUSTER);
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
    emitPlainCopyIn(emitter, getCopyThreads(op, kernel.analysis),
                    copy.getWindow(), *buffer, fill);
    emitFenceAndBarrier(emitter);
    emitter.emitIf(emitter.isFirstThread(),
                   [&] { signalFallback(op, *mbarrier, emitter); });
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
    emitPlainCopyOut(emitter, threads, copy.getWindow(), *buffer,
                     getAtomicReduction(op));
    emitFenceAndBarrier(emitter);
  };
  emitter.emitIf(copy.isLegal(), issue, fallBack);
  return done();
}

void tile::populateTmaPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerTmaLoad);
  patterns.add(lowerTmaStore);
}
