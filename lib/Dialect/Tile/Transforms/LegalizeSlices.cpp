//===- LegalizeSlices.cpp - Makes slices a choice of registers ------------===//

#include "KernelPass.h"
#include "Queries.h"
#include "SliceRoutes.h"
#include "Slicing.h"
#include "TileConverter.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_LEGALIZESLICESPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Whether `tile` has a layout that a repair can reshape.
static bool isRepairable(Value tile) {
  return getLayoutSpec(getLayoutAttr(tile.getType())) &&
         !isTooLarge(getThreadLayout(tile.getType()));
}

static SlicePlan planSlicesOf(Value tile, ArrayRef<SliceWindow> windows) {
  return planSlices(*getLayoutSpec(getLayoutAttr(tile.getType())),
                    getTileShape(tile), windows,
                    ReplicationLimit::get(getElementBits(tile)));
}

/// Whether `op` costs nothing. A result without a layout will get one that
/// fits.
static bool isFree(ExtractSliceOp op) {
  ThreadLayout source = getThreadLayout(op.getSource().getType());
  if (!getLayoutAttr(op.getType()))
    return getSliceLayout(source, getWindow(op)).has_value();
  return matchRegisters(source, getThreadLayout(op.getType()), op.getOffsets(),
                        op.getSteps())
      .has_value();
}

/// The repair for as many of `slices` as one can serve, the first ones first.
static SlicePlan planTogether(Value tile, ArrayRef<ExtractSliceOp> slices) {
  SlicePlan plan = planSlicesOf(tile, {});
  SmallVector<SliceWindow> served;
  Bits carried = ~Bits(0);
  for (ExtractSliceOp slice : slices) {
    SliceWindow window = getWindow(slice);
    Bits common = carried & getCarriedBits(getTileShape(tile), window);
    if (common == carried)
      continue;
    served.push_back(window);
    SlicePlan joint = planSlicesOf(tile, served);
    if (joint.repair == SliceRepair::Impossible) {
      served.pop_back();
      continue;
    }
    plan = std::move(joint);
    carried = common;
  }
  return plan;
}

static void explainNoRepair(ExtractSliceOp op) {
  SlicePlan plan = planSlicesOf(op.getSource(), getWindow(op));
  StringRef reason = plan.repair == SliceRepair::Impossible
                         ? "no layout makes it free"
                         : "no layout suits it and the tile's other slices";
  explain(op.getLoc(),
          formatv("the slice {0} and {1}, so it goes through shared memory",
                  plan.cause, reason),
          plan);
}

/// Repairs `slices` of `tile`, of which the first `numCostly` are not free.
static void repairSlices(Value tile, ArrayRef<ExtractSliceOp> slices,
                         unsigned numCostly) {
  SlicePlan plan = planTogether(tile, slices);
  OpBuilder builder(tile.getContext());
  builder.setInsertionPointAfterValue(tile);
  Value repaired = convertLayout(builder, slices.front()->getLoc(), tile,
                                 getLayoutAttr(tile.getContext(), plan.source));

  bool isExplained = repaired == tile;
  for (auto [index, constSlice] : llvm::enumerate(slices)) {
    ExtractSliceOp slice = constSlice;
    SlicePlan own = planSlicesOf(repaired, getWindow(slice));
    if (own.repair != SliceRepair::None) {
      if (index < numCostly)
        explainNoRepair(slice);
      continue;
    }
    if (!std::exchange(isExplained, true))
      explain(slice.getLoc(),
              formatv("a {0} slice of a {1} tile {2}; {3}, so that each slice "
                      "is a choice of registers{4}",
                      getTileShape(slice).str(), getTileShape(tile).str(),
                      plan.cause, plan.change,
                      plan.repair == SliceRepair::Replicate
                          ? ", at the price of replicas"
                          : ""),
              plan);
    slice.getSourceMutable().set(repaired);
    if (isFree(slice))
      continue;
    if (repaired == tile)
      emitRemark(slice.getLoc(),
                 "the slice is a choice of registers in its source's layout, "
                 "so it is taken in that and then converted");
    produceIn(slice->getResult(0),
              getLayoutAttr(tile.getContext(), own.slices.front()));
  }
}

static void legalizeSlices(Value tile, ArrayRef<ExtractSliceOp> slices) {
  SmallVector<ExtractSliceOp> costly, free;
  for (ExtractSliceOp slice : slices) {
    if (!isKept(slice))
      (isFree(slice) ? free : costly).push_back(slice);
    else if (!isFree(slice))
      emitRemark(slice.getLoc(), "the slice is no choice of registers, and "
                                 "tile.keep forbids a repair");
  }
  unsigned numCostly = costly.size();
  if (!numCostly)
    return;
  costly.append(free);
  repairSlices(tile, costly, numCostly);
}

static void legalizeConcat(ConcatOp op) {
  if (isKept(op) || !isRepairable(op) ||
      !llvm::all_of(op.getPieces(), isRepairable))
    return;
  FreeRoute layouts = {getThreadLayout(op.getType())};
  for (Type type : op.getPieces().getTypes())
    layouts.push_back(getThreadLayout(type));
  if (isFreeRoute(op, layouts))
    return;

  SlicePlan plan = planSlicesOf(op, getWindows(op));
  if (plan.repair == SliceRepair::Impossible)
    return explain(op.getLoc(),
                   formatv("a piece {0} and no layout makes it free, so the "
                           "pieces are joined in shared memory",
                           plan.cause),
                   plan);
  if (plan.repair == SliceRepair::None)
    emitRemark(op.getLoc(), "the pieces are converted to the result's layout, "
                            "so that joining them is a choice of registers");
  else
    explain(op.getLoc(),
            formatv("a piece of the {0} tile {1}; {2}, so that joining them is "
                    "a choice of registers",
                    getTileShape(op).str(), plan.cause, plan.change),
            plan);
  OpBuilder builder(op);
  for (auto [piece, spec] : llvm::zip_equal(op.getPiecesMutable(), plan.slices))
    piece.set(convertLayout(builder, op.getLoc(), piece.get(),
                            getLayoutAttr(op.getContext(), spec)));
  produceIn(op->getResult(0), getLayoutAttr(op.getContext(), plan.source));
}

/// Repairs a copy's `layout` if it is for more than the copy's window.
/// `explained` holds the copies that the pieces seen so far were cut from.
template <typename Copy>
static void legalizeCopy(Copy op, DenseSet<Location> &explained) {
  auto view = op.getBuffer().template getDefiningOp<SubviewOp>();
  if (!view || isKept(op))
    return;
  ArrayRef<int64_t> shape = view.getType().getShape();
  std::optional<SlicePlan> plan = planPieces(
      op.getLayoutAttr(), view.getSource().getType().getShape(), shape);
  if (!plan || plan->repair == SliceRepair::None)
    return;
  Attribute repaired = getLayoutAttr(op.getContext(), plan->slices.front());
  auto countElements = [&](Attribute layout) {
    return cantFail(getThreadLayout(layout, shape)).countLiveRegisters();
  };
  if (countElements(repaired) >= countElements(op.getLayoutAttr()))
    return;
  op.setLayoutAttr(repaired);
  if (explained.insert(op.getLoc()).second)
    explain(op.getLoc(),
            formatv("a {0} piece of the copy {1}; {2}, so that the threads "
                    "share each piece",
                    TileShape(shape).str(), plan->cause, plan->change),
            *plan);
}

static LogicalResult legalize(FunctionOpInterface kernel, const Target &) {
  SmallVector<ConcatOp> concats;
  SmallVector<SmallVector<ExtractSliceOp>> slicesByTile;
  DenseMap<Value, unsigned> positions;
  DenseSet<Location> explained;
  kernel.walk([&](Operation *op) {
    if (auto slice = dyn_cast<ExtractSliceOp>(op)) {
      auto [position, isNew] =
          positions.try_emplace(slice.getSource(), slicesByTile.size());
      if (isNew)
        slicesByTile.emplace_back();
      slicesByTile[position->second].push_back(slice);
    } else if (auto concat = dyn_cast<ConcatOp>(op)) {
      concats.push_back(concat);
    } else if (auto copy = dyn_cast<AsyncCopyOp>(op)) {
      legalizeCopy(copy, explained);
    } else if (auto store = dyn_cast<AsyncStoreOp>(op)) {
      legalizeCopy(store, explained);
    }
  });

  // The repair of one tile may put a conversion in the place of the next.
  for (SmallVector<ExtractSliceOp> &slices : slicesByTile)
    if (Value tile = slices.front().getSource(); isRepairable(tile))
      legalizeSlices(tile, slices);
  for (ConcatOp concat : concats)
    legalizeConcat(concat);
  return success();
}

namespace {
struct LegalizeSlicesPass
    : tile::impl::LegalizeSlicesPassBase<LegalizeSlicesPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), legalize)))
      signalPassFailure();
  }
};
} // namespace
