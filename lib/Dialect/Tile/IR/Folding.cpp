//===- Folding.cpp - Upstream's folders, where right ----------------------===//

#include "tile/Dialect/Tile/IR/Folding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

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

void tile::foldKernel(FunctionOpInterface kernel,
                      const FrozenRewritePatternSet &patterns) {
  SmallVector<Operation *> ops;
  kernel.getFunctionBody().walk([&](Operation *op) { ops.push_back(op); });
  // The drivers need not converge.
  if (llvm::none_of(ops, foldsWrongly)) {
    (void)applyPatternsGreedily(kernel, patterns);
  } else {
    llvm::erase_if(ops, foldsWrongly);
    (void)applyOpPatternsGreedily(
        ops, patterns,
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }
  locateConstants(kernel);
}
