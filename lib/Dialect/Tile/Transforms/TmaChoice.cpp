//===- TmaChoice.cpp - Which copies are best done by TMA ------------------===//

#include "TmaChoice.h"

#include "Queries.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/SharedAccess.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// One thread issues this many boxes in no time.
constexpr int64_t kFewBoxes = 8;
/// A warp moves this much with one instruction.
constexpr int64_t kMinBoxBytes = 512;
/// A smaller load ends sooner than its mbarrier and its map are ready.
constexpr int64_t kMinLoadBytes = 2048;

bool tile::detail::mayHaveFill(Operation *copy) {
  auto load = dyn_cast<AsyncCopyOp>(copy);
  Value fill = load ? load.getFill() : Value();
  return fill && !matchPattern(fill, m_Zero()) &&
         !matchPattern(fill, m_PosZeroFloat());
}

bool tile::detail::canTakeTensorMaps(Operation *kernel) {
  auto module = dyn_cast_if_present<gpu::GPUModuleOp>(kernel->getParentOp());
  if (!module || !module->getParentOp())
    return true;
  auto check = [&](Operation *op) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (launch && launch.getKernelModuleName() == module.getNameAttr() &&
        launch.getKernelName() == SymbolTable::getSymbolName(kernel))
      return WalkResult::interrupt();
    return isa<gpu::GPUModuleOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  };
  return !module->getParentOp()
              ->walk<WalkOrder::PreOrder>(check)
              .wasInterrupted();
}

TmaChoice::TmaChoice(Operation *kernel, const KernelAnalysis &analysis,
                     const Target &target)
    : analysis(analysis), target(target),
      canTakeMaps(canTakeTensorMaps(kernel)) {
  kernel->walk([&](DotOp dot) {
    for (Operation *op = dot; op != kernel; op = op->getParentOp())
      if (isa<LoopLikeOpInterface>(op))
        loopsWithDots.insert(op);
    // A producer warp takes the fence and the branches out of the loop.
    auto wish = kernel->getAttrOfType<BoolAttr>(kSpecializeWarpsAttrName);
    if (dot.getVia() == "mma_sync" && !(wish && wish.getValue()) &&
        isa<LoopLikeOpInterface>(dot->getParentOp()))
      loopsWithMmaSync.insert(dot->getParentOp());
  });
  kernel->walk([&](Operation *op) { survey(op); });
  kernel->walk([&](GlobalAccessOp copy) {
    // The pass reports a forced copy that is illegal.
    if (usesTma(copy))
      llvm::consumeError(narrow(copy, /*isForced=*/true).takeError());
  });
}

void TmaChoice::survey(Operation *op) {
  for (Value buffer :
       llvm::concat<Value>(op->getOperands(), op->getResults())) {
    if (!isa<SharedType>(buffer.getType()))
      continue;
    for (const BufferSource &source : analysis.getSources(buffer)) {
      Allocation &allocation = allocations[source.allocation];
      if (!allocation.written)
        allocation.written = getLayoutAttr(buffer.getType());
      if (isa<LocalLoadOp, LocalStoreOp>(op))
        allocation.threadAccesses.push_back(op);
      if (!isa<AsyncCopyOp>(op))
        continue;
      allocation.isCopiedByThreads |= requiresCpAsync(op);
      allocation.feedsMmaSync |= loopsWithMmaSync.contains(op->getParentOp());
      allocation.feedsDot |=
          loopsWithDots.contains(op->getParentOfType<LoopLikeOpInterface>());
    }
  }
}

/// The layouts that `tile-assign-layouts` may give the allocation of `source`.
SmallVector<Attribute, 0>
TmaChoice::getLayouts(GlobalAccessOp copy, const BufferSource &source) const {
  const Allocation &known = allocations.at(source.allocation);
  if (!known.layouts.empty())
    return known.layouts;
  if (known.written)
    return {known.written};
  const Window &window = source.window;
  bool isRing = !llvm::is_contained(window.dims, 0u);
  ArrayRef<int64_t> shape = AllocOp(source.allocation).getType().getShape();
  GlobalView view = analysis.getGlobalView(copy);
  return llvm::map_to_vector<0>(
      getTmaLayouts(TileShape(shape.drop_front(isRing)), view.elementBits,
                    window.dims[*view.contiguousDim] - isRing),
      [&](const SharedLayout &layout) {
        return getLayoutAttr(copy->getContext(), layout, view.elementBits);
      });
}

static Expected<SharedView> layOutView(BufferSource source,
                                       Attribute attribute) {
  unsigned bits = getElementBits(source.allocation);
  Expected<SharedLayout> layout =
      getSharedLayout(attribute, source.allocation.getType().getShape(), bits);
  if (!layout)
    return layout.takeError();
  return SharedView{std::move(*layout), bits, source.window};
}

/// Whether an access in a written thread layout would have bank conflicts.
bool TmaChoice::hasConflicts(AllocOp allocation, Attribute layout) const {
  constexpr unsigned kMaxAccesses = 16;
  ArrayRef<Operation *> accesses = allocations.at(allocation).threadAccesses;
  return llvm::any_of(accesses.take_front(kMaxAccesses), [&](Operation *op) {
    bool isLoad = isa<LocalLoadOp>(op);
    Type tile = (isLoad ? op->getResult(0) : op->getOperand(0)).getType();
    if (!getLayoutAttr(tile))
      return false;
    ThreadLayout threads = getThreadLayout(tile);
    BufferSource source = analysis.getSources(op->getOperands().back()).front();
    if (source.allocation != allocation || isTooLarge(threads) ||
        threads.getWarpSize() != kWarpSize ||
        threads.shape != source.window.shape)
      return false;
    SharedAccessPlan plan =
        planSharedAccess(threads, cantFail(layOutView(source, layout)),
                         isLoad ? Direction::Load : Direction::Store, target);
    return plan.wavefronts > plan.idealWavefronts;
  });
}

static int64_t countBytes(GlobalAccessOp copy) {
  return countTileBits(copy.getLocal()) / 8;
}

/// Whether `plan` beats what threads can do.
static bool isFast(GlobalAccessOp copy, const TmaPlan &plan) {
  if (plan.cutsLines(getElementBits(copy.getLocal())) &&
      countBytes(copy) >= kMinLoadBytes)
    return false;
  return plan.getNumBoxes() <=
             std::max(kFewBoxes, countBytes(copy) / kMinBoxBytes) &&
         (isa<AsyncStoreOp>(copy) || !plan.missesEdges);
}

/// Keeps the layouts under which `copy` should go by TMA, if there are any.
Expected<bool> TmaChoice::narrow(GlobalAccessOp copy, bool isForced) {
  if (Error error = checkTmaSource(copy, analysis))
    return error;
  if (Error error = analysis.getSharedView(copy.getLocal()).takeError())
    return error;
  SmallVector<std::pair<AllocOp, SmallVector<Attribute, 0>>, 1> narrowed;
  for (const BufferSource &source : analysis.getSources(copy.getLocal())) {
    const Allocation &known = allocations.at(source.allocation);
    if (!isForced && known.isCopiedByThreads && !known.written)
      return false;
    // A swizzle that is still free could avoid any conflict.
    bool isFree = !known.written && known.layouts.empty() && !known.feedsDot;
    SmallVector<Attribute, 0> kept;
    std::string refusal;
    bool isLegal = false;
    for (Attribute layout : getLayouts(copy, source)) {
      Expected<SharedView> view = layOutView(source, layout);
      Expected<TmaPlan> plan =
          view ? planTma(copy, *view, analysis) : view.takeError();
      if (!plan) {
        refusal = toString(plan.takeError());
        continue;
      }
      isLegal = true;
      if (isForced || (isFast(copy, *plan) &&
                       !(isFree && hasConflicts(source.allocation, layout))))
        kept.push_back(layout);
    }
    if (!isLegal)
      return llvm::createStringError(refusal);
    if (kept.empty())
      return false;
    narrowed.emplace_back(source.allocation, std::move(kept));
  }
  for (auto &[allocation, layouts] : narrowed)
    allocations[allocation].layouts = std::move(layouts);
  return true;
}

Expected<bool> TmaChoice::choose(GlobalAccessOp copy) {
  bool feedsDot = false, feedsMmaSync = false;
  for (const BufferSource &source : analysis.getSources(copy.getLocal())) {
    feedsDot |= allocations.at(source.allocation).feedsDot;
    feedsMmaSync |= allocations.at(source.allocation).feedsMmaSync;
  }
  if (isa<AsyncCopyOp>(copy) && !feedsDot && countBytes(copy) < kMinLoadBytes)
    return false;
  // cp.async mixes with the dot's instructions, where TMA's fence and branches
  // would hold them up.
  if (isa<AsyncCopyOp>(copy) && feedsMmaSync)
    return false;
  if (!canTakeMaps)
    return makeError("gpu.launch_func cannot pass tensor maps; launch the "
                     "kernel from its manifest");
  if (Error error = checkTmaSource(copy, analysis))
    return error;
  if (!startsAtChunk(copy, analysis))
    return makeError("the offset along dimension {0} is not known to be a "
                     "multiple of {1} bytes; promise it with tile.multiple_of "
                     "on the arguments that it comes from",
                     getTmaInnerDim(copy, analysis), kTmaChunkBytes);
  if (mayHaveFill(copy))
    return makeError("it fills only with zeros; leave fill out, and select the "
                     "elements outside the array afterwards");
  return narrow(copy, /*isForced=*/false);
}
