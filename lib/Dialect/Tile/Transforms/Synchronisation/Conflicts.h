//===- Conflicts.h - Which accesses must be ordered -------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_CONFLICTS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_CONFLICTS_H

#include "Footprint.h"
#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"
#include "tile/Hardware/Target.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile::ordering {

/// What lies, or must lie, between two accesses. Each includes those before it.
enum class Ordering : uint8_t {
  None,
  Barrier,
  /// A proxy fence, and a barrier after it.
  SharedFence,
  GlobalFence,
};

/// A read or a write of one operand of an op.
struct Access {
  mlir::Operation *op;
  Footprint footprint;
  bool isWrite;
  /// The one thread that touches each element, if there is only one and it is
  /// known. Equal maps are equal layouts.
  std::optional<ThreadLayout> owners;
  /// The coordinate bits of the allocation that say which warpgroup touches an
  /// element. Empty if there are none, or if no barrier would gain from them.
  BitMatrix warpgroups = {};
};

/// Whether each element that both touch is touched by one warpgroup only.
bool haveSameWarpgroups(const Access &earlier, const Access &later);

/// Says what program order asks of each pair of a kernel's accesses.
class Conflicts {
public:
  Conflicts(mlir::Operation *kernel, const Target &target);

  /// Whether `op` is scalar code that each thread runs in its own way. No
  /// barrier may go inside it.
  bool isPerThread(mlir::Operation *op) const {
    return perThreadOps.contains(op);
  }

  /// The accesses of `op` itself, and of the ops in it if it is per thread, but
  /// for reads of arguments that nothing writes.
  SmallVector<Access, 1> getAccesses(mlir::Operation *op);

  /// What must lie between the end of `earlier` and the start of `later`.
  Ordering getNeed(const Access &earlier, const Access &later, const Lag &lag);

  /// A bound on `getNeed` for any earlier access.
  Ordering getMaxNeed(const Access &later) const;

private:
  std::optional<ThreadLayout> getOwners(mlir::Operation *op,
                                        mlir::Value memory) const;
  BitMatrix getWarpgroups(mlir::Operation *op, mlir::Value memory) const;
  bool haveSameThreads(const Access &earlier, const Access &later,
                       const Lag &lag);

  Target target;
  KernelAnalysis analysis;
  Footprints footprints;
  PerThreadOps perThreadOps;
  /// The arguments that any op writes, and that TMA does. Null stands for all.
  llvm::SmallDenseSet<mlir::Value> written, writtenByTma;
  /// The allocations of which each warpgroup stores its own part.
  llvm::SmallDenseSet<mlir::Value> storedInParts;
};

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_CONFLICTS_H
