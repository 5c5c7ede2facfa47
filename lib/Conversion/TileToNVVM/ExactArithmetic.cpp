//===- ExactArithmetic.cpp - Arithmetic that is the same everywhere -------===//
//
// A thread computes on padding and excess as on any element, so it may divide
// by zero through no fault of the user's. LLVM must not draw conclusions.
//
//===----------------------------------------------------------------------===//

#include "ExactArithmetic.h"

#include "FloatOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tile;
using Is = arith::CmpFPredicate;

/// A division that would trap divides by 1 instead.
static void guardDivision(Operation *op, Emitter &emitter) {
  Int dividend = emitter.wrap(op->getOperand(0));
  Int divisor = emitter.wrap(op->getOperand(1));
  Type type = divisor.getType();
  Int traps = divisor.eq(0);
  if (!isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
    traps = traps | (divisor.eq(-1) & dividend.eq(bit(divisor.getWidth() - 1)));
  op->setOperand(1, emitter.select(traps, emitter.constant(type, 1), divisor));
}

/// A shift by the width or more shifts everything out, as in PTX.
static void guardShift(Operation *op, Emitter &emitter) {
  Int amount = emitter.wrap(op->getOperand(1));
  Type type = amount.getType();
  if (amount.getConstant().value_or(UINT64_MAX) < amount.getWidth())
    return;
  Int fits = amount.ult(amount.getWidth());
  op->setOperand(1,
                 emitter.select(fits, amount,
                                emitter.constant(type, amount.getWidth() - 1)));
  if (!isa<arith::ShRSIOp>(op))
    op->setOperand(
        0, emitter.select(fits, op->getOperand(0), emitter.constant(type, 0)));
}

/// A float beyond an integer's range gives the nearer end, and a NaN zero.
static void saturate(Operation *op, Emitter &emitter) {
  Value number = op->getOperand(0);
  Type type = op->getResult(0).getType();
  bool isSigned = isa<arith::FPToSIOp>(op);
  unsigned width = type.getIntOrFloatBitWidth(), bits = width - isSigned;
  auto passes = [&](Is predicate, double limit) {
    return compare(emitter, number, predicate,
                   getFloat(emitter, number.getType(), limit));
  };

  double end = std::ldexp(1.0, bits);
  // NVPTX converts to i1 wrongly.
  Value result = emitter.builder.clone(*op)->getResult(0);
  result.setType(emitter.builder.getIntegerType(std::max(width, 8u)));
  result = emitter.wrap(result).resize(width);
  result = emitter.select(passes(Is::OGE, end),
                          emitter.constant(type, lowBits(bits)), result);
  if (isSigned)
    result = emitter.select(passes(Is::OLE, -end),
                            emitter.constant(type, bit(bits)), result);
  result = emitter.select(passes(isSigned ? Is::UNO : Is::ULT, 0),
                          emitter.constant(type, 0), result);
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// Before sm_90 an integer reaches bf16 through f32, and so is rounded twice.
/// That is harmless once it is rounded to odd at a precision between the two.
static void roundToOdd(Operation *op, Emitter &emitter) {
  constexpr unsigned kKeptBits = 16;
  Int integer = emitter.wrap(op->getOperand(0));
  Int ones = emitter.constant(integer.getType(), -1);
  Value magnitude = integer;
  if (isa<arith::SIToFPOp>(op))
    magnitude = emitter.select(integer.sge(0), integer, integer ^ ones);
  Int zeros = emitter.wrap(emitter.create<math::CountLeadingZerosOp>(
      Value(emitter.wrap(magnitude) | 1)));
  Int lost = (ones >> zeros) >> kKeptBits;
  op->setOperand(0, (integer | ((integer & lost) + lost)) & (lost ^ ones));
}

/// NVPTX has no truncation with a rounding mode. The nearest number is the
/// result or next to it, and a step from zero adds one to a float's bits.
static void roundByMode(arith::TruncFOp op, Emitter &emitter) {
  using arith::RoundingMode;
  RoundingMode mode = *op.getRoundingmode();
  op.removeRoundingmodeAttr();
  if (mode == RoundingMode::to_nearest_even)
    return;
  Value number = op.getIn();
  Int nearest = emitter.toBits(resizeFloat(emitter, number, op.getType()));
  auto getMagnitude = [&](Int bits) -> Value {
    return emitter.create<math::AbsFOp>(resizeFloat(
        emitter, emitter.fromBits(bits, op.getType()), number.getType()));
  };
  Value exact = emitter.create<math::AbsFOp>(number);
  Value rounded = getMagnitude(nearest);
  Int next = nearest + 1;

  Value result;
  if (mode == RoundingMode::to_nearest_away) {
    Value below = emitter.create<arith::SubFOp>(exact, rounded);
    Value above = emitter.create<arith::SubFOp>(getMagnitude(next), exact);
    result =
        emitter.select(compare(emitter, below, Is::OEQ, above), next, nearest);
  } else {
    Value outer = emitter.select(compare(emitter, rounded, Is::OLT, exact),
                                 next, nearest);
    Value inner = emitter.select(compare(emitter, rounded, Is::OGT, exact),
                                 nearest - 1, nearest);
    result = emitter.select(roundsAwayFromZero(emitter, mode, nearest.sge(0)),
                            outer, inner);
  }
  op.replaceAllUsesWith(emitter.fromBits(emitter.wrap(result), op.getType()));
  op.erase();
}

/// Applies `step` to `state` for as long as `test` holds of it.
static ValueRange
emitWhile(Emitter &emitter, ValueRange state,
          llvm::function_ref<Value(ValueRange)> test,
          llvm::function_ref<SmallVector<Value>(ValueRange)> step) {
  return emitter
      .create<scf::WhileOp>(
          state.getTypes(), state,
          [&](OpBuilder &, Location, ValueRange now) {
            emitter.create<scf::ConditionOp>(test(now), now);
          },
          [&](OpBuilder &, Location, ValueRange now) {
            emitter.create<scf::YieldOp>(step(now));
          })
      .getResults();
}

/// `fmod` by long division, in which every subtraction is exact.
static Value emitRemainder(Emitter &emitter, Value x, Value y) {
  auto number = [&](double value) {
    return getFloat(emitter, x.getType(), value);
  };
  auto scale = [&](Value value, double factor) -> Value {
    return emitter.create<arith::MulFOp>(value, number(factor));
  };

  Value rest = emitter.create<math::AbsFOp>(x);
  Value divisor = emitter.create<math::AbsFOp>(y);
  Int isDefined = compare(emitter, rest, Is::OLT, number(INFINITY)) &
                  compare(emitter, divisor, Is::OGT, number(0));
  rest = emitter.select(isDefined, rest, number(NAN));

  Value largest = emitWhile(
      emitter, divisor,
      [&](ValueRange now) -> Value {
        return compare(emitter, scale(now[0], 2), Is::OLE, rest);
      },
      [&](ValueRange now) { return SmallVector<Value>{scale(now[0], 2)}; })[0];
  rest = emitWhile(
      emitter, {rest, largest},
      [&](ValueRange now) -> Value {
        return compare(emitter, now[0], Is::OGE, divisor);
      },
      [&](ValueRange now) {
        Value less = emitter.create<arith::SubFOp>(now[0], now[1]);
        return SmallVector<Value>{
            emitter.select(compare(emitter, now[0], Is::OGE, now[1]), less,
                           now[0]),
            scale(now[1], 0.5)};
      })[0];
  return emitter.create<math::CopySignOp>(rest, x);
}

static void expandRemainder(arith::RemFOp op, Emitter &emitter) {
  Type wide =
      op.getType().isF64() ? op.getType() : emitter.builder.getF32Type();
  Value x = resizeFloat(emitter, op.getLhs(), wide);
  Value y = resizeFloat(emitter, op.getRhs(), wide);
  op.replaceAllUsesWith(
      resizeFloat(emitter, emitRemainder(emitter, x, y), op.getType()));
  op.erase();
}

/// Upstream's lowering of this op does not convert `index`.
static void expandCarry(arith::AddUIExtendedOp op, Emitter &emitter) {
  Int left = emitter.wrap(op.getLhs());
  Int sum = left + emitter.wrap(op.getRhs());
  op->replaceAllUsesWith(ArrayRef<Value>{sum, sum.ult(left)});
  op.erase();
}

void tile::makeArithmeticExact(Operation *kernel) {
  kernel->walk([](Operation *op) {
    if (op->getNumResults() == 0 ||
        !op->getResult(0).getType().isIntOrIndexOrFloat())
      return;

    OpBuilder builder(op);
    Emitter emitter(builder, op->getLoc());
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
      guardDivision(op, emitter);
    else if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
      guardShift(op, emitter);
    else if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
      saturate(op, emitter);
    else if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
             op->getResult(0).getType().isBF16() &&
             op->getOperand(0).getType().getIntOrFloatBitWidth() > 24)
      roundToOdd(op, emitter);
    else if (auto cast = dyn_cast<arith::TruncFOp>(op);
             cast && cast.getRoundingmode())
      roundByMode(cast, emitter);
    else if (auto remainder = dyn_cast<arith::RemFOp>(op))
      expandRemainder(remainder, emitter);
    else if (auto sum = dyn_cast<arith::AddUIExtendedOp>(op))
      expandCarry(sum, emitter);
  });
}
