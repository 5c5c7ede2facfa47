//===- TensorMaps.cpp - The tensor maps of a kernel's copies --------------===//

#include "TensorMaps.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Dialect/Tile/Analysis/HostView.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;
using Kind = HostExpr::Kind;

static unsigned getElementBits(GlobalAccessOp op) {
  return getStorageBits(op.getMemref().getType().getElementType());
}

SmallVector<MapDim> tile::getMapDims(GlobalAccessOp op, const TmaPlan &plan,
                                     const TmaGrid &grid) {
  unsigned numLeading = op.getIndices().size() - grid.box.size();
  unsigned inner = grid.order.front();
  // Packed elements go as bytes.
  int64_t perByte = std::max(1u, 8 / getElementBits(op));
  SmallVector<MapDim> dims = {
      {numLeading + inner, perByte,
       (plan.fold ? plan.fold : grid.box[inner]) / perByte, plan.fold != 0}};
  for (unsigned dim : llvm::drop_begin(grid.order)) {
    int64_t unit = dim == inner ? plan.fold : 1;
    dims.push_back({numLeading + dim, unit, grid.box[dim] / unit});
  }
  for (unsigned dim : llvm::reverse(llvm::seq(numLeading)))
    dims.push_back({dim});
  return dims;
}

static HostExpr getConstant(int64_t value) { return {Kind::Constant, value}; }

/// `value * factor / divisor`, where one of the two is 1.
static HostExpr scale(HostExpr value, int64_t factor, int64_t divisor) {
  if (divisor > 1)
    return combine(Kind::Div, std::move(value), getConstant(divisor));
  return combine(Kind::Mul, std::move(value), getConstant(factor));
}

static TensorMap getTensorMap(GlobalAccessOp op, const TmaPlan &plan,
                              const TmaGrid &grid) {
  HostView view = *getHostView(op.getMemref());
  unsigned bits = getElementBits(op);
  auto toBytes = [&](const HostExpr &elements) {
    return scale(elements, bits / 8, 8 / bits);
  };
  TensorMap map;
  map.argument = view.argument;
  map.offsetBytes = toBytes(view.offset);
  map.elementBytes = llvm::divideCeil(bits, 8);
  map.swizzleBytes = plan.swizzleBytes;
  map.format = getTmaFormat(op);
  for (auto [position, dim] : llvm::enumerate(getMapDims(op, plan, grid))) {
    map.sizes.push_back(dim.isRun ? getConstant(dim.box)
                                  : scale(view.sizes[dim.dim], 1, dim.unit));
    if (position > 0)
      map.strideBytes.push_back(dim.unit > 1 ? getConstant(dim.unit * bits / 8)
                                             : toBytes(view.strides[dim.dim]));
    map.box.push_back(dim.box);
    map.elementStrides.push_back(1);
  }
  return map;
}

/// The parameter of `map`, which is added if it is new.
static FailureOr<Value>
getParameter(TensorMap map, FunctionOpInterface function, Manifest &manifest) {
  size_t index =
      llvm::find(manifest.tensorMaps, map) - manifest.tensorMaps.begin();
  if (index == manifest.tensorMaps.size()) {
    manifest.tensorMaps.push_back(std::move(map));
    if (failed(function.insertArgument(
            function.getNumArguments(),
            LLVM::LLVMPointerType::get(function.getContext()), DictionaryAttr(),
            function.getLoc())))
      return emitError(function.getLoc(), "cannot add a tensor map");
  }
  return Value(function.getArgument(manifest.parameters.size() + index));
}

/// The first use of a map would otherwise wait for it to come from memory.
static void prefetch(FunctionOpInterface function, ValueRange maps) {
  auto builder = OpBuilder::atBlockBegin(&function.getFunctionBody().front());
  Emitter emitter(builder, function.getLoc());
  emitter.emitIf(emitter.isFirstThread(), [&] {
    for (Value map : maps)
      emitter.create<NVVM::PrefetchOp>(NVVM::PrefetchCacheLevelAttr(),
                                       NVVM::CacheEvictionPriorityAttr(), map,
                                       /*predicate=*/Value(),
                                       /*tensormap=*/true);
  });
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
    if (!plan) {
      std::string reason = toString(plan.takeError());
      if (op->hasAttr(kMayFallBackAttrName))
        return success();
      return emitError(op.getLoc(), "cannot copy with TMA: ") << reason;
    }
    if (plan->isBulk)
      return success();
    for (const TmaGrid &grid : plan->grids) {
      FailureOr<Value> map =
          getParameter(getTensorMap(op, *plan, grid), function, manifest);
      if (failed(map))
        return failure();
      kernel.tensorMaps[op].push_back(*map);
    }
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  if (!manifest.tensorMaps.empty())
    prefetch(function,
             function.getArguments().take_back(manifest.tensorMaps.size()));
  return success();
}
