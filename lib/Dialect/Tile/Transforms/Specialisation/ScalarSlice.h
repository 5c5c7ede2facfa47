//===- ScalarSlice.h - The scalar code that ops need ------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_SCALARSLICE_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_SCALARSLICE_H

#include "../Pipelining/Lookahead.h"

namespace tile::detail {

/// All that decides whether some ops run, and with which scalars and memrefs.
/// Loops and branches belong to it with only the values that it needs of them.
class ScalarSlice {
public:
  /// Adds `op` and what it needs, apart from allocations.
  void add(mlir::Operation *op);

  ArrayRef<mlir::Operation *> getOps() const { return ops.getArrayRef(); }

  bool contains(mlir::Operation *op) const { return ops.contains(op); }

  /// Clones the slice's part of `block`.
  void clone(mlir::OpBuilder &builder, mlir::Block &block,
             mlir::IRMapping &mapping) const;

private:
  void addValue(mlir::Value value);
  void addOp(mlir::Operation *op);
  void cloneControl(mlir::OpBuilder &builder, mlir::Operation *op,
                    mlir::IRMapping &mapping) const;

  llvm::SetVector<mlir::Operation *> ops;
  llvm::SetVector<mlir::Value> values;
  /// The values that `addValue` has followed.
  size_t numFollowed = 0;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SPECIALISATION_SCALARSLICE_H
