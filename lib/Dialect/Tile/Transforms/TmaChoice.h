//===- TmaChoice.h - Which copies are best done by TMA ----------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_TMACHOICE_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_TMACHOICE_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

/// Decides for the copies of one kernel, before their buffers have layouts. It
/// keeps for each allocation the layouts that serve all that go by TMA.
class TmaChoice {
public:
  TmaChoice(mlir::Operation *kernel, const KernelAnalysis &analysis,
            const Target &target);

  /// Whether `copy`, which leaves the choice open, should go by TMA. The error
  /// says why TMA is not legal, or not safe to count on.
  Expected<bool> choose(GlobalAccessOp copy);

private:
  struct Allocation {
    /// Whether it is filled in a loop that has a dot.
    bool feedsDot = false;
    /// Whether one of those is a dot by mma.sync.
    bool feedsMmaSync = false;
    /// Whether a copy into it names its threads or its instruction.
    bool isCopiedByThreads = false;
    /// The layout on it or on a view of it.
    mlir::Attribute written;
    SmallVector<mlir::Operation *, 0> threadAccesses;
    /// Empty until a copy is known to go by TMA.
    SmallVector<mlir::Attribute, 0> layouts;
  };

  void survey(mlir::Operation *op);
  SmallVector<mlir::Attribute, 0> getLayouts(GlobalAccessOp copy,
                                             const BufferSource &source) const;
  bool hasConflicts(AllocOp allocation, mlir::Attribute layout) const;
  Expected<bool> narrow(GlobalAccessOp copy, bool isForced);

  const KernelAnalysis &analysis;
  Target target;
  bool canTakeMaps;
  llvm::DenseSet<mlir::Operation *> loopsWithDots, loopsWithMmaSync;
  llvm::DenseMap<mlir::Operation *, Allocation> allocations;
};

/// Whether `copy` reads elements outside its memref as anything but zero bits.
bool mayHaveFill(mlir::Operation *copy);

/// Whether no `gpu.launch_func` starts `kernel`. It cannot pass tensor maps.
bool canTakeTensorMaps(mlir::Operation *kernel);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_TMACHOICE_H
