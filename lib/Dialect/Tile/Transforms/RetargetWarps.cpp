//===- RetargetWarps.cpp - From 64 lanes to 32 ----------------------------===//

#include "KernelPass.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileAttrs.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Hardware/Target.h"
#include "tile/Plan/SplitWarps.h"

namespace tile {
#define GEN_PASS_DEF_RETARGETWARPSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static bool hasThreadLayout(Operation *op) {
  auto isLaidOut = [](Type type) {
    return isa_and_present<ThreadLayoutAttr>(getLayoutAttr(type));
  };
  return op->hasAttr("layout") ||
         llvm::any_of(op->getOperandTypes(), isLaidOut) ||
         llvm::any_of(op->getResultTypes(), isLaidOut);
}

static LogicalResult retarget(FunctionOpInterface kernel, const Target &) {
  if (getWarpSize(kernel) == kWarpSize)
    return success();
  MLIRContext *context = kernel.getContext();
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ThreadLayoutAttr layout) -> Attribute {
    const LayoutSpec *spec = getLayoutSpec(layout);
    return spec ? getLayoutAttr(context, splitWarps(*spec)) : layout;
  });
  // Another dialect's layout has a matrix, and so a spec, only on a shape.
  replacer.addReplacement([&](RankedTensorType tile) -> std::optional<Type> {
    Attribute layout = tile.getEncoding();
    if (getLayoutSpec(layout) || !isa_and_present<ThreadLayoutAttr>(layout))
      return std::nullopt;
    auto threads =
        llvm::expectedToOptional(getThreadLayout(layout, tile.getShape()));
    return threads ? withLayout(tile, getLayoutAttr(context, *threads)) : tile;
  });
  // The replacer does not look into the type of a constant.
  replacer.addReplacement([&](DenseElementsAttr value) -> Attribute {
    return value.reshape(cast<ShapedType>(replacer.replace(value.getType())));
  });
  replacer.recursivelyReplaceElementsIn(kernel, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  unsigned numWarps = getNumWarps(kernel);
  kernel->setAttr(kNumWarpsAttrName,
                  Builder(context).getI64IntegerAttr(2 * numWarps));
  kernel->removeAttr(kWarpSizeAttrName);
  emitRemark(kernel.getLoc())
      << "each warp of 64 lanes becomes two of 32: tile.num_warps " << numWarps
      << " becomes " << 2 * numWarps
      << ", and each layout's highest lane bit a warp bit";
  kernel.walk([](Operation *op) {
    if (isKept(op) && hasThreadLayout(op))
      emitRemark(op->getLoc(), "the layouts change in spite of tile.keep, "
                               "because the GPU has no warps of 64 lanes");
  });
  return success();
}

/// The two sides of a call would no longer agree on the types.
static LogicalResult checkPassesNoLayouts(Operation *root) {
  WalkResult result = root->walk([](CallOpInterface call) -> WalkResult {
    if (!hasThreadLayout(call))
      return success();
    return emitError(call.getLoc(), "cannot retarget a call that passes tiles "
                                    "with layouts; inline it, with --inline");
  });
  return failure(result.wasInterrupted());
}

namespace {
struct RetargetWarpsPass
    : tile::impl::RetargetWarpsPassBase<RetargetWarpsPass> {
  void runOnOperation() override {
    bool hasWideWarps =
        llvm::any_of(getKernels(getOperation()), [](Operation *kernel) {
          return getWarpSize(kernel) != kWarpSize;
        });
    if ((hasWideWarps && failed(checkPassesNoLayouts(getOperation()))) ||
        failed(tile::detail::rewriteKernels(getOperation(), retarget)))
      signalPassFailure();
  }
};
} // namespace
