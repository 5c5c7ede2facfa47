//===- Kernel.cpp - What surrounds a tile op ------------------------------===//

#include "tile/Dialect/Tile/IR/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Visitors.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

static bool isKernel(FunctionOpInterface function) {
  if (function.isExternal() || function->hasAttr(kManifestAttrName))
    return false;
  return function->hasAttr(kNumWarpsAttrName) ||
         function
             ->walk([](Operation *op) {
               return isa_and_present<TileDialect>(op->getDialect())
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             })
             .wasInterrupted();
}

SmallVector<FunctionOpInterface> tile::getKernels(Operation *root) {
  SmallVector<FunctionOpInterface> kernels;
  root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (isKernel(function))
      kernels.push_back(function);
    return WalkResult::skip();
  });
  return kernels;
}

static unsigned getEnclosing(Operation *op, StringRef name, unsigned fallback) {
  for (; op; op = op->getParentOp())
    if (auto value = op->getAttrOfType<IntegerAttr>(name))
      return value.getValue().getLimitedValue(UINT_MAX);
  return fallback;
}

unsigned tile::getNumWarps(Operation *op) {
  if (op && op->getParentOfType<ProducerWarpOp>())
    return 1;
  return getEnclosing(op, kNumWarpsAttrName, 4);
}

unsigned tile::getWarpSize(Operation *op) {
  return getEnclosing(op, kWarpSizeAttrName, 32);
}

unsigned tile::getBlocksPerCluster(Operation *op) {
  while (op && !isa<gpu::GPUFuncOp>(op))
    op = op->getParentOp();
  int64_t numBlocks = 1;
  // A size that `getClusterShape` refuses must do no harm before it does.
  if (auto function = cast_if_present<gpu::GPUFuncOp>(op))
    for (int32_t size :
         function.getKnownClusterSize().value_or(ArrayRef<int32_t>()))
      numBlocks =
          std::clamp<int64_t>(numBlocks * size, 1, kMaxBlocksPerCluster);
  return numBlocks;
}

StringRef tile::getAtomicReduction(Operation *op) {
  if (isa<AtomicAddOp>(op))
    return "add";
  if (!isa<AtomicReduceOp, AsyncStoreOp, TmaStoreOp>(op))
    return {};
  auto name = op->getAttrOfType<StringAttr>("reduce");
  return name ? name.getValue() : StringRef();
}

bool tile::isKept(Operation *op) { return op->hasAttr(kKeepAttrName); }
