//===- SimplifyKernels.cpp - Folding and CSE within kernels ---------------===//

#include "KernelPass.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"
#include "tile/Dialect/Tile/IR/Folding.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SIMPLIFYKERNELSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static LogicalResult simplifyKernel(FunctionOpInterface kernel,
                                    const Target &) {
  splitSteppedSubviews(kernel);
  foldKernel(kernel);
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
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
