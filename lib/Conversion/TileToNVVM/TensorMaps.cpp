//===- TensorMaps.cpp - The tensor maps of a kernel's copies --------------===//

#include "TensorMaps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Tile/Analysis/HostView.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

SmallVector<unsigned> tile::getTensorMapOrder(GlobalAccessOp op,
                                              const TmaPlan &plan) {
  unsigned numLeading = op.getIndices().size() - plan.order.size();
  SmallVector<unsigned> order;
  for (unsigned dim : plan.order)
    order.push_back(numLeading + dim);
  llvm::append_range(order, llvm::reverse(llvm::seq(numLeading)));
  return order;
}

static TensorMap getTensorMap(GlobalAccessOp op, const TmaPlan &plan) {
  HostView view = *getHostView(op.getMemref());
  TensorMap map;
  map.argument = view.argument;
  map.elementBytes =
      getStorageBits(op.getMemref().getType().getElementType()) / 8;
  map.swizzleBytes = plan.swizzleBytes;
  auto toBytes = [&](const HostExpr &elements) {
    return combine(HostExpr::Kind::Mul, elements,
                   {HostExpr::Kind::Constant, map.elementBytes});
  };
  map.offsetBytes = toBytes(view.offset);
  for (auto [position, dim] : llvm::enumerate(getTensorMapOrder(op, plan))) {
    map.sizes.push_back(view.sizes[dim]);
    if (position > 0)
      map.strideBytes.push_back(toBytes(view.strides[dim]));
    map.box.push_back(
        position < plan.order.size() ? plan.box[plan.order[position]] : 1);
    map.elementStrides.push_back(1);
  }
  return map;
}

static LogicalResult addParameter(FunctionOpInterface function) {
  return function.insertArgument(
      function.getNumArguments(),
      LLVM::LLVMPointerType::get(function.getContext()), DictionaryAttr(),
      function.getLoc());
}

LogicalResult tile::addTensorMaps(FunctionOpInterface function,
                                  Manifest &manifest, KernelLowering &kernel) {
  WalkResult result = function.walk([&](GlobalAccessOp op) -> WalkResult {
    if (!isa<TmaLoadOp, TmaStoreOp>(op))
      return success();
    if (!kernel.target.hasTma())
      return emitError(op.getLoc(), "cannot copy with TMA: ")
             << kernel.target.name << " lacks it; compile for sm_90a";
    Expected<TmaPlan> plan = planTma(op, kernel.analysis);
    if (!plan)
      return emitError(op.getLoc(), "cannot copy with TMA: ")
             << toString(plan.takeError());

    TensorMap map = getTensorMap(op, *plan);
    size_t index =
        llvm::find(manifest.tensorMaps, map) - manifest.tensorMaps.begin();
    if (index == manifest.tensorMaps.size()) {
      manifest.tensorMaps.push_back(std::move(map));
      if (failed(addParameter(function)))
        return emitError(function.getLoc(), "cannot add a tensor map");
    }
    kernel.tensorMaps[op] =
        function.getArgument(manifest.parameters.size() + index);
    return success();
  });
  return failure(result.wasInterrupted());
}
