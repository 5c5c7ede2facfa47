//===- Barriers.h - Barriers, mbarriers, groups and fences ------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_BARRIERS_H
#define TILE_LIB_CONVERSION_TILETONVVM_BARRIERS_H

#include "Patterns.h"

namespace tile {

constexpr unsigned kWarpgroupSize = kWarpsPerWarpgroup * kWarpSize;

/// Named barriers. 0 is the block's, then comes that of the warps beside a
/// producer, and then one for each warpgroup.
constexpr unsigned kOwnBarrier = 1;
constexpr unsigned kFirstWarpgroupBarrier = 2;

/// `bar.sync id, numThreads`.
void emitNamedBarrier(Emitter &emitter, mlir::Value id, unsigned numThreads);

/// Orders the thread's plain accesses before later ones by TMA and wgmma.
void emitProxyFence(Emitter &emitter, bool coversGlobal);

/// The address of mbarrier `slot` of the `mbarriers` that `op` takes.
mlir::FailureOr<mlir::Value> getMbarrier(mlir::Operation *op,
                                         mlir::Value mbarriers,
                                         mlir::ValueRange lowered, Int slot,
                                         Emitter &emitter,
                                         const KernelLowering &kernel);

/// The same shared `address` in another `block` of the cluster.
mlir::Value mapToBlock(Emitter &emitter, mlir::Value address, Int block);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_BARRIERS_H
