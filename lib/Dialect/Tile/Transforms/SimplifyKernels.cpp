//===- SimplifyKernels.cpp - Folding and CSE within kernels ---------------===//

#include "KernelPass.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SIMPLIFYKERNELSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// APFloat makes a zero of a NaN or an infinity that fp4 lacks. It mistakes
/// E8M0's NaN for an infinity, and a negative number for that NaN.
static bool foldsWrongly(Operation *op) {
  return isa<arith::ExtFOp, arith::TruncFOp>(op) &&
         (isa<Float8E8M0FNUType>(getElementTypeOrSelf(op->getOperand(0))) ||
          isa<Float4E2M1FNType, Float8E8M0FNUType>(
              getElementTypeOrSelf(op->getResult(0))));
}

/// Without patterns the driver only folds. It need not converge.
static void fold(FunctionOpInterface kernel) {
  SmallVector<Operation *> ops;
  kernel.getFunctionBody().walk([&](Operation *op) { ops.push_back(op); });
  if (llvm::none_of(ops, foldsWrongly)) {
    (void)applyPatternsGreedily(kernel, FrozenRewritePatternSet());
    return;
  }
  llvm::erase_if(ops, foldsWrongly);
  (void)applyOpPatternsGreedily(
      ops, FrozenRewritePatternSet(),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Folding takes the location from each constant that it hoists, and an error
/// may yet have to point at one.
static void locateConstants(FunctionOpInterface kernel) {
  kernel.walk([](Operation *user) {
    for (Value operand : user->getOperands())
      if (auto constant = operand.getDefiningOp<arith::ConstantOp>();
          constant && isa<UnknownLoc>(constant.getLoc()))
        constant->setLoc(user->getLoc());
  });
}

static LogicalResult simplifyKernel(FunctionOpInterface kernel,
                                    const Target &) {
  splitSteppedSubviews(kernel);
  fold(kernel);
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  locateConstants(kernel);
  return success();
}

namespace {
struct SimplifyKernels : tile::impl::SimplifyKernelsPassBase<SimplifyKernels> {
  void runOnOperation() override {
    if (failed(tile::detail::rewriteKernels(getOperation(), simplifyKernel)))
      signalPassFailure();
  }
};
} // namespace
