//===- LoopCounters.cpp - Loops whose counters might wrap -----------------===//

#include "LoopCounters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tile;

static bool mayCounterWrap(scf::ForOp loop) {
  APInt step, upper;
  if (loop.getStep().getType().isIndex())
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
  Value zero = arith::ConstantIntOp::create(builder, step.getType(), 0);
  Value one = arith::ConstantIntOp::create(builder, step.getType(), 1);
  Value hasTrips =
      arith::CmpIOp::create(builder,
                            loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                  : arith::CmpIPredicate::slt,
                            lower, upper);
  // If there are trips, the distance and their number fit as unsigned numbers.
  Value distance = arith::SubIOp::create(builder, upper, lower);
  Value lastTrip = arith::DivUIOp::create(
      builder, arith::SubIOp::create(builder, distance, one),
      arith::MaxUIOp::create(builder, step, one));
  loop.setUpperBound(arith::SelectOp::create(
      builder, hasTrips, arith::AddIOp::create(builder, lastTrip, one), zero));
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
