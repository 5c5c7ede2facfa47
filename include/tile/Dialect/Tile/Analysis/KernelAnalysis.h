//===- KernelAnalysis.h - What is known of a kernel's values ----*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H
#define TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H

#include "mlir/Analysis/DataFlowFramework.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Plan/GlobalAccess.h"
#include "tile/Plan/SharedView.h"

namespace tile {

/// An allocation that a buffer value may view, and where.
struct BufferSource {
  AllocOp allocation;
  Window window;
};

/// Follows integers, memrefs and buffers through a kernel's ops, loops and
/// branches. It knows only the values that existed when it was made, and does
/// not depend on layouts, which may change under it.
class KernelAnalysis {
public:
  explicit KernelAnalysis(mlir::Operation *kernel);

  /// The known bits of a scalar integer, sign-extended to 64.
  llvm::KnownBits getKnownBits(mlir::Value integer) const;

  /// What is known of the window that `op` moves.
  GlobalView getGlobalView(GlobalAccessOp op) const;

  /// The arguments, or results of unknown ops, that `memref` may be a view of.
  SmallVector<mlir::Value> getRoots(mlir::Value memref) const;

  /// What `buffer` may view. More than one where control flow chooses; none if
  /// it comes from an op that the analysis does not know.
  SmallVector<BufferSource, 1> getSources(mlir::Value buffer) const;

  /// The addresses of `buffer` under its allocations' present layouts, or why
  /// its sources do not share one address map.
  Expected<SharedView> getSharedView(mlir::Value buffer) const;

private:
  mlir::DataFlowSolver solver;
};

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H
