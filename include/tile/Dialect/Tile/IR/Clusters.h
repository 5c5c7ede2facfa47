//===- Clusters.h - The clusters that a kernel asks for ---------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_CLUSTERS_H
#define TILE_DIALECT_TILE_IR_CLUSTERS_H

#include "mlir/IR/Operation.h"

namespace tile {

/// The blocks of a cluster along x, y and z.
using ClusterShape = std::array<unsigned, 3>;

/// The `known_cluster_size` of `kernel`, or ones. Fails with an error if that
/// is a size that not every GPU with clusters can run.
mlir::FailureOr<ClusterShape> getClusterShape(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_CLUSTERS_H
