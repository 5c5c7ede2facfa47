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

/// Decides which reads of global memory may run ahead of their trip.
class Lookahead {
public:
  /// Reads may overtake all that is in `scope`: `loop`, or an op around it.
  Lookahead(mlir::scf::ForOp loop, mlir::Operation *scope,
            const KernelAnalysis &analysis);

  /// `read` is a load or a copy directly in the loop's body. It may run ahead
  /// if nothing writes its window, and if its operands are scalars that follow
  /// from the counter and from memory that nothing writes.
  std::optional<Obstacle> findObstacle(GlobalAccessOp read);

  mlir::scf::ForOp loop;

private:
  std::optional<Obstacle> findWrite(mlir::Operation *read, mlir::Value memref);
  std::optional<Obstacle> checkScalarOp(mlir::Operation *op);

  mlir::Operation *scope;
  const KernelAnalysis &analysis;
  SmallVector<std::pair<mlir::Operation *, mlir::Value>> writes;
  /// Made only if there are writes.
  std::optional<ordering::Footprints> footprints;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_LOOKAHEAD_H
