//===- CarriedValues.cpp - What loops and branches pass on ----------------===//

#include "CarriedValues.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

SmallVector<CarriedValue> tile::detail::getCarriedValues(Operation *op) {
  auto getYielded = [](Region &region, unsigned index) {
    return &region.front().getTerminator()->getOpOperand(index);
  };
  SmallVector<CarriedValue> carried;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    for (auto [i, init] : llvm::enumerate(loop.getInitArgsMutable()))
      carried.push_back({{&init, getYielded(loop.getRegion(), i)},
                         {loop.getRegionIterArg(i), loop.getResult(i)}});
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (auto [i, result] : llvm::enumerate(branch.getResults()))
      carried.push_back({{getYielded(branch.getThenRegion(), i),
                          getYielded(branch.getElseRegion(), i)},
                         {result}});
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (auto [i, init] : llvm::enumerate(loop.getInitsMutable()))
      carried.push_back({{&init, getYielded(loop.getAfter(), i)},
                         {loop.getBeforeArguments()[i]}});
    for (auto [i, passed] :
         llvm::enumerate(loop.getConditionOp().getArgsMutable()))
      carried.push_back(
          {{&passed}, {loop.getAfterArguments()[i], loop.getResult(i)}});
  }
  return carried;
}
