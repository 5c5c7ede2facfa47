//===- PerformanceRemarks.cpp - Says where a kernel loses time ------------===//

#include "PerformanceRemarks.h"

#include "KernelRules.h"
#include "StridedOperands.h"
#include "TmaChoice.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/ArrayLimit.h"
#include "tile/Plan/Dot.h"
#include "tile/Plan/SharedAccess.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

namespace {
class Remarks {
public:
  Remarks(Operation *kernel, const KernelAnalysis &analysis)
      : analysis(analysis), strided(kernel, analysis) {}

  void visit(Operation *op);

private:
  void emit(Operation *op, const std::string &text);
  void visitAccess(GlobalAccessOp op, const GlobalAccessPlan &plan);
  void visitCopy(GlobalAccessOp op);
  void visitTma(GlobalAccessOp op);
  void visitTmaStore(GlobalAccessOp op, unsigned innerDim,
                     unsigned elementBits);
  void visitLocalStore(LocalStoreOp op);
  void visitDot(DotOp op);

  const KernelAnalysis &analysis;
  StridedOperands strided;
  /// The pieces of an op that was split share its location and its remarks.
  DenseMap<Location, llvm::StringSet<>> emitted;
};
} // namespace

void Remarks::emit(Operation *op, const std::string &text) {
  if (emitted[op->getLoc()].insert(text).second)
    emitRemark(op->getLoc(), text);
}

/// What would let `op` use wider vectors than `size` elements.
static std::string getArrayRemedy(GlobalAccessOp op, const GlobalView &view,
                                  const KnownMemref &array, unsigned size) {
  unsigned rank = view.shape.getRank();
  unsigned numLeading = op.getIndices().size() - rank;
  if (!view.contiguousDim) {
    for (unsigned dim : llvm::reverse(llvm::seq(rank)))
      if (!view.strides[dim].isConstant())
        return formatv("the stride of dimension {0} is known only at run "
                       "time, so if it is 1, write that in the memref's type",
                       numLeading + dim);
    return "let the tile span the array's contiguous dimension";
  }
  unsigned widerBits = 2 * size * view.elementBits;
  if (widerBits <= view.alignmentBits)
    return "start the window at a multiple of 16 bytes";
  // No promise can outdo a stride that the type states, so name the worst.
  std::string remedy = "align the array to 16 bytes";
  unsigned fewestZeros = llvm::Log2_32(kMaxVectorBits / view.elementBits);
  for (auto [dim, stride] : llvm::enumerate(array.strides)) {
    if (dim == numLeading + *view.contiguousDim || !stride.isConstant() ||
        stride.countMinTrailingZeros() >= fewestZeros)
      continue;
    fewestZeros = stride.countMinTrailingZeros();
    remedy = formatv("the stride of dimension {0} is {1} bytes, so pad it to a "
                     "multiple of 16",
                     dim,
                     llvm::format("%.17g", stride.getConstant().getSExtValue() *
                                               (view.elementBits / 8.0)));
  }
  return remedy + ", and promise that with tile.align = 16";
}

NarrowAccess tile::detail::explainWidth(GlobalAccessOp op,
                                        const KernelAnalysis &analysis,
                                        const GlobalAccessPlan &plan,
                                        unsigned wantedBits) {
  GlobalView view = analysis.getGlobalView(op);
  Type local = op.getLocal().getType();
  std::optional<ArrayLimit> limit = findArrayLimit(
      isTile(local) ? getThreadLayout(local) : getCopyThreads(op, analysis),
      view);
  if (limit && limit->vectorSize * view.elementBits < wantedBits) {
    std::string text =
        limit->cause + "; " +
        getArrayRemedy(op, view, analysis.getKnownMemref(op.getMemref()),
                       limit->vectorSize);
    unsigned wanted = wantedBits / view.elementBits;
    if (view.contiguousDim && view.shape[*view.contiguousDim] % wanted != 0)
      text += formatv(", and round the tile's extent of {0} up likewise",
                      view.shape[*view.contiguousDim]);
    return {true, text};
  }
  return {false,
          formatv("{0}; keep {1} side by side in each thread and in the buffer",
                  plan.refusal, formatWidth(wantedBits))};
}

void Remarks::visitAccess(GlobalAccessOp op, const GlobalAccessPlan &plan) {
  unsigned bits = plan.vectorSize * getElementBits(op.getLocal());
  NarrowAccess narrow = explainWidth(op, analysis, plan, 2 * bits);
  if (plan.usesAtomics)
    emit(op, "each element is stored with two atomics, which leave the rest of "
             "its byte alone, because " +
                 explainWidth(op, analysis, plan, 8).text);
  else if (narrow.isLimitedByArray)
    emit(op, formatv("each access moves {0} instead of 16{1}, because {2}",
                     formatWidth(bits), bits < 8 ? " bytes" : "", narrow.text));
  if (plan.testsAlignment)
    emit(op, formatv("the window is not known to start at a multiple of {0}, "
                     "so the kernel tests that and falls back to single "
                     "elements; promise it with tile.multiple_of on the "
                     "arguments that the indices come from",
                     formatWidth(bits)));
}

void Remarks::visitCopy(GlobalAccessOp op) {
  std::optional<CopyPlan> plan =
      llvm::expectedToOptional(planCopy(op, analysis));
  if (!plan)
    return;
  if (plan->isAsync)
    return visitAccess(op, plan->access);
  emit(op,
       "this copy uses plain loads and stores and does not overlap other work: "
       "cp.async moves at least 4 bytes, but " +
           explainWidth(op, analysis, plan->access, 32).text);
}

void Remarks::visitTmaStore(GlobalAccessOp op, unsigned innerDim,
                            unsigned elementBits) {
  int64_t size = op.getMemref().getType().getDimSize(innerDim);
  if (ShapedType::isStatic(size) &&
      size % (8 * kTmaChunkBytes / elementBits) != 0)
    emit(op, formatv("TMA stores whole 16-byte chunks and the {0} elements "
                     "along dimension {1} end inside one, so a window that "
                     "crosses that edge falls back to plain accesses",
                     size, innerDim));
}

void Remarks::visitTma(GlobalAccessOp op) {
  Expected<TmaPlan> plan = planTma(op, analysis);
  if (!plan)
    return emit(op, "this copy falls back from TMA to plain accesses: " +
                        toString(plan.takeError()));
  if (plan->missesEdges && (plan->isBulk || isa<AsyncCopyOp>(op)))
    emit(op, "the buffer's rows do not start at multiples of 128 bytes, so a "
             "window that crosses the array's edge may fall back from TMA to "
             "plain accesses; make the rows that long");
  if (isa<AsyncStoreOp>(op))
    visitTmaStore(op, getTmaInnerDim(op, analysis),
                  getElementBits(op.getLocal()));
  if (mayHaveFill(op))
    emit(op, "TMA fills only with zeros, so with any other fill a window that "
             "crosses the array's edge falls back to plain accesses");

  if (!startsAtChunk(op, analysis))
    emit(op, "the window is not known to start at a multiple of 16 bytes, so "
             "the kernel tests that and falls back from TMA to plain accesses; "
             "promise it with tile.multiple_of on the arguments that the "
             "indices come from");
}

void Remarks::visitLocalStore(LocalStoreOp op) {
  std::optional<SharedView> view =
      llvm::expectedToOptional(analysis.getSharedView(op.getBuffer()));
  ThreadLayout threads = getThreadLayout(op.getValue().getType());
  if (view && view->elementBits < 8 && threads.shape == view->window.shape &&
      planPlainSharedAccess(threads, *view, Direction::Store).usesAtomics)
    emit(op, "each element is stored with two atomics, which leave the rest of "
             "its byte alone, because threads do not hold whole bytes of the "
             "buffer; give each a byte of neighbours along the buffer's "
             "contiguous dimension, and start rows and views on bytes");
}

void Remarks::visitDot(DotOp op) {
  if (!usesWgmma(op)) {
    DotPlan plan = planDot(op);
    if (!plan.refusal.empty())
      emit(op, formatv("this dot uses plain multiplies and adds, because {0}; "
                       "leave the accumulator's layout out",
                       plan.refusal));
    if (!plan.mma)
      return;
  }
  for (OpOperand &use : op->getOpOperands().take_front(2)) {
    // A buffer that wgmma cannot read gets its remark when it is repaired.
    if (!isTile(use.get().getType()) && usesWgmma(op) &&
        errorToBool(describeWgmmaOperand(use, analysis).takeError()))
      continue;
    unsigned index = use.getOperandNumber();
    if (strided.isStrided(use.get(), getKDim(getTileShape(op), index)))
      emit(op, formatv("operand {0} takes a slower path, because it is not "
                       "contiguous along K and ldmatrix transposes only 16-bit "
                       "elements; store it with K as its contiguous dimension",
                       index == 0 ? "A" : "B"));
  }
}

void Remarks::visit(Operation *op) {
  if (auto dot = dyn_cast<DotOp>(op))
    return visitDot(dot);
  if (auto store = dyn_cast<LocalStoreOp>(op))
    return visitLocalStore(store);
  // A mask may narrow an access by itself, so the array is not to blame.
  auto masked = dyn_cast<MaskedAccessOp>(op);
  if (!isa<LoadOp, StoreOp, GatherOp, ScatterOp, AsyncCopyOp, AsyncStoreOp>(
          op) ||
      (masked && masked.getMaskTile()))
    return;
  auto access = cast<GlobalAccessOp>(op);
  if (usesTma(op))
    visitTma(access);
  else if (isa<AsyncCopyOp>(op))
    visitCopy(access);
  else if (!isa<AsyncStoreOp>(op))
    visitAccess(access,
                planGlobalAccess(getThreadLayout(access.getLocal().getType()),
                                 analysis.getGlobalView(access),
                                 op->getNumResults() ? Direction::Load
                                                     : Direction::Store));
}

void tile::detail::emitPerformanceRemarks(Operation *kernel,
                                          const KernelAnalysis &analysis) {
  Remarks remarks(kernel, analysis);
  kernel->walk([&](Operation *op) { remarks.visit(op); });
}
