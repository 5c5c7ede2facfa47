//===- Clusters.cpp - The clusters that a kernel asks for -----------------===//

#include "tile/Dialect/Tile/IR/Clusters.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

FailureOr<ClusterShape> tile::getClusterShape(Operation *kernel) {
  ClusterShape shape = {1, 1, 1};
  auto function = dyn_cast<gpu::GPUFuncOp>(kernel);
  if (!function || !function.getKnownClusterSize())
    return shape;
  ArrayRef<int32_t> sizes = *function.getKnownClusterSize();
  int64_t numBlocks = 1;
  for (auto [extent, size] : llvm::zip(shape, sizes)) {
    extent = size;
    numBlocks *= size;
    if (numBlocks < 1 || numBlocks > kMaxBlocksPerCluster)
      return emitError(kernel->getLoc())
             << "expected a cluster of 1 to " << kMaxBlocksPerCluster
             << " blocks, got [" << sizes << "]; change known_cluster_size";
  }
  return shape;
}
