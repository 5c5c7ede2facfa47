//===- ScalarSlice.cpp - The scalar code that ops need --------------------===//

#include "ScalarSlice.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

void ScalarSlice::add(Operation *op) {
  addOp(op);
  while (numFollowed < values.size())
    addValue(values[numFollowed++]);
}

void ScalarSlice::addOp(Operation *op) {
  for (; !isa<FunctionOpInterface, AllocOp>(op) && ops.insert(op);
       op = op->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(op);
    values.insert_range(op->getOperands().take_front(
        loop ? loop.getNumControlOperands() : op->getNumOperands()));
  }
}

void ScalarSlice::addValue(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  addOp(op);
  auto loop = dyn_cast<scf::ForOp>(op);
  if (argument) {
    if (loop && argument != loop.getInductionVar())
      values.insert(loop.getTiedLoopResult(argument));
    return;
  }
  unsigned index = cast<OpResult>(value).getResultNumber();
  if (loop)
    values.insert(loop.getInitArgs()[index]);
  if (isa<scf::ForOp, scf::IfOp>(op))
    for (Region &region : op->getRegions())
      values.insert(region.front().getTerminator()->getOperand(index));
}

void ScalarSlice::clone(OpBuilder &builder, Block &block,
                        IRMapping &mapping) const {
  for (Operation &op : block) {
    if (!ops.contains(&op))
      continue;
    if (isa<scf::ForOp, scf::IfOp>(op))
      cloneControl(builder, &op, mapping);
    else
      builder.clone(op, mapping);
  }
}

void ScalarSlice::cloneControl(OpBuilder &builder, Operation *op,
                               IRMapping &mapping) const {
  SmallVector<OpResult> results(llvm::make_filter_range(
      op->getOpResults(), [&](Value value) { return values.contains(value); }));
  auto pick = [&](ValueRange all) {
    return llvm::map_to_vector(results, [&](OpResult result) {
      return mapping.lookupOrDefault(all[result.getResultNumber()]);
    });
  };
  auto fill = [&](OpBuilder &inner, Region &region) {
    clone(inner, region.front(), mapping);
    scf::YieldOp::create(inner, op->getLoc(),
                         pick(region.front().getTerminator()->getOperands()));
  };
  auto getOperand = [&](unsigned index) {
    return mapping.lookupOrDefault(op->getOperand(index));
  };

  Operation *copy = nullptr;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    copy = scf::ForOp::create(
        builder, op->getLoc(), getOperand(0), getOperand(1), getOperand(2),
        pick(loop.getInitArgs()),
        [&](OpBuilder &inner, Location, Value counter, ValueRange carried) {
          mapping.map(loop.getInductionVar(), counter);
          for (auto [result, value] : llvm::zip_equal(results, carried))
            mapping.map(loop.getRegionIterArg(result.getResultNumber()), value);
          fill(inner, loop.getRegion());
        },
        loop.getUnsignedCmp());
  } else {
    auto types =
        llvm::map_to_vector(results, [](Value v) { return v.getType(); });
    copy = scf::IfOp::create(builder, op->getLoc(), types, getOperand(0),
                             /*addThenBlock=*/true, !op->getRegion(1).empty());
    for (auto [region, old] :
         llvm::zip_equal(copy->getRegions(), op->getRegions())) {
      if (old.empty())
        continue;
      auto inner = OpBuilder::atBlockBegin(&region.front());
      fill(inner, old);
    }
  }
  mapping.map(results, copy->getResults());
}
