//===- StageLoads.cpp - Loads through shared memory -----------------------===//

#include "StageLoads.h"

#include "../KernelPass.h"
#include "../KernelRules.h"
#include "../SharedBudget.h"
#include "StagedCopies.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Plan/Copy.h"

namespace tile {
#define GEN_PASS_DEF_STAGELOADSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What the buffers of loads leave for scratch.
constexpr int64_t kScratchReserve = 4096;

//===----------------------------------------------------------------------===//
// Choosing the loads
//===----------------------------------------------------------------------===//

namespace {
/// How a tile reaches an operand of a dot.
struct Feed {
  /// The last dot that it reaches.
  Operation *dot = nullptr;
  /// Whether some way there combines it with no other tile.
  bool isAlone = false;
  /// Whether some way there leaves its layout behind.
  bool isConverted = false;
};

class LoadChooser {
public:
  LoadChooser(FunctionOpInterface kernel, const KernelAnalysis &analysis,
              const Target &target);

  /// The loads to stage, in program order.
  llvm::SetVector<Operation *> run();

private:
  void findFeeds();
  bool gains(LoadOp load, bool isPipelined) const;
  std::optional<Obstacle> findObstacle(LoadOp load) const;
  void visit(LoadOp load, Lookahead *lookahead);
  void visit(Block &block);

  FunctionOpInterface kernel;
  const KernelAnalysis &analysis;
  DenseMap<Value, Feed> feeds;
  llvm::SetVector<Operation *> chosen;
  int64_t freeBytes;
  /// The bytes of chosen loads that are free again after an op.
  DenseMap<Operation *, int64_t> freedAfter;
};
} // namespace

LoadChooser::LoadChooser(FunctionOpInterface kernel,
                         const KernelAnalysis &analysis, const Target &target)
    : kernel(kernel), analysis(analysis),
      freeBytes(SharedBudget(kernel, analysis, target).getSpareBytes(kernel) -
                kScratchReserve) {}

void LoadChooser::findFeeds() {
  auto add = [&](Value tile, Feed feed) {
    Feed &known = feeds.try_emplace(tile, feed).first->second;
    known.isAlone |= feed.isAlone;
    known.isConverted |= feed.isConverted;
  };
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (auto dot = dyn_cast<DotOp>(op)) {
      add(dot.getA(), {dot, /*isAlone=*/true});
      add(dot.getB(), {dot, /*isAlone=*/true});
      return;
    }
    if (op->getNumResults() != 1 || op->getNumRegions() ||
        isa<GlobalAccessOp>(op) || !feeds.contains(op->getResult(0)))
      return;
    Feed feed = feeds.at(op->getResult(0));
    feed.isAlone &= op->getNumOperands() == 1 && !isa<BroadcastOp>(op);
    feed.isConverted |= isa<ConvertLayoutOp>(op);
    for (Value operand : op->getOperands())
      if (isTile(operand.getType()))
        add(operand, feed);
  });
}

/// Whether `load` is better off staged, although no loop asks for it.
bool LoadChooser::gains(LoadOp load, bool isPipelined) const {
  Feed feed = feeds.lookup(load);
  // A layout that is written and suits the dot asks for a direct load.
  if (!feed.dot || (load.getType().getEncoding() && !feed.isConverted))
    return false;
  return isPipelined || feed.isAlone ||
         countTileBits(load) >= kMaxVectorBits * kWarpSize * getNumWarps(load);
}

/// No layout that the compiler chooses takes more.
static int64_t getMostBytes(LoadOp load) {
  return llvm::alignTo(bit(getTileShape(load).getNumBits()) *
                           getElementBits(load) / 8,
                       8 * kLineBytes);
}

std::optional<Obstacle> LoadChooser::findObstacle(LoadOp load) const {
  if (isKept(load))
    return Obstacle{load, "it has tile.keep"};
  GlobalView view = analysis.getGlobalView(load);
  GlobalAccessPlan plan = planGlobalAccess(
      getCopyLayout(view, getNumWarps(load), getWarpSize(load)), view,
      Direction::Store);
  if (plan.vectorSize * view.elementBits < kMinAsyncBits)
    return Obstacle{load, "a copy needs pieces of 4 bytes that are contiguous "
                          "and aligned; promise that with tile.align = 16"};
  if (getMostBytes(load) > freeBytes)
    return Obstacle{load, "shared memory has no room for it"};
  return std::nullopt;
}

/// `lookahead` is that of the loop around `load`, if the loop wants stages.
void LoadChooser::visit(LoadOp load, Lookahead *lookahead) {
  bool isAsked = lookahead && getWrittenStages(lookahead->loop);
  if (load->use_empty() || !(isAsked || gains(load, lookahead != nullptr)))
    return;
  std::optional<Obstacle> obstacle = findObstacle(load);
  if (!obstacle && lookahead && !gains(load, /*isPipelined=*/false))
    obstacle = lookahead->findObstacle(load);
  if (obstacle) {
    if (isAsked)
      explainObstacle(load, *obstacle);
    return;
  }

  chosen.insert(load);
  freeBytes -= getMostBytes(load);
  Block *block = load->getBlock();
  Operation *dot = lookahead ? nullptr : feeds.lookup(load).dot;
  Operation *end = dot ? block->findAncestorOpInBlock(*dot) : nullptr;
  freedAfter[end ? end : &block->back()] += getMostBytes(load);
}

void LoadChooser::visit(Block &block) {
  std::optional<Lookahead> lookahead;
  if (auto loop = dyn_cast<scf::ForOp>(block.getParentOp());
      loop && !loop.getOps<LoadOp>().empty() && wantsStages(loop))
    lookahead.emplace(loop, analysis);
  for (Operation &op : block) {
    if (auto load = dyn_cast<LoadOp>(op))
      visit(load, lookahead ? &*lookahead : nullptr);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        visit(inner);
    freeBytes += freedAfter.lookup(&op);
  }
}

llvm::SetVector<Operation *> LoadChooser::run() {
  findFeeds();
  for (Block &block : kernel.getFunctionBody())
    visit(block);
  return std::move(chosen);
}

//===----------------------------------------------------------------------===//
// Rewriting them
//===----------------------------------------------------------------------===//

static SharedType getBufferType(Value tile) {
  auto type = cast<ShapedType>(tile.getType());
  return SharedType::get(type.getShape(), type.getElementType());
}

/// The view of `buffer` that `user` takes of the tile in it, if it takes one.
static Value makeView(Operation *user, Value buffer) {
  if (!isa<TransposeOp, ExtractSliceOp>(user) || isKept(user) ||
      getLayoutAttr(user->getOperand(0).getType()))
    return {};
  ImplicitLocOpBuilder builder(user->getLoc(), user);
  SharedType type = getBufferType(user->getResult(0));
  if (auto slice = dyn_cast<ExtractSliceOp>(user))
    return SubviewOp::create(builder, type, buffer, ValueRange(),
                             slice.getOffsets(), slice.getStepAttr());
  return TransposeOp::create(builder, type, buffer,
                             cast<TransposeOp>(user).getOrderAttr());
}

/// Erases `op`, whose tile is in `buffer`. Users get views of the buffer where
/// they can, and else a read, which `reads` learns of.
static void readFromBuffer(Operation *op, Value buffer,
                           SmallVectorImpl<Operation *> &reads) {
  Block *block = op->getBlock();
  Operation *first = nullptr;
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    Operation *place = block->findAncestorOpInBlock(*user);
    if (Value view = place == user ? makeView(user, buffer) : Value())
      readFromBuffer(user, view, reads);
    else if (!place)
      first = op;
    else if (!first || place->isBeforeInBlock(first))
      first = place;
  }
  if (first) {
    ImplicitLocOpBuilder builder(op->getLoc(), first);
    reads.push_back(
        LocalLoadOp::create(builder, op->getResultTypes().front(), buffer));
    op->replaceAllUsesWith(reads.back());
  }
  op->erase();
}

namespace {
/// The copies of one block that have no wait yet. They get one together, before
/// the first read of any of them and before anything is written.
class PendingCopies {
public:
  void stage(LoadOp load);
  void waitIfNeeded(Operation *op);

private:
  SmallVector<Value> tokens;
  DenseSet<Operation *> reads;
};
} // namespace

void PendingCopies::stage(LoadOp load) {
  ImplicitLocOpBuilder builder(load.getLoc(), load);
  Value buffer = AllocOp::create(builder, getBufferType(load));
  tokens.push_back(AsyncCopyOp::create(
      builder, TokenType::get(load.getContext()), load.getMemref(),
      load.getIndices(), buffer, load.getFill(), /*condition=*/Value(),
      /*via=*/StringAttr(), /*cache=*/StringAttr(), /*layout=*/Attribute()));
  SmallVector<Operation *> made;
  readFromBuffer(load, buffer, made);
  reads.insert_range(made);
}

void PendingCopies::waitIfNeeded(Operation *op) {
  bool isHarmless =
      isa<LoadOp, AllocOp, AsyncCopyOp, LocalLoadOp, memref::LoadOp>(op) ||
      (op->getNextNode() && isMemoryEffectFree(op));
  if (tokens.empty() || (isHarmless && !reads.contains(op)))
    return;
  ImplicitLocOpBuilder builder(tokens.front().getLoc(), op);
  AsyncWaitOp::create(builder, tokens);
  tokens.clear();
  reads.clear();
}

static void rewrite(Block &block, const llvm::SetVector<Operation *> &loads) {
  PendingCopies pending;
  for (Operation *op = &block.front(); op; op = op->getNextNode()) {
    pending.waitIfNeeded(op);
    if (!isa<LoadOp>(op) || !loads.contains(op))
      continue;
    Operation *previous = op->getPrevNode();
    pending.stage(cast<LoadOp>(op));
    op = previous ? previous->getNextNode() : &block.front();
  }
}

void tile::detail::stageLoads(FunctionOpInterface kernel,
                              const Target &target) {
  SmallVector<scf::ForOp> loops;
  bool hasDots = false, hasLoads = false;
  kernel.walk([&](Operation *op) {
    hasDots |= isa<DotOp>(op);
    hasLoads |= isa<LoadOp>(op);
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && wantsStages(loop))
      loops.push_back(loop);
  });
  if (!(hasDots && hasLoads) && loops.empty())
    return;

  KernelAnalysis analysis(kernel);
  for (scf::ForOp loop : loops)
    sinkStagedBuffers(loop, analysis);
  llvm::SetVector<Operation *> loads =
      LoadChooser(kernel, analysis, target).run();
  llvm::SetVector<Block *> blocks;
  for (Operation *load : loads)
    blocks.insert(load->getBlock());
  for (Block *block : blocks)
    rewrite(*block, loads);
}

static LogicalResult checkAndStageLoads(FunctionOpInterface kernel,
                                        const Target &target) {
  if (failed(checkOpsAndTypes(kernel)))
    return failure();
  stageLoads(kernel, target);
  return success();
}

namespace {
struct StageLoadsPass : tile::impl::StageLoadsPassBase<StageLoadsPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), checkAndStageLoads)))
      signalPassFailure();
  }
};
} // namespace
