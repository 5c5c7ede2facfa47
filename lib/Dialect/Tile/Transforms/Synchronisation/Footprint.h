//===- Footprint.h - The memory that an op touches --------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_FOOTPRINT_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_FOOTPRINT_H

#include "IndexForm.h"

namespace tile::ordering {

/// Whether at most one region of `op` runs, once.
bool isBranch(mlir::Operation *op);

/// The buffers and memrefs whose contents `op` itself reads or writes, or keeps
/// in use. Views and control flow have none.
SmallVector<mlir::Value, 2> getAccessedMemory(mlir::Operation *op);

/// Whether `op` may write `memory`, which it accesses.
bool mayWrite(mlir::Operation *op, mlir::Value memory);

/// Whether both are atomics that give the same result in either order.
bool areLikeAtomics(mlir::Operation *first, mlir::Operation *second);

/// A superset of the elements of a buffer or a memref that an op touches.
struct Footprint {
  /// The indices `first + i * step` for `i < count`.
  struct Span {
    IndexForm first;
    int64_t count = 1;
    int64_t step = 1;
  };
  struct Place {
    /// The allocation or the argument. Null if it could be any.
    mlir::Value root;
    /// The root or a view of it.
    mlir::Value base;
    /// One for each dimension of `base`, or none for all of it.
    SmallVector<Span, 3> spans;
  };

  bool isShared() const { return isa<SharedType>(memory.getType()); }

  /// The op's operand.
  mlir::Value memory;
  /// More than one where control flow chooses.
  SmallVector<Footprint::Place, 1> places;
};

/// Finds and compares the footprints of one kernel.
class Footprints {
public:
  Footprints(mlir::Operation *kernel, const KernelAnalysis &analysis);

  /// What `op` touches of its operand `memory`.
  Footprint get(mlir::Operation *op, mlir::Value memory);

  /// Whether the two may have a byte in common. Allocations that have no
  /// offsets yet share none.
  bool mayOverlap(const Footprint &earlier, const Footprint &later,
                  const Lag &lag) const;

  /// Whether two indices are the same at the two times.
  bool isSameIndex(mlir::Value earlier, mlir::Value later, const Lag &lag);

private:
  Footprint getOfBuffer(mlir::Operation *op, mlir::Value buffer);
  Footprint getOfMemref(mlir::Operation *op, mlir::Value memref);
  void narrow(Footprint::Span &span, mlir::OpFoldResult offset, int64_t step);

  const KernelAnalysis &analysis;
  IndexForms forms;
  bool argumentsMayAlias;
  mlir::Operation *kernel;
  llvm::DenseMap<mlir::Value, int64_t> allocationBytes;
  /// The arrays with a view whose indices do not tell elements apart.
  llvm::SmallDenseSet<mlir::Value> overlappingRoots;
};

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_FOOTPRINT_H
