//===- Facts.cpp - The fixed point behind KernelAnalysis ------------------===//

#include "Facts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using llvm::KnownBits;

static bool isTracked(Type type) {
  return type.isIntOrIndex() || isa<BaseMemRefType, SharedType>(type);
}

/// `KnownBits` needs at least one, which `i0` lacks.
static unsigned getWidth(Type integer) {
  return integer.isIndex() ? 64 : std::max(integer.getIntOrFloatBitWidth(), 1u);
}

static KnownBits getStatic(int64_t value) {
  return ShapedType::isDynamic(value)
             ? KnownBits(64)
             : KnownBits::makeConstant(APInt(64, value, /*isSigned=*/true));
}

/// Records that `known` is a multiple of the powers of two in `factor`.
static void addFactor(KnownBits &known, uint64_t factor) {
  if (factor && !known.isConstant())
    known.Zero.setLowBits(
        std::min<unsigned>(llvm::countr_zero(factor), known.getBitWidth()));
}

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

/// Only the lowest run of known bits survives a disagreement. Otherwise a
/// counter would lose one bit in each of 64 rounds.
static bool joinBits(KnownBits &known, const KnownBits &other) {
  KnownBits common = known.intersectWith(other);
  if (common == known)
    return false;
  unsigned kept = (common.Zero | common.One).countr_one();
  known = common.trunc(kept).anyext(common.getBitWidth());
  return true;
}

static bool joinBits(MutableArrayRef<KnownBits> known,
                     ArrayRef<KnownBits> other) {
  bool changed = false;
  for (auto [left, right] : llvm::zip_equal(known, other))
    changed |= joinBits(left, right);
  return changed;
}

static bool joinSources(SmallVectorImpl<BufferSource> &sources,
                        ArrayRef<BufferSource> others) {
  // Views of views in a loop could take new steps for ever.
  constexpr unsigned kMaxSources = 256;
  if (sources.empty())
    return false;
  if (others.empty() || sources.size() > kMaxSources) {
    sources.clear();
    return true;
  }
  bool changed = false;
  for (const BufferSource &other : others) {
    auto *alike = llvm::find_if(sources, [&](const BufferSource &source) {
      return source.allocation == other.allocation &&
             source.window.dims == other.window.dims &&
             source.window.steps == other.window.steps;
    });
    if (alike == sources.end()) {
      sources.push_back(other);
      changed = true;
    } else {
      changed |= joinBits(alike->window.origin, other.window.origin);
    }
  }
  return changed;
}

bool Facts::join(const Facts &other) {
  bool changed = other.memref.rootAlignment < memref.rootAlignment;
  if (changed)
    memref.rootAlignment = other.memref.rootAlignment;
  changed |= joinBits(bits, other.bits);
  changed |= joinBits(memref.offset, other.memref.offset);
  changed |= joinBits(memref.sizes, other.memref.sizes);
  changed |= joinBits(memref.strides, other.memref.strides);
  for (Value root : other.roots) {
    if (!llvm::is_contained(roots, root)) {
      roots.push_back(root);
      changed = true;
    }
  }
  return joinSources(sources, other.sources) || changed;
}

//===----------------------------------------------------------------------===//
// Roots
//===----------------------------------------------------------------------===//

/// The promise called `name`, if `value` is a function's argument that has it;
/// else 0.
static uint64_t getPromise(Value value, StringRef name) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return 0;
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  if (!function || argument.getArgNumber() >= function.getNumArguments())
    return 0;
  auto promise =
      function.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(), name);
  return promise ? promise.getValue().getLimitedValue() : 0;
}

static KnownMemref getRootMemref(MemRefType type, uint64_t promise) {
  KnownMemref known;
  Type element = type.getElementType();
  uint64_t elementBits =
      element.isIntOrIndexOrFloat() ? getStorageBits(element) : 8;
  // Large promises are cut, so that their bits can be counted.
  uint64_t promised = std::min(promise & -promise, uint64_t(1) << 32);
  known.rootAlignment = std::max(llvm::divideCeil(elementBits, 8), promised);
  known.sizes = llvm::map_to_vector<2>(type.getShape(), getStatic);

  SmallVector<int64_t> strides(type.getRank(), ShapedType::kDynamic);
  int64_t offset = ShapedType::kDynamic;
  if (type.isStrided())
    std::tie(strides, offset) = type.getStridesAndOffset();
  // Only a promise keeps a sub-byte array from starting inside a byte.
  known.offset = getStatic(elementBits < 8 && !promise ? offset : 0);
  known.strides = llvm::map_to_vector<2>(strides, getStatic);

  // The promise spares the unit stride, so that one must be known.
  uint64_t factor = 8 * promised / elementBits;
  if (llvm::is_contained(strides, 1))
    for (KnownBits &stride : known.strides)
      addFactor(stride, factor);
  // A dense array's rows are as long as their stride.
  if (type.getLayout().isIdentity() && type.getRank() > 1)
    addFactor(known.sizes.back(), factor);
  return known;
}

/// What the type of `value` and a promise on it say.
static Facts getRootFacts(Value value) {
  Facts facts;
  if (auto type = dyn_cast<MemRefType>(value.getType())) {
    facts.memref = getRootMemref(type, getPromise(value, kAlignAttrName));
    facts.roots = {value};
  } else if (isa<UnrankedMemRefType>(value.getType())) {
    facts.roots = {value};
  } else if (value.getType().isIntOrIndex()) {
    facts.bits = KnownBits(getWidth(value.getType()));
    addFactor(facts.bits, getPromise(value, kMultipleOfAttrName));
  }
  return facts;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

KnownBits FactTable::getIndex(OpFoldResult index) const {
  if (auto value = dyn_cast<Value>(index))
    return lookup(value).bits.sextOrTrunc(64);
  return getStatic(*getConstantIntValue(index));
}

KnownBits FactTable::evaluateInteger(Operation *op) const {
  KnownBits unknown(getWidth(op->getResult(0).getType()));
  APInt constant;
  if (matchPattern(op, m_ConstantInt(&constant)))
    return KnownBits::makeConstant(constant.zextOrTrunc(unknown.getBitWidth()));
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    KnownMemref memref = lookup(dim.getSource()).memref;
    std::optional<int64_t> index = dim.getConstantIndex();
    return index && uint64_t(*index) < memref.sizes.size()
               ? memref.sizes[*index]
               : unknown;
  }
  if (!op->getNumOperands() ||
      !llvm::all_of(op->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return unknown;

  // Nothing is claimed where an operand may make the op undefined.
  unsigned width = unknown.getBitWidth();
  KnownBits left = lookup(op->getOperand(0)).bits;
  KnownBits right = lookup(op->getOperands().back()).bits;
  bool shifts = right.getMaxValue().ult(width);
  bool divides = right.isStrictlyPositive();
  // A division by a power of two keeps the low bits, as of a group's index.
  std::optional<KnownBits> exponent;
  if (right.isConstant() && right.getConstant().isPowerOf2())
    exponent = KnownBits::makeConstant(
        APInt(right.getBitWidth(), right.countMinTrailingZeros()));
  return TypeSwitch<Operation *, KnownBits>(op)
      .Case([&](arith::AddIOp) { return KnownBits::add(left, right); })
      .Case([&](arith::SubIOp) { return KnownBits::sub(left, right); })
      .Case([&](arith::MulIOp) { return KnownBits::mul(left, right); })
      .Case([&](arith::AndIOp) { return left & right; })
      .Case([&](arith::OrIOp) { return left | right; })
      .Case([&](arith::XOrIOp) { return left ^ right; })
      .Case([&](arith::ShLIOp) {
        return shifts ? KnownBits::shl(left, right) : unknown;
      })
      .Case([&](arith::ShRUIOp) {
        return shifts ? KnownBits::lshr(left, right) : unknown;
      })
      .Case([&](arith::ShRSIOp) {
        return shifts ? KnownBits::ashr(left, right) : unknown;
      })
      .Case([&](arith::DivUIOp) {
        if (exponent)
          return KnownBits::lshr(left, *exponent);
        return divides ? KnownBits::udiv(left, right) : unknown;
      })
      .Case([&](arith::DivSIOp) {
        bool isExact =
            exponent && right.isStrictlyPositive() &&
            left.countMinTrailingZeros() >= right.countMinTrailingZeros();
        return isExact ? KnownBits::ashr(left, *exponent) : unknown;
      })
      .Case([&](arith::RemUIOp) {
        return divides ? KnownBits::urem(left, right) : unknown;
      })
      .Case([&](arith::RemSIOp) {
        return divides ? KnownBits::srem(left, right) : unknown;
      })
      .Case<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp>(
          [&](auto) { return left.intersectWith(right); })
      .Case<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(
          [&](auto) { return left.sextOrTrunc(width); })
      .Case<arith::IndexCastUIOp, arith::ExtUIOp>(
          [&](auto) { return left.zextOrTrunc(width); })
      .Default(unknown);
}

/// Moves the origin of `window` by `index` elements along `dim`.
static void advance(Window &window, unsigned dim, const KnownBits &index) {
  KnownBits &origin = window.origin[window.dims[dim]];
  origin = KnownBits::add(origin,
                          KnownBits::mul(index, getStatic(window.steps[dim])));
}

Facts FactTable::evaluateBuffer(Operation *op) const {
  TileShape shape(cast<SharedType>(op->getResult(0).getType()).getShape());
  Facts facts;
  if (auto allocation = dyn_cast<AllocOp>(op))
    facts.sources = {{allocation, Window::getWhole(shape)}};
  if (!isa<StageOp, SubviewOp, TransposeOp>(op))
    return facts;

  facts = lookup(op->getOperand(0));
  for (BufferSource &source : facts.sources) {
    Window &window = source.window;
    if (auto stage = dyn_cast<StageOp>(op)) {
      advance(window, 0, getIndex(stage.getIndex()));
      window.dims.erase(window.dims.begin());
      window.steps.erase(window.steps.begin());
    } else if (auto subview = dyn_cast<SubviewOp>(op)) {
      for (auto [dim, offset, step] :
           llvm::enumerate(subview.getMixedOffsets(), subview.getSteps())) {
        advance(window, dim, getIndex(offset));
        window.steps[dim] = shape[dim] > 1 ? window.steps[dim] * step : 1;
      }
    } else {
      Window old = window;
      for (auto [dim, from] :
           llvm::enumerate(cast<TransposeOp>(op).getPermutation())) {
        window.dims[dim] = old.dims[from];
        window.steps[dim] = old.steps[from];
      }
    }
    window.shape = shape;
  }
  return facts;
}

Facts FactTable::evaluate(OpResult result) const {
  Operation *op = result.getOwner();
  Facts facts = getRootFacts(result);
  // An op that we do not know may return a view of any array that it takes.
  if (isa<BaseMemRefType>(result.getType()))
    for (Value operand : op->getOperands())
      for (Value root : lookup(operand).roots)
        if (!llvm::is_contained(facts.roots, root))
          facts.roots.push_back(root);
  if (op->getNumResults() != 1)
    return facts;
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    facts = lookup(select.getTrueValue());
    facts.join(lookup(select.getFalseValue()));
  } else if (result.getType().isIntOrIndex()) {
    facts.bits = evaluateInteger(op);
  } else if (isa<SharedType>(result.getType())) {
    facts = evaluateBuffer(op);
  } else if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    facts = lookup(subview.getSource());
    KnownMemref source = facts.memref;
    facts.memref.sizes.clear();
    facts.memref.strides.clear();
    llvm::SmallBitVector dropped = getDroppedDims(subview);
    for (auto [dim, offset, size, step] :
         llvm::enumerate(subview.getMixedOffsets(), subview.getMixedSizes(),
                         subview.getMixedStrides())) {
      facts.memref.offset =
          KnownBits::add(facts.memref.offset,
                         KnownBits::mul(getIndex(offset), source.strides[dim]));
      if (dropped[dim])
        continue;
      facts.memref.sizes.push_back(getIndex(size));
      facts.memref.strides.push_back(
          KnownBits::mul(getIndex(step), source.strides[dim]));
    }
  } else if (auto promise = dyn_cast<memref::AssumeAlignmentOp>(op)) {
    facts = lookup(promise.getMemref());
    if (facts.memref.offset.isZero())
      facts.memref.rootAlignment = std::max<uint64_t>(
          facts.memref.rootAlignment, promise.getAlignment());
  } else if (auto view = dyn_cast<ViewLikeOpInterface>(op)) {
    Facts source = lookup(view.getViewSource());
    if (isa<memref::CastOp>(op) && isa<MemRefType>(result.getType()) &&
        isa<MemRefType>(view.getViewSource().getType())) {
      // Either type may know a stride that the other lacks.
      for (auto [known, typed] :
           llvm::zip_equal(source.memref.strides, facts.memref.strides))
        if (typed.isConstant())
          known = typed;
      facts = source;
    } else if (!source.roots.empty()) {
      facts.roots = source.roots;
    }
  }
  return facts;
}

//===----------------------------------------------------------------------===//
// The fixed point
//===----------------------------------------------------------------------===//

Facts FactTable::lookup(Value value) const {
  auto found = table.find(value);
  return found == table.end() ? getRootFacts(value) : found->second;
}

void FactTable::update(Value value, const Facts &next) {
  auto [entry, isNew] = table.try_emplace(value, next);
  if (!isNew && entry->second.join(next))
    worklist.insert_range(value.getUsers());
}

void FactTable::visit(Operation *op) {
  auto forward = [&](ValueRange from, ValueRange to) {
    for (auto [source, target] : llvm::zip_equal(from, to))
      if (isTracked(target.getType()))
        update(target, lookup(source));
  };
  Operation *parent = op->getParentOp();

  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    Facts counter = lookup(loop.getLowerBound());
    KnownBits trips(counter.bits.getBitWidth());
    counter.bits = KnownBits::add(
        counter.bits, KnownBits::mul(trips, lookup(loop.getStep()).bits));
    update(loop.getInductionVar(), counter);
    forward(loop.getInitArgs(), loop.getRegionIterArgs());
    forward(loop.getInitArgs(), loop.getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    forward(loop.getInits(), loop.getBeforeArguments());
  } else if (auto test = dyn_cast<scf::ConditionOp>(op)) {
    forward(test.getArgs(), cast<scf::WhileOp>(parent).getAfterArguments());
    forward(test.getArgs(), parent->getResults());
  } else if (isa<scf::YieldOp>(op)) {
    if (auto loop = dyn_cast<scf::WhileOp>(parent))
      forward(op->getOperands(), loop.getBeforeArguments());
    if (auto loop = dyn_cast<scf::ForOp>(parent))
      forward(op->getOperands(), loop.getRegionIterArgs());
    if (isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(
            parent))
      forward(op->getOperands(), parent->getResults());
  } else if (!isa<scf::IfOp>(op)) {
    for (OpResult result : op->getResults())
      if (isTracked(result.getType()))
        update(result, evaluate(result));
  }
}

FactTable::FactTable(Operation *kernel) {
  // In this order every operand has facts by the time that its user is visited.
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
  while (!worklist.empty())
    for (Operation *op : worklist.takeVector())
      visit(op);
}
