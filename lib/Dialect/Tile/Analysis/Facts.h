//===- Facts.h - The fixed point behind KernelAnalysis ----------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_ANALYSIS_FACTS_H
#define TILE_LIB_DIALECT_TILE_ANALYSIS_FACTS_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "llvm/ADT/SetVector.h"

namespace tile {

/// What holds for a value on every path. Its type says which fields count.
struct Facts {
  /// Of an integer, at the integer's own width.
  llvm::KnownBits bits;
  KnownMemref memref;
  SmallVector<mlir::Value, 1> roots;
  /// Of a buffer; empty if it is unknown.
  SmallVector<BufferSource, 1> sources;

  /// Keeps only what also holds for `other`. Returns whether that is less.
  bool join(const Facts &other);
};

/// The facts of all scalar integers, memrefs and buffers of a kernel.
///
/// Upstream's dataflow solver leaves the values of dead code without a state,
/// and passes must still compile that code. This one assumes that every region
/// may run.
class FactTable {
public:
  explicit FactTable(mlir::Operation *kernel);

  /// For a value that it has not seen, what the type alone says.
  Facts lookup(mlir::Value value) const;

private:
  void update(mlir::Value value, const Facts &next);
  void visit(mlir::Operation *op);
  Facts evaluate(mlir::OpResult result) const;
  llvm::KnownBits evaluateInteger(mlir::Operation *op) const;
  llvm::KnownBits getIndex(mlir::OpFoldResult index) const;
  Facts evaluateBuffer(mlir::Operation *op) const;

  llvm::DenseMap<mlir::Value, Facts> table;
  llvm::SetVector<mlir::Operation *> worklist;
};

} // namespace tile

#endif // TILE_LIB_DIALECT_TILE_ANALYSIS_FACTS_H
