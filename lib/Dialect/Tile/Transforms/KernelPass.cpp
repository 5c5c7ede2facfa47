//===- KernelPass.cpp - What every pass does for each kernel --------------===//

#include "KernelPass.h"

#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

LogicalResult tile::detail::rewriteKernels(Operation *root,
                                           KernelRewrite rewrite) {
  bool isValid = true;
  for (FunctionOpInterface kernel : getKernels(root)) {
    FailureOr<Target> target = getTarget(kernel);
    if (failed(target))
      return failure();
    kernel->removeAttr(kSynchronizedAttrName);
    isValid &= succeeded(rewrite(kernel, *target));
  }
  return success(isValid);
}
