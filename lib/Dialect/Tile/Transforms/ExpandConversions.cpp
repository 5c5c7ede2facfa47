//===- ExpandConversions.cpp - Makes data movement explicit ---------------===//

#include "KernelPass.h"
#include "KernelRules.h"
#include "PerformanceRemarks.h"
#include "SharedBudget.h"
#include "SliceRoutes.h"
#include "TileConverter.h"
#include "Wgmma/SelectWgmma.h"

#include "tile/Dialect/Tile/Analysis/ForeignLayouts.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Plan/Bitcast.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Conversion.h"
#include "tile/Plan/Reduction.h"
#include "tile/Plan/Reshape.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_EXPANDCONVERSIONSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static ThreadLayout getLayout(Value tile) {
  return getThreadLayout(tile.getType());
}

static LogicalResult checkDot(DotOp op, const KernelAnalysis &analysis) {
  if (usesWgmma(op)) {
    if (Error error = planWgmma(op, analysis).takeError())
      return emitError(op.getLoc(), "cannot use wgmma: ")
             << toString(std::move(error));
    return success();
  }
  if (isa<SharedType>(op.getA().getType()) ||
      isa<SharedType>(op.getB().getType()))
    return emitError(op.getLoc()) << "expected a dot of tiles, got one of a "
                                     "buffer; run tile-select-dots first";
  DotPlan plan = planDot(op);
  if (isTooLarge(plan.a) || isTooLarge(plan.b))
    return emitError(op.getLoc())
           << "expected at most " << kMaxElementsPerThread
           << " elements of a dot's operand in each thread, got "
           << std::max(plan.a.countLiveRegisters(), plan.b.countLiveRegisters())
           << "; loop over shorter pieces of K, or raise tile.num_warps";
  return checkForcedDot(op);
}

/// Checks that `op` has its layouts, and that they allow what it asks for.
static LogicalResult check(Operation *op, const KernelAnalysis &analysis) {
  for (Type type : op->getResultTypes())
    if (isTile(type) && !getLayoutAttr(type))
      return emitError(op->getLoc()) << "expected a layout on " << type
                                     << "; run tile-assign-layouts first";
  if (auto dot = dyn_cast<DotOp>(op))
    return checkDot(dot, analysis);
  if (isa<AsyncCopyOp, AsyncStoreOp>(op))
    return checkForcedCopy(cast<GlobalAccessOp>(op), analysis);
  return success();
}

namespace {
/// Converts around each op whose layouts disagree. It takes the ops in program
/// order.
class Expansion {
public:
  Expansion(SharedBudget &budget, const Target &target)
      : budget(budget), target(target) {}

  void expand(Operation *op);

  /// Gives `op` exactly the scratch that its plan needs.
  void supplyScratch(ScratchOp op);

private:
  void convertOperand(OpOperand &use, const ThreadLayout &layout);
  void expandElementwise(Operation *op);
  void expandForeign(ForeignOp op);
  void expandBitcast(BitcastOp op);
  void expandSlice(Operation *op);
  template <typename CombineOp>
  void expandCombine(CombineOp op);
  void expandMaskedAccess(MaskedAccessOp op);
  void replace(Operation *op, Value moved);
  Cost getCost(Operation *op, const FreeRoute &route) const;

  SharedBudget &budget;
  const Target &target;
  TileConverter converter;
};
} // namespace

void Expansion::convertOperand(OpOperand &use, const ThreadLayout &layout) {
  if (!haveSameRegisters(getLayout(use.get()), layout))
    converter.convert(use, getLayoutAttr(use.get().getContext(), layout));
}

static void produce(OpResult result, const ThreadLayout &layout) {
  if (!haveSameRegisters(getLayout(result), layout))
    produceIn(result, getLayoutAttr(result.getContext(), layout));
}

/// A pattern counts on the order of registers, so only the very layout will do.
void Expansion::expandForeign(ForeignOp op) {
  for (const ForeignTile &tile : getForeignTiles(op))
    if (tile.use)
      converter.convert(*tile.use, tile.layout);
    else
      produceIn(cast<OpResult>(tile.value), tile.layout);
}

/// Most verifiers see to this, but not that of `math.fpowi`.
void Expansion::expandElementwise(Operation *op) {
  for (OpOperand &use : op->getOpOperands())
    if (isTile(use.get().getType()))
      converter.convert(use, getLayoutAttr(op->getResultTypes()[0]));
}

/// Converts the narrow elements, since not every layout of theirs will do.
void Expansion::expandBitcast(BitcastOp op) {
  ThreadLayout from = getLayout(op.getSource()), to = getLayout(op);
  unsigned dim = op.getDim();
  if (from.shape[dim] > to.shape[dim])
    convertOperand(op.getSourceMutable(),
                   getBitcastLayout(to, from.shape, dim));
  else
    produce(op->getResult(0), getBitcastLayout(from, to.shape, dim));
}

/// The cost of the conversions that put `op` on `route`.
Cost Expansion::getCost(Operation *op, const FreeRoute &route) const {
  Value result = op->getResult(0);
  auto convert = [&](const ThreadLayout &from, const ThreadLayout &to) {
    return planConversion(from, to, getElementBits(result), target,
                          budget.getScratchBytes(op))
        .cost;
  };
  Cost cost = convert(route[0], getLayout(result));
  for (auto [use, layout] :
       llvm::zip_equal(op->getOpOperands(), llvm::drop_begin(route)))
    if (!converter.isFree(use, getLayoutAttr(op->getContext(), layout)))
      cost += convert(getLayout(use.get()), layout);
  return cost;
}

void Expansion::expandSlice(Operation *op) {
  OpResult result = op->getResult(0);
  FreeRoute present = {getLayout(result)};
  llvm::append_range(present, llvm::map_range(op->getOperands(), getLayout));
  if (isFreeRoute(op, present))
    return;

  std::optional<FreeRoute> best;
  Cost bestCost = estimateSharedRoute(op, present[0]);
  for (unsigned index : {1, 0}) {
    std::optional<FreeRoute> route = findFreeRoute(op, index, present[index]);
    if (Cost cost = route ? getCost(op, *route) : bestCost; cost < bestCost)
      std::tie(best, bestCost) = std::tie(route, cost);
  }
  if (best) {
    for (auto [use, layout] :
         llvm::zip_equal(op->getOpOperands(), llvm::drop_begin(*best)))
      convertOperand(use, layout);
    return produce(result, best->front());
  }

  replace(op, buildSharedRoute(op, budget.getScratchBytes(op), target));
}

void Expansion::replace(Operation *op, Value moved) {
  OpBuilder builder(op);
  Value result = op->getResult(0);
  result.replaceAllUsesWith(convertLayout(builder, op->getLoc(), moved,
                                          getLayoutAttr(result.getType())));
  budget.forget(op);
  op->erase();
}

template <typename CombineOp>
void Expansion::expandCombine(CombineOp op) {
  ThreadLayout layout =
      getSeparableLayout(getLayout(op.getSources()[0]), op.getDim());
  // Unlike the op itself, a conversion can take rounds through little scratch.
  int64_t bytes = countCombineBytes(op, layout);
  if (bytes > budget.getFreeBytes(op)) {
    ThreadLayout thrifty =
        raiseWarps(moveWarpsOff(layout, op.getDim()), op.getDim());
    if (countCombineBytes(op, thrifty) < bytes && !isTooLarge(thrifty))
      layout = thrifty;
  }
  for (OpOperand &use : op.getSourcesMutable())
    convertOperand(use, layout);
  for (OpResult result : op->getResults())
    if (isTile(result.getType()))
      produce(result,
              isa<ScanOp>(op) ? layout : getReducedLayout(layout, op.getDim()));
}

void Expansion::expandMaskedAccess(MaskedAccessOp op) {
  ThreadLayout layout = getLayout(cast<GlobalAccessOp>(*op).getLocal());
  for (OpOperand &use : op->getOpOperands())
    if (isTile(use.get().getType()))
      convertOperand(use, isRowsOperand(use) ? getRowsLayout(layout) : layout);
}

void Expansion::expand(Operation *op) {
  if (isElementwise(op))
    return expandElementwise(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case<ExtractSliceOp, ConcatOp>([&](Operation *) { expandSlice(op); })
      .Case<ReduceOp, ScanOp>([&](auto combine) { expandCombine(combine); })
      .Case([&](ForeignOp foreign) { expandForeign(foreign); })
      .Case([&](MaskedAccessOp access) { expandMaskedAccess(access); })
      .Case([&](DotOp dot) {
        if (usesWgmma(dot)) {
          if (isTile(dot.getA().getType()))
            convertOperand(dot.getAMutable(), getWgmmaLayoutOfA(dot));
          return;
        }
        DotPlan plan = planDot(dot);
        convertOperand(dot.getAMutable(), plan.a);
        convertOperand(dot.getBMutable(), plan.b);
      })
      .Case([&](TransposeOp transpose) {
        if (isTile(transpose.getType()))
          produce(op->getResult(0), getLayout(transpose.getSource())
                                        .permute(transpose.getPermutation()));
      })
      .Case([&](BitcastOp bitcast) { expandBitcast(bitcast); })
      .Case([&](BroadcastOp broadcast) {
        convertOperand(broadcast.getSourceMutable(),
                       getBroadcastSource(getLayout(broadcast),
                                          getTileShape(broadcast.getSource())));
      })
      .Case([&](ReshapeOp reshape) {
        if (auto layout = getReshapedLayout(getLayout(reshape.getSource()),
                                            getTileShape(reshape)))
          produce(op->getResult(0), *layout);
      });
}

static int64_t countBytes(Value scratch) {
  return scratch ? getTileShape(scratch).getNumElements() : 0;
}

void Expansion::supplyScratch(ScratchOp op) {
  int64_t present = countBytes(op.getScratch());
  int64_t needed = countScratchBytes(
      op, present ? present : budget.getScratchBytes(op), target);
  if (needed == present)
    return;
  // The planner's rounds need a register bit that both layouts share. Windows
  // do not, but they idle the threads that hold nothing of one.
  if (isa<ConvertLayoutOp>(*op) && needed > budget.getFreeBytes(op) &&
      !isKept(op))
    if (Value moved = buildSharedRoute(op, budget.getScratchBytes(op), target))
      return replace(op, moved);
  op.getScratchMutable().clear();
  if (needed == 0)
    return;
  OpBuilder builder(op);
  op.getScratchMutable().assign(AllocOp::create(
      builder, op.getLoc(), SharedType::get({needed}, builder.getI8Type())));
}

static LogicalResult expandConversions(FunctionOpInterface kernel,
                                       const Target &target) {
  if (failed(checkCanPlan(kernel)))
    return failure();
  KernelAnalysis analysis(kernel);
  std::vector<Operation *> ops;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    if (failed(check(op, analysis)))
      return failure();
  emitPerformanceRemarks(kernel, analysis);
  for (Operation *op : ops)
    if (auto dot = dyn_cast<DotOp>(op); dot && usesWgmma(dot))
      repairWgmmaOperands(dot, analysis);

  SharedBudget budget(kernel, analysis, target);
  Expansion expansion(budget, target);
  for (Operation *op : ops)
    expansion.expand(op);
  kernel.walk([&](ScratchOp op) { expansion.supplyScratch(op); });
  return success();
}

namespace {
struct ExpandConversions
    : tile::impl::ExpandConversionsPassBase<ExpandConversions> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), expandConversions)))
      signalPassFailure();
  }
};
} // namespace
