//===- WarpRoles.cpp - A producer warp beside the others ------------------===//

#include "WarpRoles.h"

#include "Barriers.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/Analysis/Launch.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

namespace {
/// The registers of a thread, which change hands in eights.
struct RegisterSplit {
  explicit RegisterSplit(unsigned numWarps) {
    constexpr unsigned kGrain = 8, kMost = 232, kFewest = 24;
    unsigned numGroups = numWarps / kWarpsPerWarpgroup;
    atLaunch = std::min<unsigned>(
        llvm::alignDown(kRegistersPerBlock / (kWarpsPerWarpgroup * kWarpSize) /
                            (numGroups + 1),
                        kGrain),
        kMost);
    unsigned pool = atLaunch * (numGroups + 1);
    own = std::min<unsigned>(
        llvm::alignDown((pool - kFewest) / numGroups, kGrain), kMost);
    producer = llvm::alignDown(pool - own * numGroups, kGrain);
  }

  unsigned atLaunch, own, producer;
};
} // namespace

static Int getRawThread(Emitter &emitter) {
  return emitter.wrap(
      emitter.create<NVVM::ThreadIdXOp>(emitter.builder.getI32Type()));
}

FailureOr<WarpRoles> WarpRoles::prepare(gpu::GPUFuncOp function,
                                        KernelLowering &lowering) {
  WarpRoles roles;
  roles.function = function;
  roles.numWarps = getNumWarps(function);
  bool hasWgmma = false;
  function.walk([&](Operation *op) {
    if (auto producer = dyn_cast<ProducerWarpOp>(op))
      roles.producer = producer;
    if (auto arrival = dyn_cast<MbarrierArriveOp>(op))
      roles.spansCluster |= arrival.getCluster();
    if (auto load = dyn_cast<TmaLoadOp>(op))
      roles.spansCluster |= load.getMulticast();
    hasWgmma |= isa<WgmmaOp>(op);
  });
  if (roles.spansCluster && !roles.producer &&
      getBlocksPerCluster(function) > 1)
    return emitError(function.getLoc(),
                     "a block signals the mbarriers of others, but nothing "
                     "makes it wait until they are ready; add a "
                     "tile.producer_warp, at which the blocks meet");
  if (!roles.producer && !hasWgmma)
    return roles;
  if (roles.producer &&
      (!lowering.target.hasWgmma() || !function.getBody().hasOneBlock() ||
       roles.getNumThreads() > kMaxThreadsPerBlock ||
       (roles.producer.getRegisters() && roles.numWarps < kWarpsPerWarpgroup)))
    return emitError(roles.producer.getLoc(),
                     "cannot add a producer warp: expected sm_90a, a body of "
                     "one block, and at most 16 warps, or 4 to 16 with "
                     "'registers'; leave it to tile-specialize-warps");

  auto builder = OpBuilder::atBlockBegin(&function.front());
  Emitter emitter(builder, function.getLoc());
  roles.warp = lowering.warp = emitter.shuffle(
      NVVM::ShflKind::idx, getRawThread(emitter) / kWarpSize, emitter.i32(0));
  return roles;
}

unsigned WarpRoles::getNumThreads() const {
  return countLaunchedThreads(numWarps, producer);
}

/// Makes the mbarriers ready for all warps, and for TMA.
void WarpRoles::emitMeeting(Emitter &emitter) const {
  emitProxyFence(emitter, /*coversGlobal=*/false);
  emitter.barrier();
  if (!spansCluster)
    return;
  emitter.create<NVVM::FenceMbarrierInitOp>();
  emitter.create<NVVM::ClusterArriveRelaxedOp>(UnitAttr());
  emitter.create<NVVM::ClusterWaitOp>(UnitAttr());
}

/// Replaces each `Op` in `scope` by what `emit` gives.
template <typename... Ops>
static void rewriteAll(Block *scope,
                       llvm::function_ref<Emitter::Values(Emitter &)> emit) {
  scope->walk([&](Operation *op) {
    if (!isa<Ops...>(op))
      return;
    OpBuilder builder(op);
    Emitter emitter(builder, op->getLoc());
    op->replaceAllUsesWith(emit(emitter));
    op->erase();
  });
}

void WarpRoles::finish() {
  if (!producer)
    return;
  // Before the roles part, the producer's threads must not pass for the others.
  for (Operation &op :
       llvm::make_range(function.front().begin(), producer->getIterator()))
    op.walk([](NVVM::ThreadIdXOp thread) { thread.removeRangeAttr(); });

  OpBuilder builder(producer);
  Emitter emitter(builder, producer.getLoc());
  emitMeeting(emitter);
  Int index = emitter.wrap(warp);
  auto roles = emitter.create<scf::IfOp>(index.ult(numWarps),
                                         /*withElseRegion=*/true);
  builder.setInsertionPointToStart(roles.elseBlock());
  Block *own = roles.thenBlock();
  Block *loads = emitter
                     .create<scf::IfOp>(index.eq(numWarps),
                                        /*withElseRegion=*/false)
                     .thenBlock();
  Block &body = function.front();
  own->getOperations().splice(own->begin(), body.getOperations(),
                              std::next(producer->getIterator()),
                              std::prev(body.end()));
  loads->getOperations().splice(loads->begin(),
                                producer.getBody()->getOperations());

  rewriteAll<NVVM::Barrier0Op, gpu::BarrierOp>(own, [&](Emitter &at) {
    emitNamedBarrier(at, at.i32(kOwnBarrier), numWarps * kWarpSize);
    return Emitter::Values();
  });
  rewriteAll<NVVM::Barrier0Op, gpu::BarrierOp>(loads, [](Emitter &at) {
    at.syncWarp();
    return Emitter::Values();
  });
  builder.setInsertionPointToStart(roles.elseBlock());
  Value lane = getRawThread(emitter) % kWarpSize;
  rewriteAll<NVVM::ThreadIdXOp>(
      loads, [&](Emitter &) { return Emitter::Values{lane}; });

  if (producer.getRegisters()) {
    RegisterSplit split(numWarps);
    function->setAttr(NVVM::NVVMDialect::getMaxnregAttrName(),
                      builder.getI32IntegerAttr(split.atLaunch));
    emitter.create<NVVM::SetMaxRegisterOp>(
        split.producer, NVVM::SetMaxRegisterAction::decrease);
    builder.setInsertionPointToStart(own);
    emitter.create<NVVM::SetMaxRegisterOp>(
        split.own, NVVM::SetMaxRegisterAction::increase);
  }
  // A block must outlast the arrivals that others send it.
  if (spansCluster) {
    builder.setInsertionPoint(own->getTerminator());
    emitter.create<NVVM::ClusterArriveOp>(UnitAttr());
    emitter.create<NVVM::ClusterWaitOp>(UnitAttr());
  }
  producer.erase();
}
