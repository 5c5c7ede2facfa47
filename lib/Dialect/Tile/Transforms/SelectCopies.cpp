//===- SelectCopies.cpp - Chooses the mechanism of each copy --------------===//

#include "KernelPass.h"
#include "KernelRules.h"
#include "PerformanceRemarks.h"
#include "TmaChoice.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SELECTCOPIESPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Reports why `op` cannot use `mechanism`, and points at its array.
static LogicalResult refuse(GlobalAccessOp op, StringRef mechanism,
                            const Twine &reason,
                            const KernelAnalysis &analysis) {
  InFlightDiagnostic error = emitError(op.getLoc())
                             << "cannot copy with " << mechanism << ": "
                             << reason.str();
  for (Value root : analysis.getRoots(op.getMemref()))
    error.attachNote(root.getLoc()) << "the array is declared here";
  return error;
}

LogicalResult tile::detail::checkForcedCopy(GlobalAccessOp op,
                                            const KernelAnalysis &analysis) {
  if (op->hasAttr(kMayFallBackAttrName))
    return success();
  if (usesTma(op)) {
    if (Error error = planTma(op, analysis).takeError())
      return refuse(op, "TMA", toString(std::move(error)), analysis);
    return success();
  }
  if (!requiresCpAsync(op))
    return success();
  Expected<CopyPlan> plan = planCopy(op, analysis);
  if (!plan)
    return emitError(op.getLoc()) << toString(plan.takeError());
  auto copy = cast<AsyncCopyOp>(*op);
  bool needsWhole = copy.getCache() == "cg";
  if (plan->isAsync && (!needsWhole || plan->bypassesL1))
    return success();
  NarrowAccess narrow =
      explainWidth(op, analysis, plan->access, needsWhole ? 128 : 32);
  return refuse(
      op, needsWhole ? "cp.async.cg" : "cp.async",
      formatv("it moves {0} bytes at a time, but {1}, or leave {2} out",
              needsWhole ? "16" : "4, 8 or 16", narrow.text,
              copy.getCache() ? "via and cache" : "via"),
      analysis);
}

template <typename CopyOp>
static LogicalResult checkForcedTma(CopyOp op, const Target &target,
                                    const KernelAnalysis &analysis) {
  if (!target.hasTma())
    return emitError(op.getLoc())
           << "cannot copy with TMA: expected a target of sm_90a or later, got "
           << target.name << "; compile for sm_90a, or leave via out";
  if (op.getCache() || op.getLayout())
    return emitError(op.getLoc())
           << "cannot copy with TMA: '" << (op.getCache() ? "cache" : "layout")
           << "' describes a copy by threads; leave either it or via out";
  if (Error error = checkTmaSource(op, analysis))
    return refuse(op, "TMA", toString(std::move(error)), analysis);
  return success();
}

static LogicalResult useThreads(AsyncCopyOp op) {
  if (!op.getVia() && !op.getCache())
    op->setAttr(kMayFallBackAttrName, UnitAttr::get(op.getContext()));
  op.setVia("cp_async");
  return success();
}

static LogicalResult useThreads(AsyncStoreOp op) {
  if (op.getVia() || op.getCache())
    return emitError(op.getLoc())
           << "cannot copy with cp.async: it only reads global memory; leave "
           << (op.getVia() ? "via" : "cache")
           << " out for plain stores, or write via = \"tma\"";

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value token = NoTokenOp::create(builder);
  if (Value condition = op.getCondition())
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, condition, /*withElseRegion=*/false)
            .thenBlock());
  SharedType buffer = op.getBuffer().getType();
  auto load = LocalLoadOp::create(builder,
                                  RankedTensorType::get(buffer.getShape(),
                                                        buffer.getElementType(),
                                                        op.getLayoutAttr()),
                                  op.getBuffer());
  Operation *store = nullptr;
  if (op.getReduce())
    store = AtomicReduceOp::create(builder, load, op.getMemref(),
                                   op.getIndices(), op.getReduceAttr());
  else
    store = StoreOp::create(builder, load, op.getMemref(), op.getIndices());
  if (isKept(op)) {
    load->setAttr(kKeepAttrName, builder.getUnitAttr());
    store->setAttr(kKeepAttrName, builder.getUnitAttr());
  }
  op.replaceAllUsesWith(token);
  op.erase();
  return success();
}

namespace {
class Selection {
public:
  Selection(Operation *kernel, const Target &target)
      : target(target), analysis(kernel) {
    if (target.hasTma())
      tma.emplace(kernel, analysis, target);
  }

  /// Settles `op` if it goes by TMA.
  template <typename CopyOp>
  LogicalResult selectTma(CopyOp op);

private:
  Target target;
  KernelAnalysis analysis;
  std::optional<TmaChoice> tma;
  /// The pieces of a copy that was cut share its location and its remark.
  DenseSet<Location> remarked;
};
} // namespace

template <typename CopyOp>
LogicalResult Selection::selectTma(CopyOp op) {
  if (usesTma(op))
    return checkForcedTma(op, target, analysis);
  if (!tma || op.getVia() || op.getCache() || op.getLayout())
    return success();
  Expected<bool> isChosen = tma->choose(op);
  if (!isChosen) {
    std::string reason = toString(isChosen.takeError());
    StringRef advice = reason;
    // The advice to a forced copy ends so.
    advice.consume_back(", or leave via out");
    if (remarked.insert(op.getLoc()).second)
      emitRemark(op.getLoc(), "this copy does not use TMA: ") << advice;
  } else if (*isChosen) {
    op.setVia("tma");
    op->setAttr(kMayFallBackAttrName, UnitAttr::get(op.getContext()));
  }
  return success();
}

static LogicalResult selectCopies(FunctionOpInterface kernel,
                                  const Target &target) {
  SmallVector<Operation *> copies;
  kernel.walk([&](Operation *op) {
    if (isa<AsyncCopyOp, AsyncStoreOp>(op))
      copies.push_back(op);
  });
  if (llvm::any_of(copies, [&](Operation *op) {
        return target.hasTma() || usesTma(op);
      })) {
    Selection selection(kernel, target);
    for (Operation *op : copies)
      if (failed(isa<AsyncCopyOp>(op)
                     ? selection.selectTma(cast<AsyncCopyOp>(op))
                     : selection.selectTma(cast<AsyncStoreOp>(op))))
        return failure();
  }
  for (Operation *op : copies)
    if (!usesTma(op) &&
        failed(isa<AsyncCopyOp>(op) ? useThreads(cast<AsyncCopyOp>(op))
                                    : useThreads(cast<AsyncStoreOp>(op))))
      return failure();
  return success();
}

namespace {
struct SelectCopies : tile::impl::SelectCopiesPassBase<SelectCopies> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), selectCopies)))
      signalPassFailure();
  }
};
} // namespace
