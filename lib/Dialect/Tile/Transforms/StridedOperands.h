//===- StridedOperands.h - Narrow elements that must be turned --*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_STRIDEDOPERANDS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_STRIDEDOPERANDS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile::detail {

/// Traces the operands of dots back through registers and buffers to memory.
class StridedOperands {
public:
  StridedOperands(mlir::Operation *kernel, const KernelAnalysis &analysis);

  /// Whether a tile or buffer is known to come, on some path, from memory whose
  /// elements have at most 8 bits and are not contiguous along `dim`.
  bool isStrided(mlir::Value value, unsigned dim);

private:
  /// A dimension of a tile or of a buffer.
  using Axis = std::pair<mlir::Value, unsigned>;

  bool visitTile(Axis axis, SmallVectorImpl<Axis> &work) const;
  bool visitBuffer(Axis axis, SmallVectorImpl<Axis> &work) const;

  /// A copy or a `tile.local_store`, and the dimension of the allocation that
  /// each of its own is.
  struct Writer {
    mlir::Operation *op;
    SmallVector<unsigned, 4> dims;
  };

  const KernelAnalysis &analysis;
  llvm::DenseMap<mlir::Operation *, SmallVector<Writer, 1>> writers;
  /// What has been traced to its end, and is not strided.
  llvm::DenseSet<Axis> cleared;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_STRIDEDOPERANDS_H
