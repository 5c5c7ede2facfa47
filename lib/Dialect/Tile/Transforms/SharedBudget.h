//===- SharedBudget.h - The shared memory that scratch may take -*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SHAREDBUDGET_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SHAREDBUDGET_H

#include "ProgramOrder.h"
#include "Queries.h"
#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"
#include "tile/Plan/Reduction.h"

namespace tile::detail {

/// The `tile.shared_bytes` of `kernel`, which no new buffer may take.
int64_t getReservedBytes(mlir::Operation *kernel);

/// Estimates what those and a kernel's buffers leave of the target's shared
/// memory. A buffer counts from its allocation to its last use or its last
/// copy's wait.
class SharedBudget {
public:
  /// The allocations in `ignored` do not count.
  SharedBudget(mlir::Operation *kernel, const KernelAnalysis &analysis,
               const Target &target, ArrayRef<mlir::Operation *> ignored = {});

  /// The bytes that are free at `op`. An op that is newer than this object gets
  /// the figure of the next op in its block that is not.
  unsigned getFreeBytes(mlir::Operation *op) const;

  /// How many of them scratch should take at most.
  unsigned getScratchBytes(mlir::Operation *op) const;

  /// The bytes that stay free throughout `scope` if its ops also get the least
  /// scratch that serves them well.
  int64_t getSpareBytes(mlir::Operation *scope) const;

  /// Must be called before `op` is erased.
  void forget(mlir::Operation *op) { positions.erase(op); }

private:
  unsigned findEnd(AllocOp allocation, mlir::Operation *user) const;

  Target target;
  Positions positions;
  std::vector<int64_t> freeBytes;
};

/// The scratch of a reduction or a scan whose sources have `layout`.
template <typename CombineOp>
int64_t countCombineBytes(CombineOp op, const ThreadLayout &layout) {
  auto plan = isa<ScanOp>(op) ? planScan : planReduce;
  return plan(getSeparableLayout(layout, op.getDim()), op.getDim(),
              llvm::map_to_vector(op.getSources(), getElementBits))
      .scratchBytes;
}

/// The scratch that `op`, whose tiles have layouts, needs. A conversion takes
/// rounds to stay within `maxBytes` if it can.
int64_t countScratchBytes(ScratchOp op, unsigned maxBytes,
                          const Target &target);

/// Says that `kernel` needs more shared memory than `target` has, and lists its
/// buffers. Of the bytes `needed`, those `reserved` belong to none of them.
mlir::LogicalResult refuseSharedBytes(mlir::Operation *kernel, int64_t needed,
                                      int64_t reserved, const Target &target);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SHAREDBUDGET_H
