//===- SmallFloatOps.cpp - Ops that upstream cannot lower -----------------===//

#include "SmallFloatOps.h"

#include "FloatOps.h"
#include "Patterns.h"
#include "SmallFloats.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"

using namespace mlir;
using namespace tile;

void tile::splitCastsToSmallFloats(Operation *kernel) {
  kernel->walk([](Operation *op) {
    if (!isa<arith::SIToFPOp, arith::UIToFPOp>(op) || !hasSmallFloats(op))
      return;
    Value result = op->getResult(0);
    Type small = result.getType(), wide = getWorkingFloat(op);
    auto tile = dyn_cast<ShapedType>(small);
    result.setType(tile ? tile.clone(wide) : wide);
    OpBuilder builder(op->getNextNode());
    auto narrowed =
        arith::TruncFOp::create(builder, op->getLoc(), small, result);
    result.replaceAllUsesExcept(narrowed, narrowed);
  });
}

LogicalResult tile::lowerSmallFloats(Operation *kernel, const Target &target) {
  WalkResult walk = kernel->walk([&](Operation *op) -> WalkResult {
    if (computesOnSmallFloats(op))
      return reportUnprepared(op, "it computes on floats of at most 8 bits",
                              "tile-decompose-ops");
    if (!isa<arith::ExtFOp, arith::TruncFOp>(op) || !hasSmallFloats(op) ||
        !isa<FloatType>(op->getResultTypes()[0]))
      return success();
    OpBuilder builder(op);
    Emitter emitter(builder, op->getLoc());
    constexpr Bits kOnly = 0;
    Fragment source(emitter, op->getOperand(0).getType());
    source.set(kOnly, op->getOperand(0));
    op->getResult(0).replaceAllUsesWith(
        convertSmallFloats(emitter, target, source, kOnly,
                           op->getResultTypes()[0], getRounding(op))
            .get(kOnly));
    op->erase();
    return success();
  });
  return failure(walk.wasInterrupted());
}
