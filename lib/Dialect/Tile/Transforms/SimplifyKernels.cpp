//===- SimplifyKernels.cpp - Folding and CSE within kernels ---------------===//

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SIMPLIFYKERNELSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

namespace {
struct SimplifyKernels : tile::impl::SimplifyKernelsPassBase<SimplifyKernels> {
  void runOnOperation() override {
    for (FunctionOpInterface kernel : getKernels(getOperation())) {
      splitSteppedSubviews(kernel);
      // Without patterns the driver only folds. It need not converge.
      (void)applyPatternsGreedily(kernel, FrozenRewritePatternSet());
      IRRewriter rewriter(&getContext());
      DominanceInfo dominance(kernel);
      eliminateCommonSubExpressions(rewriter, dominance, kernel);
    }
  }
};
} // namespace
