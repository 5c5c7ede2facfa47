//===- FloatOps.cpp - Writing per-thread code on floats -------------------===//

#include "FloatOps.h"

using namespace mlir;
using namespace tile;

Value tile::getFloat(Emitter &emitter, Type type, double value) {
  return emitter.create<arith::ConstantOp>(
      emitter.builder.getFloatAttr(type, value));
}

Int tile::compare(Emitter &emitter, Value left, arith::CmpFPredicate predicate,
                  Value right) {
  return emitter.wrap(emitter.create<arith::CmpFOp>(predicate, left, right));
}

Value tile::resizeFloat(Emitter &emitter, Value number, Type type) {
  if (number.getType() == type)
    return number;
  unsigned from = number.getType().getIntOrFloatBitWidth();
  if (from < type.getIntOrFloatBitWidth())
    return emitter.create<arith::ExtFOp>(type, number);
  // Between f16 and bf16 the way leads through f32.
  if (from == type.getIntOrFloatBitWidth())
    number = resizeFloat(emitter, number, emitter.builder.getF32Type());
  return emitter.create<arith::TruncFOp>(type, number);
}

Int tile::roundsAwayFromZero(Emitter &emitter, arith::RoundingMode mode,
                             Int isPositive) {
  return mode == arith::RoundingMode::toward_zero
             ? emitter.i1(false)
             : isPositive.eq(int(mode == arith::RoundingMode::upward));
}

arith::RoundingMode tile::getRounding(Operation *op) {
  constexpr auto kDefault = arith::RoundingMode::to_nearest_even;
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  return truncation ? truncation.getRoundingmode().value_or(kDefault)
                    : kDefault;
}
