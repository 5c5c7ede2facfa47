//===- Tma.cpp - Lowers TMA copies, mbarriers and fences ------------------===//

#include "MemoryAccess.h"
#include "PlainCopy.h"
#include "TensorMaps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tile;

/// More boxes than this are issued in a loop.
static constexpr int64_t kMaxUnrolledBoxes = 8;

/// How long a thread may sleep before it tests an mbarrier again.
static constexpr int64_t kSuspendNanoseconds = 10'000'000;

static void emitProxyFence(Emitter &emitter, bool coversGlobal) {
  if (coversGlobal)
    emitter.create<NVVM::FenceProxyOp>(NVVM::ProxyKind::async,
                                       NVVM::SharedSpaceAttr());
  else
    emitter.create<NVVM::FenceProxyOp>(
        NVVM::ProxyKind::async_shared,
        NVVM::SharedSpaceAttr::get(emitter.builder.getContext(),
                                   NVVM::SharedSpace::shared_cta));
}

/// The address of the element of `buffer` at a packed coordinate.
static Value getAddress(Emitter &emitter, const Buffer &buffer,
                        Int coordinate) {
  const TileShape &shape = buffer.view.window.shape;
  Elements element(emitter, shape, BitMatrix::identity(shape.getNumBits()),
                   coordinate);
  return SharedAddresses(buffer, element).get(0);
}

namespace {
/// A `tile.tma_load` or a `tile.tma_store`.
class TmaCopy {
public:
  TmaCopy(GlobalAccessOp op, Value memref, ValueRange indices,
          const Buffer &buffer, Emitter &emitter, const KernelLowering &kernel)
      : op(op), emitter(emitter), analysis(kernel.analysis), buffer(buffer),
        shape(buffer.view.window.shape), plan(cantFail(planTma(op, analysis))),
        order(getTensorMapOrder(op, plan)),
        window(emitter, memref, indices, shape) {}

  /// Whether TMA gives the right result for this window, fill apart.
  Int isLegal(Direction direction) const;

  Int isInterior() const { return window.isInterior(); }

  /// Calls `issue` with the shared address and the coordinates of each box.
  void forEachBox(llvm::function_ref<void(Value, ValueRange)> issue) const;

  /// Afterwards it is as if TMA had done the copy and all had waited for it.
  void emitFallback(Direction direction, Value fill = {}) const;

private:
  /// The tile's extent along dimension `position` of the tensor map.
  int64_t getExtent(unsigned position) const {
    return position < plan.order.size() ? shape[plan.order[position]] : 1;
  }

  GlobalAccessOp op;
  Emitter &emitter;
  const KernelAnalysis &analysis;
  const Buffer &buffer;
  TileShape shape;
  TmaPlan plan;
  SmallVector<unsigned> order;
  GlobalWindow window;
};
} // namespace

Int TmaCopy::isLegal(Direction direction) const {
  // The launcher makes the same test of sizes and strides; see Manifest.h.
  unsigned bytes = buffer.view.elementBits / 8;
  int64_t lowest = direction == Direction::Load ? INT32_MIN : 0;
  Int result = emitter.i1(true);
  for (auto [position, dim] : llvm::enumerate(order)) {
    result = result & (window.sizes[dim] - 1).ult(INT32_MAX) &
             (window.indices[dim] - lowest)
                 .ult(INT32_MAX - getExtent(position) - lowest);
    if (position > 0)
      result = result & (window.strides[dim] - 1).ult(bit(40) / bytes - 1);
  }

  unsigned inner = order.front();
  unsigned perChunk = kTmaChunkBytes / bytes;
  if (analysis.getKnownBits(GlobalAccessOp(op).getIndices()[inner])
          .countMinTrailingZeros() < llvm::Log2_32(perChunk))
    result = result & (window.indices[inner] & (perChunk - 1)).eq(0);
  if (direction == Direction::Load)
    return result;
  // A store writes whole chunks, even the one that the edge cuts through.
  return result &
         ((window.sizes[inner] & (perChunk - 1)).eq(0) |
          window.indices[inner].sle(window.sizes[inner] - getExtent(0)));
}

void TmaCopy::forEachBox(
    llvm::function_ref<void(Value, ValueRange)> issue) const {
  auto emitBox = [&](Int box) {
    Int corner = emitter.i32(0);
    SmallVector<Value> coordinates;
    for (auto [position, dim] : llvm::enumerate(order)) {
      Int first = emitter.i32(0);
      if (position < plan.order.size()) {
        unsigned own = plan.order[position];
        int64_t count = shape[own] / plan.box[own];
        first = box % count * plan.box[own];
        box = box / count;
        corner = corner | (first << shape.getShift(own));
      }
      coordinates.push_back(window.indices[dim].resize(32) + first);
    }
    issue(getAddress(emitter, buffer, corner), coordinates);
  };
  if (plan.numBoxes > kMaxUnrolledBoxes)
    return emitter.emitLoop(plan.numBoxes, emitBox);
  for (int64_t box : llvm::seq(plan.numBoxes))
    emitBox(emitter.i32(box));
}

void TmaCopy::emitFallback(Direction direction, Value fill) const {
  emitPlainCopy(emitter, direction, getCopyThreads(op, analysis), window,
                buffer, fill);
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
  return getAddress(emitter, *buffer, slot);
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
    int64_t bytes = op.getBuffer().getType().getNumElements() *
                    buffer->view.elementBits / 8;
    emitter.create<NVVM::MBarrierArriveExpectTxOp>(
        Type(), *mbarrier, Value(emitter.i32(bytes)), NVVM::MemScopeKind::CTA,
        /*relaxed=*/false, /*predicate=*/Value());
    copy.forEachBox([&](Value address, ValueRange coordinates) {
      nameBuffer(emitter.create<NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(
                     address, kernel.tensorMaps.lookup(op), coordinates,
                     *mbarrier, /*im2colOffsets=*/ValueRange(),
                     /*multicastMask=*/Value(), /*l2CacheHint=*/Value(),
                     NVVM::TMALoadMode::TILE, /*isCTAOnly=*/true,
                     NVVM::CTAGroupKindAttr(), /*predicate=*/Value()),
                 buffer->name);
    });
  };
  auto arrive = [&] {
    emitter.create<NVVM::MBarrierArriveOp>(Type(), *mbarrier,
                                           /*count=*/Value());
  };
  emitter.emitIf(
      copy.isLegal(Direction::Load) &
          (isZeroFill(emitter, fill) | copy.isInterior()),
      [&] { emitter.emitIf(emitter.isFirstThread(), issue); },
      [&] {
        copy.emitFallback(Direction::Load, fill);
        emitter.emitIf(emitter.isFirstThread(), arrive);
      });
  return done();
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
    copy.forEachBox([&](Value address, ValueRange coordinates) {
      nameBuffer(emitter.create<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(
                     kernel.tensorMaps.lookup(op), address, coordinates,
                     /*l2CacheHint=*/Value(), NVVM::TMAStoreMode::TILE,
                     /*predicate=*/Value()),
                 buffer->name);
    });
  };
  emitter.emitIf(
      copy.isLegal(Direction::Store),
      [&] { emitter.emitIf(emitter.isFirstThread(), issue); },
      [&] { copy.emitFallback(Direction::Store); });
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
          getAddress(emitter, *buffer, emitter.i32(slot)),
          Value(emitter.i32(1)), /*predicate=*/Value());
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
}
