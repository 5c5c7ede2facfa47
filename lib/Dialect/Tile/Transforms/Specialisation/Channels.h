//===- Channels.h - The rings between the two roles -------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_CHANNELS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_CHANNELS_H

#include "../Pipelining/ChooseStages.h"

namespace tile::detail {

/// TMA loads of one block that fill one stage together.
struct Batch {
  /// In program order. Several may fill one buffer.
  SmallVector<StagedCopy, 2> copies;
  /// Whether each is the same in all blocks of the cluster.
  SmallVector<bool, 2> areMulticast;
  llvm::SmallSetVector<AllocOp, 2> allocations;
  /// The ops of the block that are, or hold, the first and the last read.
  mlir::Operation *firstRead = nullptr, *lastRead = nullptr;
  /// The same for the last read that is no wgmma's, if there is one.
  mlir::Operation *lastPlainRead = nullptr;
  /// The loop that asks for a ring, if the block is the body of one.
  mlir::scf::ForOp loop;
};

/// Batches that are alike and never in use together, and so share their rings.
struct Channel {
  SmallVector<Batch, 1> batches;
  int64_t numStages = 1;
};

/// The channels that `kernel` would have. If that is none, `whyNot` may say
/// what stands in the way.
mlir::FailureOr<SmallVector<Channel, 0>>
planChannels(mlir::FunctionOpInterface kernel, const Target &target,
             std::optional<Obstacle> &whyNot);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_CHANNELS_H
