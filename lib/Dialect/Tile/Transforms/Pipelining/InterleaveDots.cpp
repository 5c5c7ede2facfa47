//===- InterleaveDots.cpp - Keeping mma.sync busy -------------------------===//
//
// A warp issues in order, and ptxas moves no shared access past a barrier or a
// copy. So a trip with four steps along K is written as
//
//   wait; read 0; dot 3 of the trip before
//   read 1; dot 0
//   read 2; refill A; dot 1
//   read 3; refill B; dot 2
//
// Delaying the last dot, rather than reading the next stage early, needs no
// read past the loop's end. The first trip adds a product of zeros instead.
//
//===----------------------------------------------------------------------===//

#include "InterleaveDots.h"

#include "../KernelRules.h"
#include "../Slicing.h"
#include "ChooseStages.h"
#include "Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// The mma.sync instructions of a warp that cover the latency of a read.
constexpr int64_t kInstructionsPerStep = 8;

/// The registers that a thread needs for addresses and counters.
constexpr int64_t kScalarRegisters = 24;

static bool isMmaSync(DotOp dot) {
  return !usesWgmma(dot) && !isKept(dot) && getWarpSize(dot) == kWarpSize &&
         llvm::all_of(
             dot->getOperandTypes(),
             [](Type type) { return isTile(type) && getLayoutAttr(type); }) &&
         planDot(dot).mma;
}

/// The dots of `loop`, if they are all that takes a carried sum round it.
static SmallVector<DotOp> findChain(scf::ForOp loop) {
  auto dots = llvm::to_vector(loop.getOps<DotOp>());
  if (dots.empty())
    return {};
  auto sum = dyn_cast<BlockArgument>(dots.front().getC());
  if (!sum || sum.getOwner() != loop.getBody())
    return {};
  Value partial = sum;
  for (DotOp dot : dots) {
    if (dot.getC() != partial || !partial.hasOneUse() || !isMmaSync(dot))
      return {};
    partial = dot;
  }
  if (!partial.hasOneUse() ||
      loop.getTiedLoopYieldedValue(sum)->get() != partial)
    return {};
  return dots;
}

/// Whether `value` is read from `rings` for one user, and at most transposed.
static bool isPlainRead(Value value, ArrayRef<Value> rings) {
  Operation *op = value.getDefiningOp();
  if (!op || !value.hasOneUse() || isKept(op))
    return false;
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return isPlainRead(transpose.getSource(), rings);
  auto read = dyn_cast<LocalLoadOp>(op);
  return read && llvm::is_contained(rings, skipViews(read.getBuffer()));
}

/// The terms of one step of `dot`: whole instructions in the operands' own
/// order of K, and enough of them.
static int64_t getStepDepth(DotOp dot) {
  DotPlan plan = planDot(dot);
  int64_t depth = dot.getA().getType().getShape().back();
  unsigned numSlotBits = llvm::Log2_32(64 / getBitWidth(*plan.mma));
  int64_t step = llvm::NextPowerOf2(
      plan.kLanes.concat(plan.kRegisters.slice(0, numSlotBits)).getSupport());
  while (step < depth &&
         plan.numInstructions * step < kInstructionsPerStep * depth)
    step *= 2;
  return depth % step == 0 ? step : depth;
}

namespace {
/// Reads the steps of a dot's operand straight from its buffer.
class OperandSteps {
public:
  OperandSteps(Value operand, unsigned dim, int64_t depth);

  /// Whether each thread holds of a step just what it held of the whole.
  bool isFree() const { return type != nullptr; }
  Value read(OpBuilder &builder, int64_t first) const;
  void eraseWhole();

private:
  /// The read and its transposes, the last first.
  SmallVector<Operation *> chain;
  unsigned dim;
  RankedTensorType type;
};
} // namespace

OperandSteps::OperandSteps(Value operand, unsigned dim, int64_t depth)
    : dim(dim) {
  for (Value tile = operand; isTile(tile.getType());
       tile = chain.back()->getOperand(0))
    chain.push_back(tile.getDefiningOp());
  auto whole = cast<RankedTensorType>(operand.getType());
  Dims shape(whole.getShape());
  shape[dim] = depth;
  std::optional<SlicePlan> plan =
      planPieces(whole.getEncoding(), whole.getShape(), shape);
  if (plan && plan->repair == SliceRepair::None)
    type = RankedTensorType::get(
        shape, whole.getElementType(),
        getLayoutAttr(whole.getContext(), plan->slices.front()));
}

Value OperandSteps::read(OpBuilder &builder, int64_t first) const {
  Location loc = chain.back()->getLoc();
  Value view = chain.back()->getOperand(0);
  for (Operation *op : llvm::drop_begin(llvm::reverse(chain))) {
    auto transpose = cast<TransposeOp>(op);
    view = TransposeOp::create(
        builder, loc,
        SharedType::get(transpose.getType().getShape(), type.getElementType()),
        view, transpose.getOrderAttr());
  }
  Dims offsets(type.getRank());
  offsets[dim] = first;
  return LocalLoadOp::create(
      builder, loc, type,
      createSubview(builder, loc, view, offsets, type.getShape()));
}

void OperandSteps::eraseWhole() {
  for (Operation *op : chain)
    op->erase();
}

/// Cuts `dot` along K, if that costs nothing.
static void cutIntoSteps(DotOp dot, ArrayRef<Value> rings) {
  int64_t depth = dot.getA().getType().getShape().back();
  int64_t step = getStepDepth(dot);
  // A narrow sum would be rounded after each step.
  if (step == depth || getElementBits(dot) < 32 ||
      !isPlainRead(dot.getA(), rings) || !isPlainRead(dot.getB(), rings))
    return;
  unsigned rank = dot.getType().getRank();
  OperandSteps a(dot.getA(), rank - 1, step), b(dot.getB(), rank - 2, step);
  if (!a.isFree() || !b.isFree())
    return;
  OpBuilder builder(dot);
  Value sum = dot.getC();
  for (int64_t first = 0; first < depth; first += step) {
    SmallVector<Value> operands = {a.read(builder, first),
                                   b.read(builder, first), sum};
    Operation *piece = builder.clone(*dot);
    piece->setOperands(operands);
    sum = piece->getResult(0);
  }
  dot.replaceAllUsesWith(sum);
  dot.erase();
  a.eraseWhole();
  b.eraseWhole();
}

/// Moves `op` and all that it needs before `point`, if those only compute tiles
/// and views or read `rings`. Returns whether `op` then stands there.
static bool hoist(Operation *op, Operation *point, ArrayRef<Value> rings) {
  if (!op || op->getBlock() != point->getBlock() || op->isBeforeInBlock(point))
    return true;
  auto read = dyn_cast<LocalLoadOp>(op);
  if (read ? !llvm::is_contained(rings, skipViews(read.getBuffer()))
           : op == point || op->getNumRegions() || !isMemoryEffectFree(op))
    return false;
  if (!llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoist(operand.getDefiningOp(), point, rings);
      }))
    return false;
  op->moveBefore(point);
  return true;
}

/// Moves the reads between `dot` and the next one before `dot`.
static void hoistReads(DotOp dot, ArrayRef<Value> rings) {
  SmallVector<Operation *> reads;
  for (Operation *op = dot->getNextNode(); op && !isa<DotOp>(op);
       op = op->getNextNode())
    if (isa<LocalLoadOp>(op))
      reads.push_back(op);
  for (Operation *read : reads)
    hoist(read, dot, rings);
}

/// Moves the last of `dots` to the next trip, where it becomes the first.
static void delayLastDot(scf::ForOp loop, SmallVectorImpl<DotOp> &dots) {
  DotOp last = dots.pop_back_val();
  unsigned sumIndex =
      cast<BlockArgument>(dots.front().getC()).getArgNumber() - 1;
  SmallVector<Value> operands = {last.getA(), last.getB()};
  ImplicitLocOpBuilder builder(last.getLoc(), loop);
  auto zeros = llvm::map_to_vector(operands, [&](Value operand) -> Value {
    return arith::ConstantOp::create(builder,
                                     builder.getZeroAttr(operand.getType()));
  });
  loop = addCarriedValues(loop, zeros);
  setLastYields(loop, {last.getA(), last.getB()});
  last.replaceAllUsesWith(last.getC());
  operands = ValueRange(loop.getRegionIterArgs().take_back(2));
  operands.push_back(loop.getRegionIterArg(sumIndex));
  last->setOperands(operands);
  last->moveBefore(dots.front());
  dots.front().getCMutable().set(last);
  dots.insert(dots.begin(), last);

  // Adding zeros would lose the sign of a zero in a sum that has no terms.
  Value sum = loop.getResult(sumIndex);
  auto uses = llvm::to_vector(llvm::make_pointer_range(sum.getUses()));
  builder.setInsertionPointAfter(loop);
  auto finish = scf::IfOp::create(
      builder, emitHasTrips(builder, loop),
      [&](OpBuilder &inner, Location loc) {
        IRMapping results;
        results.map(loop.getRegionIterArgs(), loop.getResults());
        scf::YieldOp::create(inner, loc,
                             inner.clone(*last, results)->getResults());
      },
      [&](OpBuilder &inner, Location loc) {
        scf::YieldOp::create(inner, loc, sum);
      });
  for (OpOperand *use : uses)
    use->set(finish.getResult(0));
}

void tile::detail::interleaveDots(scf::ForOp loop, ArrayRef<Value> rings,
                                  ArrayRef<Operation *> refills) {
  for (DotOp dot : findChain(loop))
    cutIntoSteps(dot, rings);
  SmallVector<DotOp> dots = findChain(loop);
  if (dots.size() < 2)
    return;
  int64_t numRegisters =
      countRegisters(loop.getResults()) + kScalarRegisters +
      2 * countRegisters({dots.back().getA(), dots.back().getB()});
  if (numRegisters >
      std::min(kMaxRegistersPerThread,
               kRegistersPerBlock / kWarpSize / getNumWarps(loop)))
    return;

  delayLastDot(loop, dots);
  for (size_t index = 1; index < dots.size(); ++index)
    hoistReads(dots[index], rings);

  // Refills hold up the reads behind them, so they come late, unless the very
  // next trip needs what they bring.
  bool isUrgent = getTileShape(rings.front())[0] == 2;
  size_t last = dots.size() - 1, count = refills.size();
  for (auto [index, refill] : llvm::enumerate(refills))
    refill->moveBefore(
        dots[isUrgent ? 1 + index * last / count
                      : last - (count - 1 - index) * last / count]);
}
