//===- IndexForm.cpp - Indices as linear forms ----------------------------===//

#include "IndexForm.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

/// Products of two numbers of a form, and a few sums of those, fit 64 bits.
constexpr int64_t kMaxMagnitude = int64_t(1) << 30;
constexpr unsigned kMaxTerms = 8;
constexpr unsigned kMaxDepth = 64;
/// A 32-bit integer that grows faster is likely meant to wrap around.
constexpr int64_t kMaxShortIncrement = 4096;

static bool isSmall(int64_t number) {
  return -kMaxMagnitude <= number && number <= kMaxMagnitude;
}

static std::optional<int64_t> getSmallConstant(OpFoldResult value) {
  std::optional<int64_t> constant = getConstantIntValue(value);
  return constant && isSmall(*constant) ? constant : std::nullopt;
}

bool IndexForm::add(const IndexForm &other, int64_t factor) {
  bool fits = isSmall(factor);
  if (fits) {
    constant += other.constant * factor;
    modulus = std::gcd(modulus, other.modulus * factor);
    for (const Term &term : other.terms) {
      auto *same = llvm::find_if(
          terms, [&](const Term &own) { return own.symbol == term.symbol; });
      if (same == terms.end())
        same = &terms.emplace_back(Term{term.symbol, 0});
      same->factor += term.factor * factor;
      fits &= isSmall(same->factor);
    }
    llvm::erase_if(terms, [](const Term &term) { return !term.factor; });
  }
  if (fits && isSmall(constant) && isSmall(modulus) &&
      terms.size() <= kMaxTerms)
    return true;
  *this = {.modulus = 1};
  return false;
}

//===----------------------------------------------------------------------===//
// Distances
//===----------------------------------------------------------------------===//

bool Lag::changes(Value value) const {
  return loop && loop->isAncestor(value.getParentBlock()->getParentOp());
}

Distance Distance::get(const IndexForm &earlier, const IndexForm &later,
                       const Lag &lag) {
  Distance distance{later.constant - earlier.constant};
  auto addMultiples = [&](int64_t factor, bool ofCount) {
    distance.step = std::gcd(distance.step, factor);
    distance.mayBeMore |= ofCount ? factor > 0 : factor != 0;
    distance.mayBeLess |= ofCount ? factor < 0 : factor != 0;
  };
  addMultiples(std::gcd(earlier.modulus, later.modulus), /*ofCount=*/false);

  using Symbol = decltype(IndexForm::Term::symbol);
  llvm::SmallDenseMap<Symbol, std::pair<int64_t, int64_t>, 8> factors;
  for (const IndexForm::Term &term : earlier.terms)
    factors[term.symbol].first = term.factor;
  for (const IndexForm::Term &term : later.terms)
    factors[term.symbol].second = term.factor;

  auto forOp = dyn_cast_if_present<scf::ForOp>(lag.loop);
  for (auto [symbol, pair] : factors) {
    auto [before, after] = pair;
    auto *counted = dyn_cast<Operation *>(symbol);
    auto value = dyn_cast<Value>(symbol);
    bool isCount = counted != nullptr;
    if (isCount ? !lag.loop || !lag.loop->isAncestor(counted)
                : !lag.changes(value)) {
      addMultiples(after - before, isCount);
    } else if (counted == lag.loop ||
               (forOp && value == forOp.getInductionVar() && before == after)) {
      // An induction variable grows by one or more in each iteration.
      distance.constant += after * lag.iterations;
      addMultiples(after - before, isCount);
      if (lag.orMore || !isCount)
        addMultiples(after, /*ofCount=*/true);
    } else {
      addMultiples(after, isCount);
      addMultiples(-before, isCount);
    }
  }
  return distance;
}

bool Distance::mayLieIn(int64_t min, int64_t max) const {
  if ((!mayBeLess && constant > max) || (!mayBeMore && constant < min))
    return false;
  return !step || min + llvm::mod(constant - min, step) <= max;
}

//===----------------------------------------------------------------------===//
// Values that loops carry
//===----------------------------------------------------------------------===//

/// The first value of `argument` and the next, if a loop carries it.
static std::pair<Value, Value> getRecurrence(BlockArgument argument) {
  auto loop = dyn_cast<LoopLikeOpInterface>(argument.getOwner()->getParentOp());
  if (!loop || !isa<scf::ForOp, scf::WhileOp>(*loop))
    return {};
  OpOperand *first = loop.getTiedLoopInit(argument);
  if (!first)
    return {};
  return {first->get(), loop.getTiedLoopYieldedValue(argument)->get()};
}

/// What `scf.condition` passes to `value`, or else `value`.
static Value skipCondition(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return value;
  auto loop = dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp());
  if (!loop || argument.getOwner() != loop.getAfterBody())
    return value;
  return loop.getConditionOp().getArgs()[argument.getArgNumber()];
}

namespace {
/// `counter == last ? first : counter + 1`, in any of its spellings.
struct WrapAround {
  static std::optional<WrapAround> match(Value value);

  Value counter;
  int64_t first;
  int64_t last;
  /// Whether the test is `>=`, which wraps any larger counter too.
  bool isInequality;
};
} // namespace

/// `x` if `value` is `x + 1`.
static Value matchIncrement(Value value) {
  auto sum = value.getDefiningOp<arith::AddIOp>();
  return sum && isOneInteger(sum.getRhs()) ? sum.getLhs() : Value();
}

std::optional<WrapAround> WrapAround::match(Value value) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto test =
      select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test)
    return std::nullopt;
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate wraps = test.getPredicate();
  Value reset = select.getTrueValue(), next = select.getFalseValue();
  if (!getConstantIntValue(reset)) {
    std::swap(reset, next);
    wraps = arith::invertPredicate(wraps);
  }
  Value counter = matchIncrement(next);
  std::optional<int64_t> first = getSmallConstant(reset);
  std::optional<int64_t> last = getSmallConstant(test.getRhs());
  if (!counter || !first || !last ||
      !llvm::is_contained({counter, next}, test.getLhs()) ||
      !llvm::is_contained({eq, sge, uge, sgt, ugt}, wraps))
    return std::nullopt;
  *last += (wraps == sgt || wraps == ugt) - (test.getLhs() == next);
  if (*first < 0 || *last < *first)
    return std::nullopt;
  return WrapAround{counter, *first, *last, wraps != eq};
}

/// Whether `0 <= value <= last`, given that it holds for those in `assumed`.
static bool staysWithin(Value value, int64_t last,
                        llvm::SmallDenseSet<Value> &assumed) {
  value = skipCondition(value);
  if (assumed.size() > kMaxDepth)
    return false;
  if (!assumed.insert(value).second)
    return true;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return 0 <= *constant && *constant <= last;
  if (std::optional<WrapAround> wrap = WrapAround::match(value))
    return wrap->last == last && staysWithin(wrap->counter, last, assumed);
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return false;
  auto [first, next] = getRecurrence(argument);
  return first && staysWithin(first, last, assumed) &&
         staysWithin(next, last, assumed);
}

//===----------------------------------------------------------------------===//
// IndexForms
//===----------------------------------------------------------------------===//

static IndexForm getSymbol(decltype(IndexForm::Term::symbol) symbol) {
  return {.terms = {{symbol, 1}}};
}

static std::optional<IndexForm> getSum(IndexForm form, const IndexForm &other,
                                       int64_t factor = 1) {
  if (!form.add(other, factor))
    return std::nullopt;
  return form;
}

/// `form` modulo a number that makes `expected` and `actual` congruent.
static std::optional<IndexForm> widenToCover(const IndexForm &form,
                                             const IndexForm &expected,
                                             const IndexForm &actual) {
  Distance gap = Distance::get(expected, actual, Lag());
  return getSum(form, {.modulus = std::gcd(gap.constant, gap.step)});
}

/// Narrower integers do overflow in ordinary programs.
static bool isWide(Type type) {
  return type.isIndex() ||
         (type.isInteger() && type.getIntOrFloatBitWidth() >= 32);
}

/// Whether `type` has so few bits that hashes and masks make it wrap on
/// purpose.
static bool isShort(Type type) {
  return type.isInteger() && type.getIntOrFloatBitWidth() < 64;
}

IndexForm IndexForms::get(OpFoldResult index) {
  if (std::optional<int64_t> constant = getSmallConstant(index))
    return {*constant};
  auto value = dyn_cast<Value>(index);
  if (!value)
    return {.modulus = 1};
  value = skipCondition(value);
  auto &cache = caches[isInOneIteration];
  if (auto known = cache.find(value); known != cache.end())
    return known->second;

  std::optional<IndexForm> form;
  if (isWide(value.getType()) && depth < kMaxDepth) {
    ++depth;
    auto argument = dyn_cast<BlockArgument>(value);
    form =
        argument ? getOfArgument(argument) : getOfResult(value.getDefiningOp());
    --depth;
  }
  return cache[value] = form && form->modulus != 1 ? *form : getSymbol(value);
}

std::optional<IndexForm> IndexForms::getOfArgument(BlockArgument argument) {
  Operation *loop = argument.getOwner()->getParentOp();
  auto forOp = dyn_cast<scf::ForOp>(loop);
  if (forOp && argument == forOp.getInductionVar()) {
    std::optional<int64_t> step = getSmallConstant(forOp.getStep());
    if (!step)
      return std::nullopt;
    return getSum(get(forOp.getLowerBound()), getSymbol(loop), *step);
  }

  auto [first, next] = getRecurrence(argument);
  if (!first || isInOneIteration)
    return std::nullopt;
  isInOneIteration = true;
  IndexForm increment = get(next);
  isInOneIteration = false;
  if (llvm::none_of(increment.terms, [&](const IndexForm::Term &term) {
        return dyn_cast<Value>(term.symbol) == argument;
      }))
    return getOfFollower(argument, first, next);
  increment.add(getSymbol(argument), -1);
  if (isShort(argument.getType()) &&
      std::abs(increment.constant) > kMaxShortIncrement)
    return std::nullopt;

  IndexForm form = get(first);
  form.modulus = std::gcd(form.modulus, increment.modulus);
  for (const IndexForm::Term &term : increment.terms)
    form.modulus = std::gcd(form.modulus, term.factor);
  return getSum(form, getSymbol(loop), increment.constant);
}

/// A carried value that is what another value was one iteration before.
std::optional<IndexForm> IndexForms::getOfFollower(BlockArgument argument,
                                                   Value first, Value next) {
  // This ends the recursion where two values follow each other.
  caches[isInOneIteration][argument] = getSymbol(argument);
  Operation *loop = argument.getOwner()->getParentOp();
  IndexForm form = get(next);
  int64_t increment = 0;
  for (const IndexForm::Term &term : form.terms) {
    auto value = dyn_cast<Value>(term.symbol);
    if (value && Lag{loop}.changes(value))
      return std::nullopt;
    if (dyn_cast<Operation *>(term.symbol) == loop)
      increment = term.factor;
  }
  form.add({increment}, -1);
  IndexForm start = form;
  start.add(getSymbol(loop), -increment);
  return widenToCover(form, start, get(first));
}

/// Whether `op` is a short product that neither a flag nor its operands keep
/// from overflowing.
bool IndexForms::isWrappingProduct(Operation *op) const {
  if (!isa<arith::MulIOp, arith::ShLIOp>(op))
    return false;
  Type type = op->getResult(0).getType();
  if (!isShort(type) ||
      cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap())
    return false;
  llvm::KnownBits lhs = analysis.getKnownBits(op->getOperand(0));
  llvm::KnownBits rhs = analysis.getKnownBits(op->getOperand(1));
  unsigned width = type.getIntOrFloatBitWidth();
  uint64_t growth = isa<arith::MulIOp>(op)
                        ? rhs.countMaxSignificantBits()
                        : rhs.getMaxValue().getLimitedValue(width);
  return lhs.countMaxSignificantBits() + growth > width;
}

/// Whether the cast `op` shortens a number that grows fast and may not fit.
bool IndexForms::isWrappingCast(Operation *op) {
  Value source = op->getOperand(0);
  Type type = op->getResult(0).getType();
  return isShort(type) && !isShort(source.getType()) &&
         analysis.getKnownBits(source).countMaxSignificantBits() >
             type.getIntOrFloatBitWidth() &&
         llvm::any_of(get(source).terms, [](const IndexForm::Term &term) {
           return std::abs(term.factor) > kMaxShortIncrement;
         });
}

std::optional<IndexForm> IndexForms::getOfResult(Operation *op) {
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op)) {
    if (!isWide(op->getOperand(0).getType()) || isWrappingCast(op))
      return std::nullopt;
    return get(op->getOperand(0));
  }
  if (isa<arith::SelectOp>(op))
    return getOfSelect(op);
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
      op->getNumOperands() != 2 || isWrappingProduct(op))
    return std::nullopt;

  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return getSum(get(lhs), get(rhs), isa<arith::AddIOp>(op) ? 1 : -1);
  if (IndexForm form = get(rhs); form.isConstant())
    return getWithConstant(op, form.constant);
  if (IndexForm form = get(lhs); form.isConstant() && isa<arith::MulIOp>(op))
    return getSum({}, get(rhs), form.constant);
  return std::nullopt;
}

/// `form / divisor` where that needs no rounding.
static std::optional<IndexForm> divideExactly(IndexForm form, int64_t divisor) {
  bool isExact = !form.modulus && form.constant % divisor == 0;
  form.constant /= divisor;
  for (IndexForm::Term &term : form.terms) {
    isExact &= term.factor % divisor == 0;
    term.factor /= divisor;
  }
  if (!isExact)
    return std::nullopt;
  return form;
}

std::optional<IndexForm> IndexForms::getWithConstant(Operation *op,
                                                     int64_t rhs) {
  Value operand = op->getOperand(0);
  IndexForm lhs = get(operand);
  if (isa<arith::MulIOp>(op))
    return getSum({}, lhs, rhs);
  if (rhs <= 0)
    return std::nullopt;

  if (isa<arith::RemSIOp>(op) ||
      (isa<arith::RemUIOp>(op) &&
       (llvm::isPowerOf2_64(rhs) || isNonNegative(operand))))
    return getSum(lhs, {.modulus = rhs});
  if (isa<arith::AndIOp>(op) && llvm::isMask_64(rhs))
    return getSum(lhs, {.modulus = rhs + 1});
  if (isa<arith::XOrIOp>(op) && llvm::isPowerOf2_64(rhs))
    return getSum(lhs, {.constant = rhs, .modulus = 2 * rhs});
  if (isa<arith::DivSIOp>(op) ||
      (isa<arith::DivUIOp>(op) && isNonNegative(operand)))
    return divideExactly(lhs, rhs);
  if (rhs > llvm::Log2_64(kMaxMagnitude))
    return std::nullopt;
  if (isa<arith::ShLIOp>(op))
    return getSum({}, lhs, int64_t(1) << rhs);
  if (isa<arith::ShRSIOp>(op) ||
      (isa<arith::ShRUIOp>(op) && isNonNegative(operand)))
    return divideExactly(lhs, int64_t(1) << rhs);
  return std::nullopt;
}

std::optional<IndexForm> IndexForms::getOfSelect(Operation *op) {
  auto select = cast<arith::SelectOp>(op);
  if (std::optional<WrapAround> wrap = WrapAround::match(select)) {
    llvm::SmallDenseSet<Value> assumed;
    if (!wrap->isInequality || staysWithin(wrap->counter, wrap->last, assumed))
      return getSum(get(wrap->counter),
                    {.constant = 1, .modulus = wrap->last + 1 - wrap->first});
  }
  IndexForm form = get(select.getTrueValue());
  return widenToCover(form, form, get(select.getFalseValue()));
}

bool IndexForms::isNonNegative(Value value) {
  if (analysis.getKnownBits(value).isNonNegative())
    return true;
  IndexForm form = get(value);
  return !form.modulus && form.constant >= 0 &&
         llvm::all_of(form.terms, [&](const IndexForm::Term &term) {
           auto symbol = dyn_cast<Value>(term.symbol);
           return term.factor > 0 &&
                  (!symbol || analysis.getKnownBits(symbol).isNonNegative());
         });
}
