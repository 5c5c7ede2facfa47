//===- PerThreadOps.cpp - Code that threads run apart ---------------------===//

#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

llvm::DenseSet<Operation *> tile::findPerThreadOps(Operation *kernel) {
  llvm::SetVector<Operation *> found;
  kernel->walk([&](Operation *op) {
    if (isa<gpu::ThreadIdOp, gpu::LaneIdOp, gpu::GlobalIdOp, gpu::SubgroupIdOp>(
            op))
      found.insert(op);
  });
  for (size_t next = 0; next < found.size(); ++next) {
    Operation *op = found[next];
    found.insert_range(op->getUsers());
    if (op->hasTrait<OpTrait::IsTerminator>() && op->getParentOp() != kernel)
      found.insert(op->getParentOp());
    for (Region &region : op->getRegions())
      found.insert_range(llvm::make_pointer_range(region.getOps()));
  }
  return {found.begin(), found.end()};
}
