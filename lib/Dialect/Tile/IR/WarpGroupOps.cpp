//===- WarpGroupOps.cpp - wgmma and warp roles ----------------------------===//

#include "OpRules.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static Error verifyWgmma(WgmmaOp op) {
  if (Error error = verifyProductShapes(op.getA().getType(),
                                        op.getB().getType(), op.getType()))
    return error;
  Type sum = op.getType().getElementType();
  if (sum.isF32() || sum.isInteger(32))
    return Error::success();
  return makeError("expected an accumulator of f32 or i32, got {0}; widen it",
                   sum);
}

LogicalResult WgmmaOp::verify() { return verifyWith(*this, verifyWgmma); }

LogicalResult ProducerWarpOp::verify() {
  if (!isa<FunctionOpInterface>((*this)->getParentOp()))
    return emitOpError("expected to stand directly in a kernel's body, but it "
                       "is in '")
           << (*this)->getParentOp()->getName() << "'; move it there";
  for (Operation *op = (*this)->getPrevNode(); op; op = op->getPrevNode())
    if (!isa<AllocOp, MbarrierInitOp>(op) && !isMemoryEffectFree(op))
      return emitOpError("expected only allocations, tile.mbarrier_init and "
                         "ops without effects before it, got '")
             << op->getName() << "'; move that after it";
  return success();
}
