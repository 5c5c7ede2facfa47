//===- StageStores.cpp - Stores the results of dots by TMA ----------------===//

#include "KernelPass.h"
#include "Pipelining/Loops.h"
#include "Pipelining/StagedCopies.h"
#include "Queries.h"
#include "SharedBudget.h"
#include "Slicing.h"
#include "TmaChoice.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_STAGESTORESPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What four stages of 48 KiB leave, rounded down.
constexpr int64_t kMaxStagingBytes = 32768;
/// What mbarriers and the alignment of swizzled buffers may take.
constexpr int64_t kHeadroomBytes = 2048;
/// Threads store a smaller tile sooner themselves.
constexpr int64_t kMinTileBytes = 4096;

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

/// The tiles that follow from a dot on tensor cores, element by element.
static DenseSet<Value> findDotResults(Operation *kernel) {
  llvm::SetVector<Value> tiles;
  kernel->walk([&](DotOp dot) {
    if (getMmaInput(dot))
      tiles.insert(dot);
  });
  for (size_t next = 0; next < tiles.size(); ++next) {
    for (OpOperand &use : tiles[next].getUses()) {
      Operation *user = use.getOwner(), *parent = user->getParentOp();
      if (isElementwise(user))
        tiles.insert_range(user->getResults());
      else if (isa<scf::YieldOp>(user) && isa<scf::ForOp, scf::IfOp>(parent))
        tiles.insert(parent->getResult(use.getOperandNumber()));
    }
  }
  return {tiles.begin(), tiles.end()};
}

/// Whether tokens may pass through all that lies around `op`.
static bool isInStructuredCode(Operation *op, FunctionOpInterface kernel) {
  do
    op = op->getParentOp();
  while (isStructured(op));
  return op == kernel && kernel.getFunctionBody().hasOneBlock();
}

static int64_t countBytes(ArrayRef<int64_t> shape, unsigned elementBits) {
  return llvm::product_of(shape) * elementBits / 8;
}

static bool isCandidate(GlobalAccessOp op, const KernelAnalysis &analysis) {
  auto masked = dyn_cast<MaskedAccessOp>(*op);
  if (isKept(op) || (masked && (masked.getRowTile() || masked.getMaskTile())))
    return false;
  GlobalView view = analysis.getGlobalView(op);
  return view.shape.getRank() == 2 && view.elementBits >= 8 &&
         countBytes(view.shape.getExtents(), view.elementBits) >=
             kMinTileBytes &&
         !llvm::errorToBool(checkTmaSource(op, analysis)) &&
         startsAtChunk(op, analysis);
}

/// The shared memory that is left if all buffers are in use at once, and those
/// in a loop become rings of its `tile.stages`, or of two.
static int64_t countSpareBytes(Operation *kernel, const Target &target) {
  int64_t bytes =
      target.sharedBytesPerBlock - kHeadroomBytes - getReservedBytes(kernel);
  kernel->walk([&](AllocOp allocation) {
    int64_t numStages = 1;
    if (auto loop = allocation->getParentOfType<scf::ForOp>())
      numStages = std::min(getWrittenStages(loop).value_or(2), kMaxStages);
    bytes -= numStages * getAllocationBytes(allocation.getType());
  });
  return bytes;
}

namespace {
/// The pieces of a tile are `width` columns each, and take turns in buffers.
struct Staging {
  GlobalAccessOp store;
  int64_t width;
  int64_t numBuffers;
};
} // namespace

/// Whether each piece is a choice of registers, as far as the layout is known.
static bool isFreeCut(Value tile, int64_t width) {
  if (!getLayoutAttr(tile.getType()))
    return true;
  ThreadLayout layout = getThreadLayout(tile.getType());
  return layout.shape.unpack(layout.getThreads().getSupport(), 1) < width;
}

/// The widest pieces of which two fit in `budget` bytes, unless the whole does.
static std::optional<Staging> planStaging(GlobalAccessOp store, int64_t budget,
                                          const KernelAnalysis &analysis) {
  GlobalView view = analysis.getGlobalView(store);
  int64_t rows = view.shape[0], columns = view.shape[1];
  auto isServed = [&](int64_t width) {
    SharedLayout layout = getTmaLayouts(TileShape({rows, width}),
                                        view.elementBits, *view.contiguousDim)
                              .front();
    std::optional<TmaPlan> plan = expectedToOptional(planTma(
        store, SharedView::getWhole(layout, view.elementBits), analysis));
    return plan && plan->swizzleBytes &&
           layout.getSize() == layout.getShape().getNumElements();
  };
  if (countBytes({rows, columns}, view.elementBits) <= budget)
    return isServed(columns) ? std::optional(Staging{store, columns, 1})
                             : std::nullopt;
  for (int64_t width = columns & -columns; width > 1; width /= 2) {
    int64_t numBuffers = budget / countBytes({rows, width}, view.elementBits);
    if (numBuffers >= 2 && isFreeCut(store.getLocal(), width) &&
        isServed(width))
      return Staging{store, width, numBuffers};
  }
  return std::nullopt;
}

static SmallVector<Staging> planStagings(FunctionOpInterface kernel,
                                         const Target &target) {
  DenseSet<Value> results = findDotResults(kernel);
  SmallVector<GlobalAccessOp> stores;
  kernel.walk([&](GlobalAccessOp op) {
    if (isa<StoreOp, AtomicAddOp, AtomicReduceOp>(op) &&
        results.contains(op.getLocal()) && isInStructuredCode(op, kernel))
      stores.push_back(op);
  });
  if (stores.empty() || !canTakeTensorMaps(kernel))
    return {};
  KernelAnalysis analysis(kernel);
  llvm::erase_if(stores,
                 [&](GlobalAccessOp op) { return !isCandidate(op, analysis); });

  int64_t budget = std::min(kMaxStagingBytes, countSpareBytes(kernel, target)) /
                   std::max<int64_t>(stores.size(), 1);
  SmallVector<Staging> stagings;
  if (budget >= kMinTileBytes)
    for (GlobalAccessOp store : stores)
      if (std::optional<Staging> staging = planStaging(store, budget, analysis))
        stagings.push_back(*staging);
  return stagings;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

namespace {
/// The ops that stand for a store.
struct StagedStore {
  SmallVector<AllocOp, 2> buffers;
  LocalStoreOp firstWrite;
  /// For the last piece in each buffer.
  AsyncWaitOp wait;
  /// Where a loop's next iteration waits instead, if it does.
  Operation *nextWait = nullptr;
};
} // namespace

static StagedStore stage(Staging staging) {
  GlobalAccessOp store = staging.store;
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  auto tile = cast<RankedTensorType>(store.getLocal().getType());
  SmallVector<int64_t> shape = {tile.getDimSize(0), staging.width};
  StagedStore staged;
  while (int64_t(staged.buffers.size()) < staging.numBuffers)
    staged.buffers.push_back(AllocOp::create(
        builder, SharedType::get(shape, tile.getElementType())));

  StringRef reduction = getAtomicReduction(store);
  SmallVector<Value> tokens(staging.numBuffers);
  for (int64_t first = 0; first < tile.getDimSize(1); first += staging.width) {
    int64_t turn = first / staging.width % staging.numBuffers;
    Value piece = store.getLocal();
    if (staging.width < tile.getDimSize(1))
      piece = ExtractSliceOp::create(builder, tile.clone(shape), piece,
                                     ArrayRef<int64_t>{0, first},
                                     DenseI64ArrayAttr());
    SmallVector<Value> indices = advanceIndices(builder, store, first);
    if (tokens[turn])
      AsyncWaitOp::create(builder, tokens[turn]);
    auto write = LocalStoreOp::create(builder, piece, staged.buffers[turn]);
    auto copy = AsyncStoreOp::create(
        builder, write.getBuffer(), store.getMemref(), indices,
        /*condition=*/Value(), builder.getStringAttr("tma"),
        /*cache=*/StringAttr(), /*layout=*/Attribute(),
        reduction.empty() ? StringAttr() : builder.getStringAttr(reduction));
    copy->setAttr(kMayFallBackAttrName, builder.getUnitAttr());
    tokens[turn] = copy;
    if (!first)
      staged.firstWrite = write;
  }
  staged.wait = AsyncWaitOp::create(builder, tokens);
  store.erase();
  return staged;
}

/// Whether `op` or an op in it may access what `memref` views.
static bool mayTouch(Operation *op, Value memref, FunctionOpInterface kernel,
                     const KernelAnalysis &analysis) {
  auto getArgument = [&](Value view) {
    SmallVector<Value> roots = analysis.getRoots(view);
    bool isDistinct = roots.size() == 1 &&
                      !kernel->hasAttr(kMayAliasAttrName) &&
                      llvm::is_contained(kernel.getArguments(), roots.front());
    return isDistinct ? roots.front() : Value();
  };
  Value own = getArgument(memref);
  auto mayAlias = [&](Value other) {
    return isa<BaseMemRefType>(other.getType()) &&
           (!own || !getArgument(other) || getArgument(other) == own);
  };
  return op
      ->walk([&](Operation *inner) {
        return llvm::any_of(inner->getOperands(), mayAlias) &&
                       !isMemoryEffectFree(inner)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Moves the wait down to the next access of the array. If the end of a loop's
/// body comes first, the next iteration gets a wait, as yet for nothing.
static void postponeWait(StagedStore &staged, FunctionOpInterface kernel,
                         const KernelAnalysis &analysis) {
  Value memref =
      staged.wait.getTokens().front().getDefiningOp<AsyncStoreOp>().getMemref();
  auto findAccess = [&](Operation *op, Operation *end) {
    while (op != end && !mayTouch(op, memref, kernel, analysis))
      op = op->getNextNode();
    return op;
  };
  Block *block = staged.wait->getBlock();
  staged.wait->moveBefore(
      findAccess(staged.wait->getNextNode(), block->getTerminator()));
  if (staged.wait->getNextNode() != block->getTerminator() ||
      !isa<scf::ForOp>(block->getParentOp()))
    return;
  OpBuilder builder(findAccess(&block->front(), staged.firstWrite));
  staged.nextWait =
      AsyncWaitOp::create(builder, staged.wait.getLoc(), ValueRange());
}

/// Passes the tokens from one iteration to the next, and out of the loop.
static void carryTokens(StagedStore &staged) {
  auto loop = cast<scf::ForOp>(staged.wait->getParentOp());
  for (AllocOp buffer : staged.buffers)
    buffer->moveBefore(loop);
  OpBuilder builder(loop);
  SmallVector<Value> tokens = staged.wait.getTokens();
  SmallVector<Value> none(tokens.size(),
                          NoTokenOp::create(builder, staged.wait.getLoc()));
  loop = addCarriedValues(loop, none);
  setLastYields(loop, tokens);
  staged.nextWait->setOperands(
      ValueRange(loop.getRegionIterArgs().take_back(tokens.size())));
  staged.wait->moveAfter(loop);
  staged.wait->setOperands(loop.getResults().take_back(tokens.size()));
}

static LogicalResult stageStores(FunctionOpInterface kernel,
                                 const Target &target) {
  if (!target.hasTma() || getWarpSize(kernel) != kWarpSize)
    return success();
  SmallVector<StagedStore, 0> stores =
      llvm::map_to_vector<0>(planStagings(kernel, target), stage);
  if (stores.empty())
    return success();
  KernelAnalysis analysis(kernel);
  for (StagedStore &store : stores)
    postponeWait(store, kernel, analysis);
  for (StagedStore &store : stores)
    if (store.nextWait)
      carryTokens(store);
  return success();
}

namespace {
struct StageStores : tile::impl::StageStoresPassBase<StageStores> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), stageStores)))
      signalPassFailure();
  }
};
} // namespace
