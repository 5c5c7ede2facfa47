//===- StagedCopies.h - The copies that can fill a ring ---------*- C++ -*-===//
//
// A loop whose every trip allocates a buffer, fills it and reads it needs no
// ring to be right, but may have one:
//
//   scf.for %k = ... {
//     %buffer = tile.alloc
//     %token = tile.async_copy %a[%m, %k], %buffer
//     tile.async_wait %token
//     ... reads of %buffer ...
//   }
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGEDCOPIES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGEDCOPIES_H

#include "Lookahead.h"
#include "tile/Support/Limits.h"

namespace tile::detail {

/// All that touches an allocation, through any view.
struct BufferUsers {
  explicit BufferUsers(AllocOp allocation);

  SmallVector<AsyncCopyOp, 1> copies;
  SmallVector<mlir::Operation *> readers;
  /// One that does anything else, if there is any.
  mlir::Operation *other = nullptr;
};

/// The wait of `copy`, if that is its token's only use and in the same block.
AsyncWaitOp getWait(mlir::Operation *copy);

/// The three ops are directly in the loop's body. Copies may share a wait.
struct StagedCopy {
  /// Takes the copy out of its wait, which goes if it has no other.
  void dropWait();

  AllocOp allocation;
  AsyncCopyOp copy;
  AsyncWaitOp wait;
};

/// The copies of `loop`, in order, that may start in an earlier trip. Several
/// may fill one buffer, and it may be allocated before the loop if each trip
/// overwrites it all. `refuse` learns of the loop's other copies.
SmallVector<StagedCopy>
findStagedCopies(mlir::scf::ForOp loop, const KernelAnalysis &analysis,
                 llvm::function_ref<void(AsyncCopyOp, Obstacle)> refuse = {});

/// Moves the allocations of those copies into `loop`, and returns the copies.
SmallVector<StagedCopy>
sinkStagedBuffers(mlir::scf::ForOp loop, const KernelAnalysis &analysis,
                  llvm::function_ref<void(AsyncCopyOp, Obstacle)> refuse = {});

/// The `tile.stages` of `loop`, if it has one.
std::optional<int64_t> getWrittenStages(mlir::scf::ForOp loop);

/// Whether `loop` asks for several stages, or does not say and repeats a dot.
bool wantsStages(mlir::scf::ForOp loop);

/// A ring of `numStages` buffers like `buffer`, whose stages are aligned as TMA
/// and wgmma need. Null if it has none, which is never so of a staged copy's.
SharedType getRingType(SharedType buffer, int64_t numStages);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGEDCOPIES_H
