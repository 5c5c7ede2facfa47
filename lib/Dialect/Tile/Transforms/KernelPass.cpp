//===- KernelPass.cpp - What every pass does for each kernel --------------===//

#include "KernelPass.h"

#include "mlir/IR/RegionKindInterface.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

/// Passes follow values back to their origins, which a cycle does not have.
static LogicalResult checkIsAcyclic(Operation *kernel) {
  WalkResult result = kernel->walk([](Region *region) -> WalkResult {
    if (!mayBeGraphRegion(*region))
      return success();
    Operation *op = region->getParentOp();
    return emitError(op->getLoc(), "'")
           << op->getName()
           << "' is not supported in a kernel, since its ops may have no "
              "order; move it out";
  });
  return failure(result.wasInterrupted());
}

LogicalResult tile::detail::rewriteKernels(Operation *root,
                                           KernelRewrite rewrite) {
  bool isValid = true;
  for (FunctionOpInterface kernel : getKernels(root)) {
    FailureOr<Target> target = getTarget(kernel);
    if (failed(target) || failed(checkIsAcyclic(kernel)))
      return failure();
    kernel->removeAttr(kSynchronizedAttrName);
    isValid &= succeeded(rewrite(kernel, *target));
  }
  return success(isValid);
}
