//===- OpPlans.cpp - The plan of each op ----------------------------------===//

#include "tile/Dialect/Tile/Analysis/OpPlans.h"

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"

using namespace mlir;
using namespace tile;

FailureOr<Target> tile::getTarget(Operation *op) {
  for (; op; op = op->getParentOp()) {
    auto name = op->getAttrOfType<StringAttr>(kTargetAttrName);
    if (!name)
      continue;
    Expected<Target> target = Target::get(name);
    if (!target)
      return emitError(op->getLoc(), toString(target.takeError()));
    return *target;
  }
  return Target::getAll().front();
}

std::optional<MmaInput> tile::getMmaInput(DotOp op) {
  Type input = op.getA().getType().getElementType();
  Type sum = op.getType().getElementType();
  Type other = op.getB().getType().getElementType();
  if (sum.isIndex() || sum.getIntOrFloatBitWidth() > 32)
    return std::nullopt;
  if (isFp8(input) && isFp8(other)) {
    FailureOr<Target> target = getTarget(op);
    if (succeeded(target) && target->hasFp8Mma())
      return MmaInput::FP8;
  }
  if (input != other)
    return std::nullopt;
  if (input.isF16())
    return MmaInput::F16;
  if (input.isBF16())
    return MmaInput::BF16;
  if (input.isF32() && op.getPrecision() == "tf32")
    return MmaInput::TF32;
  if (input.isInteger(8) && sum.isInteger())
    return MmaInput::I8;
  return std::nullopt;
}

DotPlan tile::planDot(DotOp op) {
  auto getPresent = [](Type type) -> std::optional<ThreadLayout> {
    if (isa<RankedTensorType>(type) && getLayoutAttr(type))
      return getThreadLayout(type);
    return std::nullopt;
  };
  std::optional<ThreadLayout> a = getPresent(op.getA().getType());
  std::optional<ThreadLayout> b = getPresent(op.getB().getType());
  return planDot(getThreadLayout(op.getType()),
                 op.getA().getType().getShape().back(), getMmaInput(op),
                 a ? &*a : nullptr, b ? &*b : nullptr);
}

ThreadLayout tile::getCopyThreads(GlobalAccessOp op,
                                  const KernelAnalysis &analysis) {
  GlobalView view = analysis.getGlobalView(op);
  if (Attribute layout = op->getAttr("layout"))
    return cantFail(getThreadLayout(layout, view.shape.getExtents()));
  return getCopyLayout(view, getNumWarps(op), getWarpSize(op));
}

Expected<CopyPlan> tile::planCopy(GlobalAccessOp op,
                                  const KernelAnalysis &analysis) {
  Expected<SharedView> destination = analysis.getSharedView(op.getLocal());
  if (!destination)
    return destination.takeError();
  auto cache = op->getAttrOfType<StringAttr>("cache");
  return planCopy(getCopyThreads(op, analysis), analysis.getGlobalView(op),
                  *destination, cache && cache == "ca");
}
