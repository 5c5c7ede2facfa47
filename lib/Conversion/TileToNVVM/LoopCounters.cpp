//===- LoopCounters.cpp - Loops whose counters might wrap -----------------===//

#include "LoopCounters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace tile;

/// The range of a scalar, by the last few ops that compute it.
static ConstantIntRanges inferRange(Value value, unsigned depth = 8) {
  auto range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (!op || depth == 0 || !llvm::all_of(op->getOperandTypes(), [](Type type) {
        return type.isIntOrIndex();
      }))
    return range;
  SmallVector<ConstantIntRanges> operands;
  for (Value operand : op->getOperands())
    operands.push_back(inferRange(operand, depth - 1));
  op.inferResultRanges(operands, [&](Value result, const auto &inferred) {
    if (result == value)
      range = inferred;
  });
  return range;
}

/// Whether a counter of type `index` stops at the size of an array, or needs
/// over 2^30 trips to wrap.
static bool isFarFromWrapping(scf::ForOp loop) {
  APInt step = inferRange(loop.getStep()).umax();
  if (loop.getUpperBound().getDefiningOp<memref::DimOp>() && step.isIntN(62))
    return true;
  ConstantIntRanges lower = inferRange(loop.getLowerBound());
  return step.isIntN(32) &&
         (loop.getUnsignedCmp() ? lower.umax().isNonNegative()
                                : lower.smax().slt(int64_t(1) << 62));
}

static bool mayCounterWrap(scf::ForOp loop) {
  APInt step, upper;
  if (loop.getStep().getType().isIndex() && isFarFromWrapping(loop))
    return false;
  if (!matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return true;
  if (!matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)))
    return !step.isOne();
  bool wraps = false;
  (void)(loop.getUnsignedCmp() ? upper.uadd_ov(step - 1, wraps)
                               : upper.sadd_ov(step - 1, wraps));
  return wraps;
}

static void countTrips(scf::ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  Value step = loop.getStep();
  auto getConstant = [&](int64_t number) -> Value {
    return arith::ConstantOp::create(
        builder, builder.getIntegerAttr(step.getType(), number));
  };
  Value zero = getConstant(0), one = getConstant(1);
  Value end = loop.getUnsignedCmp()
                  ? Value(arith::MaxUIOp::create(builder, lower, upper))
                  : Value(arith::MaxSIOp::create(builder, lower, upper));
  // The distance and the number of trips fit as unsigned numbers.
  Value distance = arith::SubIOp::create(builder, end, lower);
  loop.setUpperBound(arith::CeilDivUIOp::create(
      builder, distance, arith::MaxUIOp::create(builder, step, one)));
  loop.setLowerBound(zero);
  loop.setStep(one);
  loop.setUnsignedCmp(true);

  builder.setInsertionPointToStart(loop.getBody());
  Value trip = loop.getInductionVar();
  auto advance = arith::MulIOp::create(builder, trip, step);
  trip.replaceAllUsesExcept(arith::AddIOp::create(builder, lower, advance),
                            advance);
}

void tile::countTripsOfWrappingLoops(Operation *kernel) {
  kernel->walk([](scf::ForOp loop) {
    if (mayCounterWrap(loop))
      countTrips(loop);
  });
}
