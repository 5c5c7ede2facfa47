//===- TokenFlow.h - Where copies are waited for ----------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_TOKENFLOW_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_TOKENFLOW_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "llvm/ADT/SetVector.h"

namespace tile::ordering {

/// The most TMA loads in flight, which is the width of a mask of mbarriers.
constexpr unsigned kMaxMbarriers = 32;

inline bool isToken(mlir::Value value) {
  return isa<TokenType>(value.getType());
}

/// The kind of group that an `async_copy` or an `async_store` joins. None for a
/// TMA load, which signals an mbarrier.
std::optional<CopyGroup> getCopyGroup(mlir::Operation *copy);

/// All that is waited for at one point of a kernel.
struct Waits {
  using Allocations = llvm::SmallSetVector<mlir::Value, 2>;

  struct Groups {
    /// The newest groups to leave in flight. None if there is no wait.
    std::optional<unsigned> pending;
    Allocations allocations;
  };
  struct Load {
    mlir::Value token;
    /// If this token stands for the same copy, the copy stays in flight.
    mlir::Value unless;
    Allocations allocations;
  };

  /// By `CopyGroup`. Stores only finish reading their buffers.
  Groups groups[2];
  /// The newest stores that need not finish writing. None if no store must.
  std::optional<unsigned> pendingWrites;
  SmallVector<Load, 2> loads;
};

struct WaitPlan {
  /// What an `async_wait` comes to, and the drains, by the op that they
  /// precede.
  llvm::DenseMap<mlir::Operation *, Waits> waitsBefore;
  /// The most TMA loads that may be in flight at once.
  unsigned numMbarriers = 0;
};

/// Follows the tokens of `kernel`. They may pass only through `arith.select`,
/// `scf.for`, `scf.while` and branches that have every region.
WaitPlan planWaits(mlir::Operation *kernel);

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_TOKENFLOW_H
