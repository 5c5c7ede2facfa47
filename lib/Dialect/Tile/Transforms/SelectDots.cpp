//===- SelectDots.cpp - Chooses the instruction of each dot ---------------===//

#include "KernelRules.h"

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

LogicalResult tile::detail::checkForcedDot(DotOp op) {
  if (!op.getVia())
    return success();
  if (op.getVia() == "wgmma")
    return emitError(op.getLoc())
           << "cannot use wgmma: this compiler does not emit it yet; write "
              "via = \"mma_sync\", or leave via out";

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
  if (!op.getType().getEncoding() || getWarpSize(op) != kWarpSize)
    return success();
  DotPlan plan =
      planDot(getThreadLayout(op.getType()), a.getShape().back(), input);
  if (plan.mma)
    return success();
  return emitError(op.getLoc())
         << "cannot use mma.sync: " << plan.refusal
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

namespace {
struct SelectDots : tile::impl::SelectDotsPassBase<SelectDots> {
  void runOnOperation() override {
    for (FunctionOpInterface kernel : getKernels(getOperation()))
      kernel.walk([&](DotOp op) {
        if (failed(checkForcedDot(op)))
          return signalPassFailure();
        loadSharedOperands(op);
      });
  }
};
} // namespace
