//===- PipelineLoops.cpp - Copies that run trips ahead --------------------===//
//
// Upstream's pipeliner peels or predicates whole stages of ops, and computes
// bounds like `upper - stages * step`, which may overflow. Here only copies and
// their scalars move, and they carry their own test for the loop's end.
//
//===----------------------------------------------------------------------===//

#include "../KernelPass.h"
#include "../KernelRules.h"
#include "../SharedBudget.h"
#include "ChooseStages.h"
#include "InterleaveDots.h"
#include "Loops.h"
#include "StageLoads.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_PIPELINEPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

namespace {
struct LoopPlan {
  scf::ForOp loop;
  SmallVector<StagedCopy> copies;
  int64_t numStages = 1;
};

/// The state of the copies, which the prologue and the loop both carry.
struct Cursor {
  SmallVector<Value> flatten() const;
  /// A cursor of the same form that consists of `values`.
  Cursor rebind(ValueRange values) const;

  /// The counter of the next trip to copy for, and whether there is that trip.
  Value counter;
  Value exists;
  /// The `iter_args` of that trip, as far as the copies need them.
  SmallVector<Value> carried;
  /// For each trip in flight, the oldest first, a token for each copy.
  SmallVector<Value> tokens;
};

class LoopPipeliner {
public:
  explicit LoopPipeliner(const LoopPlan &plan);

  void run();

private:
  Cursor emitPrologue();
  Cursor emitCopies(const Cursor &cursor, Value stage);
  void emitScalarOp(Operation *op, Value exists, IRMapping &mapping);
  void removeOriginals(Value stage);
  void sinkReads();
  Operation *findLastWgmma();

  /// Stages are counted in 32 bits, which saves instructions.
  Value getStage(int64_t stage) {
    return arith::ConstantIntOp::create(builder, stage, 32);
  }
  Value toIndex(Value stage) {
    return arith::IndexCastUIOp::create(builder, builder.getIndexType(), stage);
  }

  scf::ForOp loop;
  SmallVector<StagedCopy> copies;
  int64_t numStages;
  LoopSlice slice;
  ImplicitLocOpBuilder builder;
  /// The ring of each allocation.
  llvm::MapVector<Value, Value> rings;
};
} // namespace

SmallVector<Value> Cursor::flatten() const {
  SmallVector<Value> values = {counter, exists};
  values.append(carried);
  values.append(tokens);
  return values;
}

Cursor Cursor::rebind(ValueRange values) const {
  return {values[0], values[1], values.slice(2, carried.size()),
          values.slice(2 + carried.size(), tokens.size())};
}

LoopPipeliner::LoopPipeliner(const LoopPlan &plan)
    : loop(plan.loop), copies(plan.copies), numStages(plan.numStages),
      builder(loop.getLoc(), loop) {
  SmallVector<Value> operands;
  for (const StagedCopy &staged : copies)
    llvm::append_range(operands, staged.copy->getOperands());
  slice = getLoopSlice(loop, operands);
}

/// Clones `op` for a trip that may not exist.
void LoopPipeliner::emitScalarOp(Operation *op, Value exists,
                                 IRMapping &mapping) {
  if (canSpeculate(op) || isBufferView(op)) {
    builder.clone(*op, mapping)->walk([](Operation *inner) {
      if (auto flags =
              dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(inner))
        inner->setAttr(
            flags.getIntegerOverflowAttrName(),
            arith::IntegerOverflowFlagsAttr::get(
                inner->getContext(), arith::IntegerOverflowFlags::none));
    });
    return;
  }
  auto guard = scf::IfOp::create(
      builder, exists,
      [&](OpBuilder &inner, Location loc) {
        scf::YieldOp::create(inner, loc,
                             inner.clone(*op, mapping)->getResults());
      },
      [&](OpBuilder &inner, Location loc) {
        SmallVector<Value> zeros;
        for (Type type : op->getResultTypes())
          zeros.push_back(
              arith::ConstantOp::create(inner, loc, inner.getZeroAttr(type)));
        scf::YieldOp::create(inner, loc, zeros);
      });
  mapping.map(op->getResults(), guard.getResults());
}

/// Starts the copies of the trip at `cursor`, and moves on to the next trip.
Cursor LoopPipeliner::emitCopies(const Cursor &cursor, Value stage) {
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), cursor.counter);
  for (auto [index, value] : llvm::zip_equal(slice.carried, cursor.carried))
    mapping.map(loop.getRegionIterArg(index), value);
  for (auto [buffer, ring] : rings)
    mapping.map(buffer,
                StageOp::create(builder, buffer.getType(), ring, stage));
  for (Operation *op : slice.ops)
    if (!isa<AllocOp>(op))
      emitScalarOp(op, cursor.exists, mapping);

  // While a trip exists its distance to the end fits, as an unsigned number.
  Cursor next;
  Value left =
      arith::SubIOp::create(builder, loop.getUpperBound(), cursor.counter);
  Value hasNext = arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt,
                                        left, loop.getStep());
  next.counter = arith::AddIOp::create(builder, cursor.counter, loop.getStep());
  next.exists = arith::AndIOp::create(builder, cursor.exists, hasNext);
  for (unsigned index : slice.carried)
    next.carried.push_back(
        mapping.lookupOrDefault(loop.getYieldedValues()[index]));

  llvm::append_range(next.tokens,
                     llvm::drop_begin(cursor.tokens, copies.size()));
  for (StagedCopy &staged : copies) {
    Value condition = cursor.exists;
    if (Value own = staged.copy.getCondition())
      condition = arith::SelectOp::create(
          builder, condition, mapping.lookupOrDefault(own), condition);
    auto copy = cast<AsyncCopyOp>(builder.clone(*staged.copy, mapping));
    copy.getConditionMutable().assign(condition);
    next.tokens.push_back(copy.getToken());
  }
  return next;
}

/// Allocates the rings and fills all their stages but the last.
Cursor LoopPipeliner::emitPrologue() {
  for (StagedCopy &staged : copies)
    if (Value &ring = rings[staged.allocation]; !ring)
      ring =
          AllocOp::create(builder, staged.allocation.getLoc(),
                          getRingType(staged.allocation.getType(), numStages));

  Cursor first;
  first.counter = loop.getLowerBound();
  first.exists = emitHasTrips(builder, loop);
  for (unsigned index : slice.carried)
    first.carried.push_back(loop.getInitArgs()[index]);
  first.tokens.assign((numStages - 1) * copies.size(),
                      NoTokenOp::create(builder));

  Value zero = getStage(0), last = getStage(numStages - 1), one = getStage(1);
  auto prologue = scf::ForOp::create(builder, zero, last, one, first.flatten());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(prologue.getBody());
  Cursor next = emitCopies(first.rebind(prologue.getRegionIterArgs()),
                           toIndex(prologue.getInductionVar()));
  scf::YieldOp::create(builder, next.flatten());
  return first.rebind(prologue.getResults());
}

/// Lets the trip read `stage` of each ring instead of copying for itself.
void LoopPipeliner::removeOriginals(Value stage) {
  for (auto [buffer, ring] : rings)
    buffer.replaceAllUsesWith(StageOp::create(builder, buffer.getLoc(),
                                              buffer.getType(), ring, stage));
  for (StagedCopy &staged : copies) {
    staged.dropWait();
    staged.copy.erase();
  }
}

/// Reads each operand right before its dot, so that it can stream through
/// registers instead of living across a barrier.
void LoopPipeliner::sinkReads() {
  for (DotOp dot : loop.getOps<DotOp>())
    for (Value operand : dot->getOperands())
      if (auto read = operand.getDefiningOp<LocalLoadOp>();
          read && read->hasOneUse() && read->getBlock() == dot->getBlock() &&
          llvm::is_contained(llvm::make_second_range(rings),
                             skipViews(read.getBuffer())))
        read->moveBefore(dot);
}

/// The last op of the body that is or holds a wgmma dot, if there is one.
Operation *LoopPipeliner::findLastWgmma() {
  Operation *last = nullptr;
  loop.walk([&](DotOp dot) {
    if (usesWgmma(dot))
      last = loop.getBody()->findAncestorOpInBlock(*dot);
  });
  return last;
}

void LoopPipeliner::run() {
  Cursor first = emitPrologue();
  SmallVector<Value> inits = first.flatten();
  inits.append({getStage(0), getStage(numStages - 1)});
  loop = addCarriedValues(loop, inits);
  loop->removeAttr(kStagesAttrName);

  ValueRange arguments = loop.getRegionIterArgs().take_back(inits.size());
  Cursor cursor = first.rebind(arguments);
  Value read = arguments.drop_back().back(), write = arguments.back();
  builder.setInsertionPointToStart(loop.getBody());
  Cursor next = emitCopies(cursor, toIndex(write));
  Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, read,
                                      getStage(numStages - 1));
  Value after = arith::AddIOp::create(builder, read, getStage(1));
  SmallVector<Value> yielded = next.flatten();
  yielded.append(
      {arith::SelectOp::create(builder, wraps, getStage(0), after), read});
  setLastYields(loop, yielded);

  // The barrier that publishes this trip's stage also frees the one before.
  auto wait = AsyncWaitOp::create(
      builder, ArrayRef(cursor.tokens).take_front(copies.size()));
  builder.setInsertionPoint(wait);
  removeOriginals(toIndex(read));
  for (Operation *op : llvm::reverse(slice.ops))
    if (isOpTriviallyDead(op))
      op->erase();
  sinkReads();

  // Two stages leave no trip to spare for a wgmma that is still in flight.
  Operation *wgmma = numStages > 2 ? findLastWgmma() : nullptr;
  auto refills =
      llvm::map_to_vector(ArrayRef(next.tokens).take_back(copies.size()),
                          [](Value token) { return token.getDefiningOp(); });
  for (Operation *refill : llvm::reverse(refills))
    refill->moveAfter(wgmma ? wgmma : wait);
  interleaveDots(loop, llvm::to_vector(llvm::make_second_range(rings)),
                 refills);
}

/// The staged copies of each loop that wants stages, inner loops first.
static SmallVector<LoopPlan, 0> findLoops(ArrayRef<scf::ForOp> loops,
                                          const KernelAnalysis &analysis) {
  SmallVector<LoopPlan, 0> plans;
  for (scf::ForOp loop : loops) {
    bool isAsked = getWrittenStages(loop).has_value();
    if (loop.getOps<AsyncCopyOp>().empty()) {
      if (isAsked)
        emitRemark(loop.getLoc(),
                   "the loop asks for stages, but is not pipelined: directly "
                   "in its body there is no copy, nor a load that can be one");
      continue;
    }
    SmallVector<StagedCopy> copies = sinkStagedBuffers(
        loop, analysis, [&](AsyncCopyOp copy, Obstacle obstacle) {
          if (isAsked)
            explainObstacle(copy, obstacle);
        });
    if (!copies.empty())
      plans.push_back({loop, std::move(copies)});
  }
  return plans;
}

static LogicalResult chooseAllStages(MutableArrayRef<LoopPlan> plans,
                                     Operation *kernel,
                                     const KernelAnalysis &analysis,
                                     const Target &target) {
  SmallVector<Operation *> allocations;
  for (LoopPlan &plan : plans)
    for (StagedCopy &staged : plan.copies)
      allocations.push_back(staged.allocation);
  SharedBudget budget(kernel, analysis, target, allocations);

  // Inner loops run more often, so they choose first. The loops around them
  // count with their written stages, or else with one.
  DenseMap<Operation *, int64_t> ownBytes, innerBytes;
  for (LoopPlan &plan : plans)
    ownBytes[plan.loop] =
        getRingBytes(plan.copies, getWrittenStages(plan.loop).value_or(1));
  for (LoopPlan &plan : plans) {
    int64_t freeBytes =
        budget.getSpareBytes(plan.loop) - innerBytes.lookup(plan.loop);
    for (Operation *op = plan.loop; (op = op->getParentOp());)
      freeBytes -= ownBytes.lookup(op);
    FailureOr<int64_t> numStages = chooseStages(
        plan.loop, plan.copies, freeBytes, getNumWarps(plan.loop), target);
    if (failed(numStages))
      return failure();
    plan.numStages = *numStages;
    int64_t bytes = innerBytes.lookup(plan.loop) +
                    getRingBytes(plan.copies, plan.numStages);
    for (Operation *op = plan.loop; (op = op->getParentOp());)
      innerBytes[op] = std::max(innerBytes.lookup(op), bytes);
  }
  return success();
}

static LogicalResult pipelineLoops(FunctionOpInterface kernel,
                                   const Target &target) {
  SmallVector<scf::ForOp> loops;
  bool hasOpenLoads = false;
  kernel.walk([&](scf::ForOp loop) {
    if (!wantsStages(loop))
      return;
    loops.push_back(loop);
    for (LoadOp load : loop.getOps<LoadOp>())
      hasOpenLoads |= !load.getType().getEncoding();
  });
  if (loops.empty())
    return success();
  if (failed(checkOpsAndTypes(kernel)))
    return failure();
  if (hasOpenLoads)
    stageLoads(kernel, target);

  KernelAnalysis analysis(kernel);
  SmallVector<LoopPlan, 0> plans = findLoops(loops, analysis);
  if (!plans.empty() &&
      failed(chooseAllStages(plans, kernel, analysis, target)))
    return failure();
  for (const LoopPlan &plan : plans)
    if (plan.numStages > 1)
      LoopPipeliner(plan).run();
  return success();
}

namespace {
struct PipelinePass : tile::impl::PipelinePassBase<PipelinePass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), pipelineLoops)))
      signalPassFailure();
  }
};
} // namespace
