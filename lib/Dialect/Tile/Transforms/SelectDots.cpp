//===- SelectDots.cpp - Chooses the instruction of each dot ---------------===//

#include "KernelPass.h"
#include "KernelRules.h"
#include "Wgmma/SelectWgmma.h"

#include "mlir/IR/Builders.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_SELECTDOTSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Why the accumulator's layout rules mma.sync out where the types do not.
/// Empty if it does not.
static std::string getLayoutRefusal(DotOp op) {
  if (!op.getType().getEncoding() || getWarpSize(op) != kWarpSize)
    return "";
  return planDot(getThreadLayout(op.getType()),
                 op.getA().getType().getShape().back(), getMmaInput(op))
      .refusal;
}

LogicalResult tile::detail::checkForcedDot(DotOp op) {
  if (!op.getVia())
    return success();
  ShapedType a = op.getA().getType();
  std::optional<MmaInput> input = getMmaInput(op);
  if (!input)
    return emitError(op.getLoc())
           << "cannot use mma.sync: expected two f16, bf16, tf32 or i8 "
              "operands and an accumulator of at most 32 bits, got "
           << a.getElementType() << " and "
           << op.getB().getType().getElementType() << " with "
           << op.getType().getElementType()
           << (a.getElementType().isF32() ? "; add precision = \"tf32\""
                                          : "; change the types")
           << ", or leave via out";
  std::string refusal = getLayoutRefusal(op);
  if (refusal.empty())
    return success();
  return emitError(op.getLoc())
         << "cannot use mma.sync: " << refusal
         << "; leave the accumulator's layout out, or leave via out";
}

static void loadSharedOperands(DotOp op) {
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    if (auto buffer = dyn_cast<SharedType>(operand.get().getType()))
      operand.set(LocalLoadOp::create(
          builder, op.getLoc(),
          RankedTensorType::get(buffer.getShape(), buffer.getElementType()),
          operand.get()));
}

static LogicalResult selectDots(FunctionOpInterface kernel,
                                const Target &target) {
  SmallVector<DotOp> dots;
  kernel.walk([&](DotOp op) { dots.push_back(op); });
  if (dots.empty())
    return success();
  KernelAnalysis analysis(kernel);
  SharedBudget budget(kernel, analysis, target);
  bool isValid = true;
  for (DotOp op : dots) {
    FailureOr<bool> isWgmma = selectWgmma(op, analysis, budget, target);
    isValid &= succeeded(isWgmma);
    if (failed(isWgmma) || *isWgmma)
      continue;
    if (!isKept(op) && !getLayoutRefusal(op).empty())
      freeAccumulator(op);
    isValid &= succeeded(checkForcedDot(op));
    loadSharedOperands(op);
  }
  return success(isValid);
}

namespace {
struct SelectDots : tile::impl::SelectDotsPassBase<SelectDots> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), selectDots)))
      signalPassFailure();
  }
};
} // namespace
