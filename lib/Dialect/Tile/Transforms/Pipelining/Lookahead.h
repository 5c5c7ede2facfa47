//===- Lookahead.h - What a loop can do trips ahead -------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOKAHEAD_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOKAHEAD_H

#include "../Synchronisation/Footprint.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tile::detail {

/// What keeps a load or a copy from starting in an earlier trip.
struct Obstacle {
  mlir::Operation *op;
  /// A clause in which "this" is `op`.
  StringRef reason;
};

/// Says in a remark that `read`, whose loop asks for stages, gets none.
void explainObstacle(mlir::Operation *read, const Obstacle &obstacle);

/// The part of a loop that some of its values follow from.
struct LoopSlice {
  /// Ops directly in the body, in order.
  SmallVector<mlir::Operation *> ops;
  /// Positions among the loop's `iter_args`, in order.
  SmallVector<unsigned> carried;
};

/// What `values` need of `loop`, in their own trip and in all earlier ones.
LoopSlice getLoopSlice(mlir::scf::ForOp loop, mlir::ValueRange values);

/// Whether `op` may run for a trip that does not exist, on any operands.
bool canSpeculate(mlir::Operation *op);

/// The writes to global memory that a read would overtake by starting early.
class GlobalWrites {
public:
  /// `scope` is an `scf.for`, whose reads would start in an earlier trip or
  /// before it, or a kernel, whose reads would start at any time.
  GlobalWrites(mlir::Operation *scope, const KernelAnalysis &analysis);

  /// A write that must come before `read`, which is in the scope and whose
  /// first operand is a memref.
  std::optional<Obstacle> findOvertaken(mlir::Operation *read);

private:
  struct Write {
    mlir::Operation *op;
    mlir::Value memref;
    /// The op of the loop's body that is or holds it. Null if it need not
    /// belong to a trip of the loop's present run.
    mlir::Operation *place;
  };

  mlir::Operation *scope, *kernel;
  SmallVector<Write> writes;
  /// Made only if there are writes.
  std::optional<ordering::Footprints> footprints;
};

/// Decides which reads of global memory may run ahead of their trip.
class Lookahead {
public:
  Lookahead(mlir::scf::ForOp loop, const KernelAnalysis &analysis)
      : loop(loop), writes(loop, analysis) {}

  /// `read` is a load or a copy directly in the loop's body. It may run ahead
  /// if nothing writes its window, and if its operands are scalars that follow
  /// from the counter and from memory that nothing writes.
  std::optional<Obstacle> findObstacle(GlobalAccessOp read);

  mlir::scf::ForOp loop;

private:
  std::optional<Obstacle> checkScalarOp(mlir::Operation *op);

  GlobalWrites writes;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOKAHEAD_H
