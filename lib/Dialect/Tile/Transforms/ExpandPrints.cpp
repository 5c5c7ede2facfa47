//===- ExpandPrints.cpp - Prints tiles through buffers --------------------===//

#include "KernelPass.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_EXPANDPRINTSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static void expandPrint(PrintOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getValue().getType());
  if (!type)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value buffer = AllocOp::create(
      builder, SharedType::get(type.getShape(), type.getElementType()));
  auto store = LocalStoreOp::create(builder, op.getValue(), buffer);
  if (isKept(op))
    store->setAttr(kKeepAttrName, builder.getUnitAttr());
  op.getValueMutable().assign(buffer);
}

static LogicalResult expandPrints(FunctionOpInterface kernel, const Target &) {
  kernel.walk(expandPrint);
  return success();
}

namespace {
struct ExpandPrints : tile::impl::ExpandPrintsPassBase<ExpandPrints> {
  void runOnOperation() override {
    if (failed(tile::detail::rewriteKernels(getOperation(), expandPrints)))
      signalPassFailure();
  }
};
} // namespace
