//===- Math.cpp - Lowers the math dialect ---------------------------------===//
//
// The functions that kernels use most are built on PTX's approximate f32
// instructions, and so need no toolkit. The others call libdevice. Narrower
// types are computed in f32. docs/math.md states the error bounds.
//
//===----------------------------------------------------------------------===//

#include "Math.h"

#include "FloatOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace tile;

namespace {
/// Emits arithmetic on floats of one type.
class Floats {
public:
  Floats(Emitter &emitter, Type type) : emitter(emitter), type(type) {}

  /// What `op` makes of `x`, or null if that takes libdevice.
  Value approximate(Operation *op, ValueRange x);

  /// What `op` makes of `x`, if it only compares it; else null.
  Value classify(Operation *op, ValueRange x);

private:
  Value number(double value) { return getFloat(emitter, type, value); }
  Value scale(Value x, double factor) {
    return factor == 1 ? x : emitter.create<arith::MulFOp>(x, number(factor));
  }
  Value add(Value x, double term) {
    return emitter.create<arith::AddFOp>(x, number(term));
  }
  Int compareMagnitude(Value x, arith::CmpFPredicate predicate, double limit) {
    Value magnitude = emitter.create<math::AbsFOp>(x);
    return compare(emitter, magnitude, predicate, number(limit));
  }
  Value call(StringRef intrinsic, ValueRange operands) {
    StringAttr name = emitter.builder.getStringAttr("llvm.nvvm." + intrinsic);
    return emitter.create<LLVM::CallIntrinsicOp>(type, name, operands)
        .getResult(0);
  }
  /// Keeping subnormal results takes three instructions besides the power.
  Value exp2(Value x, bool flushes = false) {
    return call(flushes ? "ex2.approx.ftz.f32" : "ex2.approx.f32", x);
  }
  Value divide(Value x, Value y) { return call("div.full", {x, y}); }

  /// The constant term comes first.
  Value evaluate(ArrayRef<double> polynomial, Value x);

  /// The logarithm to the base in which that of 2 is `logOfTwo`.
  Value log(Value x, double logOfTwo);
  Value tanh(Value x);

  Emitter &emitter;
  Type type;
};
} // namespace

Value Floats::evaluate(ArrayRef<double> polynomial, Value x) {
  Value sum = number(polynomial.back());
  for (double coefficient : llvm::reverse(polynomial.drop_back()))
    sum = emitter.create<math::FmaOp>(sum, x, number(coefficient));
  return sum;
}

/// Around 1 the error of `lg2` is absolute, and so would swamp the result. The
/// Taylor series serves there.
Value Floats::log(Value x, double logOfTwo) {
  constexpr double kSeriesRadius = 0.25;
  constexpr int kNumTerms = 11;
  SmallVector<double, kNumTerms> series;
  for (int n = 1; n <= kNumTerms; ++n)
    series.push_back(logOfTwo * std::numbers::log2e / (n % 2 ? n : -n));

  Value step = add(x, -1);
  Value near = emitter.create<arith::MulFOp>(step, evaluate(series, step));
  Value far = scale(call("lg2.approx.f", x), logOfTwo);
  return emitter.select(
      compareMagnitude(step, arith::CmpFPredicate::OLT, kSeriesRadius), near,
      far);
}

/// PTX's own `tanh` has only 11 good bits. This is 1 - 2 / (exp(2|x|) + 1) with
/// the sign of x, or the Taylor series where that would cancel.
Value Floats::tanh(Value x) {
  constexpr double kSeriesRadius = 0.55;
  constexpr double kSeries[] = {
      1,          -1. / 3,         2. / 15,          -17. / 315,
      62. / 2835, -1382. / 155925, 21844. / 6081075, -929569. / 638512875};
  Value square = emitter.create<arith::MulFOp>(x, x);
  Value near = emitter.create<arith::MulFOp>(x, evaluate(kSeries, square));

  Value power =
      exp2(scale(emitter.create<math::AbsFOp>(x), 2 * std::numbers::log2e));
  Value denominator = add(power, 1);
  Value far = emitter.create<math::CopySignOp>(
      add(divide(number(-2), denominator), 1), x);
  return emitter.select(
      compareMagnitude(x, arith::CmpFPredicate::OLT, kSeriesRadius), near, far);
}

/// Whether a subnormal result of `op` may become zero.
template <typename OpTy>
static bool mayFlush(OpTy op) {
  return op.getType().isF32() &&
         bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::afn);
}

Value Floats::approximate(Operation *op, ValueRange x) {
  using namespace std::numbers;
  if (!type.isF32())
    return nullptr;
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::DivFOp) { return divide(x[0], x[1]); })
      .Case([&](math::ExpOp exp) {
        return exp2(scale(x[0], log2e), mayFlush(exp));
      })
      .Case([&](math::Exp2Op exp) { return exp2(x[0], mayFlush(exp)); })
      .Case([&](math::LogOp) { return log(x[0], ln2); })
      .Case([&](math::Log2Op) { return log(x[0], 1); })
      .Case([&](math::Log10Op) { return log(x[0], ln2 / ln10); })
      .Case([&](math::RsqrtOp) { return call("rsqrt.approx.f", x[0]); })
      .Case([&](math::TanhOp) { return tanh(x[0]); })
      .Default([](Operation *) { return Value(); });
}

Value Floats::classify(Operation *op, ValueRange x) {
  using Is = arith::CmpFPredicate;
  auto is = [&](Is predicate, double limit) {
    return compareMagnitude(x[0], predicate, limit);
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::IsNaNOp) -> Value { return is(Is::UNO, 0); })
      .Case([&](math::IsInfOp) -> Value { return is(Is::OEQ, INFINITY); })
      .Case([&](math::IsFiniteOp) -> Value { return is(Is::OLT, INFINITY); })
      .Case([&](math::IsNormalOp) -> Value {
        int exponent = APFloat::semanticsMinExponent(
            cast<FloatType>(type).getFloatSemantics());
        Int isFinite = is(Is::OLT, INFINITY);
        return isFinite & is(Is::OGE, std::ldexp(1.0, exponent));
      })
      .Case([&](math::ClampFOp) -> Value {
        return emitter.create<arith::MinimumFOp>(
            emitter.create<arith::MaximumFOp>(x[0], x[1]), x[2]);
      })
      .Default([](Operation *) { return Value(); });
}

/// Squares and multiplies. A negative power rounds toward zero.
static Value emitIntegerPower(Emitter &emitter, Int base, Int exponent) {
  Type type = base.getType();
  Int one = emitter.constant(type, 1);
  Value first = emitter.i32(0), step = emitter.i32(1);
  Value end = emitter.i32(base.getWidth());
  auto loop = emitter.create<scf::ForOp>(
      first, end, step, ValueRange{Value(one), Value(base), Value(exponent)},
      [&](OpBuilder &, Location, Value, ValueRange state) {
        Int power = emitter.wrap(state[0]), square = emitter.wrap(state[1]);
        Int rest = emitter.wrap(state[2]), product = power * square;
        emitter.create<scf::YieldOp>(
            ValueRange{emitter.select((rest & 1).ne(0), product, power),
                       Value(square * square), Value(rest >> 1)});
      });
  Int isWhole = exponent.sge(0);
  isWhole = isWhole | base.eq(1);
  isWhole = isWhole | base.eq(-1);
  return emitter.select(isWhole, loop.getResult(0), emitter.constant(type, 0));
}

/// The name of the libdevice function that gives `result`, but for its type.
static StringRef getLibraryName(OpResult result) {
  Operation *op = result.getOwner();
  if (isa<math::SincosOp>(op))
    return result.getResultNumber() == 0 ? "sin" : "cos";
  return isa<math::PowFOp, math::FPowIOp>(op) ? "pow"
                                              : op->getName().stripDialect();
}

static FailureOr<Value> emitMath(OpResult result, Emitter &emitter,
                                 Operation *module) {
  Operation *op = result.getOwner();
  Type type = op->getOperand(0).getType();
  if (isa<math::IPowIOp>(op) && type.isIntOrIndex())
    return emitIntegerPower(emitter, emitter.wrap(op->getOperand(0)),
                            emitter.wrap(op->getOperand(1)));
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
    return emitError(op->getLoc(), "cannot lower '")
           << op->getName() << "' on " << type
           << "; expected f16, bf16, f32 or f64, or a tile of those";
  if (Value value = Floats(emitter, type).classify(op, op->getOperands()))
    return value;

  // An f32 would lose the parity of a large integer exponent.
  bool isDouble = type.isF64() || isa<math::FPowIOp>(op);
  Type wide = isDouble ? Type(emitter.builder.getF64Type())
                       : emitter.builder.getF32Type();
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) -> Value {
        if (operand.getType().isInteger())
          return emitter.create<arith::SIToFPOp>(wide, operand);
        return resizeFloat(emitter, operand, wide);
      });
  Value value = Floats(emitter, wide).approximate(op, operands);
  if (!value) {
    std::string name =
        ("__nv_" + getLibraryName(result) + (isDouble ? "" : "f")).str();
    FailureOr<LLVM::LLVMFuncOp> function =
        LLVM::lookupOrCreateFn(emitter.builder, module, name,
                               SmallVector<Type>(operands.size(), wide), wide);
    if (failed(function))
      return failure();
    value = emitter.create<LLVM::CallOp>(*function, operands).getResult();
  }
  return resizeFloat(emitter, value, type);
}

static bool needsLowering(Operation *op) {
  using Flags = arith::FastMathFlags;
  if (auto divide = dyn_cast<arith::DivFOp>(op))
    return bitEnumContainsAny(divide.getFastmath(), Flags::arcp | Flags::afn) &&
           isa<Float16Type, BFloat16Type, Float32Type>(divide.getType());
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp, math::FloorOp, math::FmaOp, math::RoundEvenOp,
              math::RoundOp, math::SqrtOp, math::TruncOp>(op);
}

LogicalResult tile::lowerMath(Operation *kernel) {
  WalkResult walk = kernel->walk([&](Operation *op) {
    if (!needsLowering(op))
      return WalkResult::advance();
    OpBuilder builder(op);
    Emitter emitter(builder, op->getLoc());
    for (OpResult result : op->getResults()) {
      FailureOr<Value> value = emitMath(result, emitter, kernel->getParentOp());
      if (failed(value))
        return WalkResult::interrupt();
      result.replaceAllUsesWith(*value);
    }
    op->erase();
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
