//===- KernelAnalysis.h - What is known of a kernel's values ----*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H
#define TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H

#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Plan/GlobalAccess.h"
#include "tile/Plan/SharedView.h"

namespace tile {

/// An allocation that a buffer value may view, and where.
struct BufferSource {
  AllocOp allocation;
  Window window;
};

/// What is known of a memref, each number as 64 bits and in elements.
struct KnownMemref {
  /// A power of two that the address of a root's first element is a multiple
  /// of, in bytes.
  uint64_t rootAlignment = 1;
  /// The distance of the first element from that of its root.
  llvm::KnownBits offset{64};
  SmallVector<llvm::KnownBits, 2> sizes;
  SmallVector<llvm::KnownBits, 2> strides;

  bool operator==(const KnownMemref &other) const = default;
};

class FactTable;

/// Follows integers, memrefs and buffers through a kernel's ops, loops and
/// branches. It knows only the values that existed when it was made, and does
/// not depend on layouts, which may change under it.
class KernelAnalysis {
public:
  explicit KernelAnalysis(mlir::Operation *kernel);
  ~KernelAnalysis();

  /// The known bits of a scalar integer, sign-extended to 64.
  llvm::KnownBits getKnownBits(mlir::Value integer) const;

  KnownMemref getKnownMemref(mlir::Value memref) const;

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
  std::unique_ptr<FactTable> facts;
};

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_KERNELANALYSIS_H
