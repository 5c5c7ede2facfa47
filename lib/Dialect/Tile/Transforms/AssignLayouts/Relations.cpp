//===- Relations.cpp - What each op asks of its tiles' layouts ------------===//

#include "Relation.h"

#include "../AccessCost.h"
#include "../Queries.h"
#include "../TileConverter.h"
#include "BufferChoices.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Reshape.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

namespace {
/// A conversion that the user wrote. Its cost is that of the edge into it.
struct ConvertRelation : Relation {
  bool isBoundBy(OpOperand &) const override { return false; }
};

/// An access to memory that is contiguous along one dimension.
class MemoryRelation : public Relation {
public:
  SmallVector<ThreadLayout, 3> getFavourites() const override {
    return {favourite};
  }

  Proposals propose(unsigned, const ThreadLayout &layout) const override {
    Proposals proposals = {{layout}};
    for (ThreadLayout &blend : blendLayouts(favourite, layout, elementBits))
      proposals.push_back({std::move(blend)});
    return proposals;
  }

protected:
  MemoryRelation(ThreadLayout favourite, unsigned elementBits)
      : favourite(std::move(favourite)), elementBits(elementBits) {}

  ThreadLayout favourite;
  unsigned elementBits;
};

/// A mask shares port 0 with the tile, and the rows have port 1.
class GlobalRelation : public MemoryRelation {
public:
  GlobalRelation(GlobalAccessOp op, const GlobalView &view, unsigned numWarps)
      : MemoryRelation(getCoalescedLayout(view, numWarps), view.elementBits),
        op(op), view(view),
        direction(op->getNumResults() ? Direction::Load : Direction::Store),
        hasRows(llvm::any_of(op->getOpOperands(), isRowsOperand)) {}

  unsigned getPort(OpOperand &operand) const override {
    // The rows of a tile of rank 1 have its layout.
    return isRowsOperand(operand) && view.shape.getRank() > 1;
  }

  bool isBoundBy(OpOperand &operand) const override {
    return operand.getOperandNumber() == 0;
  }

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    if (port != 0)
      return {};
    Proposals proposals = MemoryRelation::propose(port, layout);
    if (hasRows)
      for (PortLayouts &layouts : proposals)
        layouts.push_back(getRowsLayout(*layouts[0]));
    return proposals;
  }

  Cost getCost(const PortLayouts &layouts) const override {
    GlobalAccessPlan plan = planGlobalAccess(*layouts[0], view, direction);
    // The plan is for one warp. Its replicas skip a store, and find the lines
    // of a load in L1.
    int replicaBits =
        llvm::popcount(layouts[0]->getReplicaThreadBits() >> kLaneBits);
    Cost repeated =
        direction == Direction::Load ? plan.lines + 2 * plan.firsts.size() : 0;
    return repeated + ((weighAccess(op, plan) - repeated) >> replicaBits);
  }

private:
  GlobalAccessOp op;
  GlobalView view;
  Direction direction;
  bool hasRows;
};

class LocalRelation : public MemoryRelation {
public:
  LocalRelation(Value tile, Value buffer, const RelationContext &context)
      : MemoryRelation(getVectorLayout(getTileShape(tile),
                                       context.buffers.guessInnerDim(buffer),
                                       kMaxVectorBits / getElementBits(tile),
                                       context.numWarps),
                       getElementBits(tile)) {}
};

/// The threads of a cp.async.
class CopyRelation : public Relation {
public:
  CopyRelation(GlobalView view, unsigned numWarps)
      : view(std::move(view)), numWarps(numWarps) {}

  /// A written buffer layout may allow only narrower vectors than the array.
  SmallVector<ThreadLayout, 3> getFavourites() const override {
    SmallVector<ThreadLayout, 3> layouts;
    GlobalView narrowed = view;
    for (unsigned bits : {128u, 64u, 32u, view.elementBits}) {
      narrowed.alignmentBits =
          std::clamp(bits, view.elementBits,
                     std::max(view.elementBits, view.alignmentBits));
      layouts.push_back(getCopyLayout(narrowed, numWarps));
    }
    return layouts;
  }

private:
  GlobalView view;
  unsigned numWarps;
};

/// The neighbours along K that a thread should hold of a dot's `operand`, whose
/// elements were `bits` wide on their way to it. That is 16 bytes of a plain
/// load, and the word that ldmatrix gives of a buffer that is then widened.
unsigned findRunAlongK(Value operand, unsigned bits, unsigned &budget) {
  Operation *op = operand.getDefiningOp();
  if (!op || budget == 0 || !isTile(operand.getType()))
    return 1;
  --budget;
  if (isa<LoadOp, LocalLoadOp>(op))
    return std::max((isa<LoadOp>(op) ? kMaxVectorBits : 32) / bits, 1u);
  if (!isElementwise(op) &&
      !isa<BitcastOp, ConcatOp, ReshapeOp, TransposeOp>(op))
    return 1;
  unsigned run = 1;
  for (Value source : op->getOperands()) {
    if (!isTile(source.getType()))
      continue;
    // Several elements may come from one, by a bitcast or by unpacking it.
    int64_t sourceBits =
        bits * getElementBits(source) * getTileShape(source).getNumElements() /
        (getElementBits(operand) * getTileShape(operand).getNumElements());
    run = std::max(
        run, findRunAlongK(source, std::max<int64_t>(sourceBits, 1), budget));
  }
  return run;
}

/// `accumulator` with its rows (`index` 0) or columns (1) dealt out so that
/// lanes 0 and 4 of that operand are four apart, not one. Under TMA's swizzles
/// they can then read 16 bytes each without a conflict.
ThreadLayout partNeighbours(ThreadLayout accumulator, unsigned index) {
  const TileShape &shape = accumulator.shape;
  unsigned dim = shape.getRank() - 2 + index;
  Bits one = shape.pack(dim, 1), four = shape.pack(dim, 4);
  return projectLayout(accumulator, shape, [&](Bits column) {
    return four && (column == one || column == four) ? column ^ one ^ four
                                                     : column;
  });
}

/// The ports are the accumulator, A and B.
class DotRelation : public Relation {
public:
  DotRelation(DotOp op, unsigned numWarps)
      : k(op.getA().getType().getShape().back()), input(getMmaInput(op)) {
    if (op.getType().getEncoding())
      accumulators = {getThreadLayout(op.getType())};
    else if (input)
      accumulators = getMmaAccumulators(getTileShape(op), numWarps);
    else
      accumulators = {getFmaAccumulator(getTileShape(op), numWarps)};
    unsigned runs[2];
    for (auto [run, operand] : llvm::zip(runs, op->getOperands())) {
      unsigned budget = 32, bits = getElementBits(operand);
      run = findRunAlongK(operand, bits, budget);
      if (run * bits > 32)
        runAlongK = std::max(runAlongK, run);
    }
    if (input && runAlongK > 1 && runs[0] != runs[1] &&
        !op.getType().getEncoding())
      accumulators.push_back(
          partNeighbours(accumulators.front(), runs[1] < runs[0]));
  }

  unsigned getPort(OpOperand &operand) const override {
    return (operand.getOperandNumber() + 1) % 3;
  }

  SmallVector<ThreadLayout, 3> getFavourites() const override {
    return accumulators;
  }

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    Proposals proposals;
    for (const ThreadLayout &accumulator :
         port == 0 ? ArrayRef(layout) : ArrayRef(accumulators)) {
      DotPlan plan =
          planDot(accumulator, k, input, port == 1 ? &layout : nullptr,
                  port == 2 ? &layout : nullptr);
      // No conversion costs as much as giving up the tensor cores, and another
      // order of K serves only the operand that it leaves in place.
      bool isWorthTrying =
          port == 0
              ? plan.refusal.empty() || llvm::is_contained(accumulators, layout)
              : haveSameRegisters(port == 1 ? plan.a : plan.b, layout);
      if (!isWorthTrying)
        continue;
      proposals.push_back({accumulator, plan.a, plan.b});
      if (port == 0 && plan.mma && runAlongK > 1) {
        ThreadLayout a = lengthenRunsAlongK(plan.a, runAlongK);
        plan = planDot(accumulator, k, input, &a);
        proposals.push_back({accumulator, plan.a, plan.b});
      }
    }
    return proposals;
  }

  Cost getCost(const PortLayouts &layouts) const override {
    return planDot(*layouts[0], k, input, &*layouts[1], &*layouts[2]).getCost();
  }

private:
  int64_t k;
  std::optional<MmaInput> input;
  SmallVector<ThreadLayout, 3> accumulators;
  /// The neighbours along K that would make one load of an operand widest.
  unsigned runAlongK = 1;
};

/// The ports are the accumulator and A.
class WgmmaRelation : public Relation {
public:
  WgmmaRelation(DotOp op, unsigned numWarps)
      : k(op.getA().getType().getShape().back()),
        elementBits(getElementBits(op.getA())),
        accumulators(getWgmmaAccumulators(getTileShape(op), numWarps)) {
    if (op.getType().getEncoding())
      accumulators = {getThreadLayout(op.getType())};
  }

  /// Whether the op is as `tile-select-dots` leaves it.
  static bool suits(DotOp op, unsigned numWarps) {
    return usesWgmma(op) && !isTile(op.getB().getType()) &&
           !getWgmmaTypeName(op.getA().getType().getElementType()).empty() &&
           !errorToBool(checkWgmmaShape(getTileShape(op),
                                        op.getA().getType().getShape().back(),
                                        getElementBits(op.getA()), numWarps));
  }

  unsigned getPort(OpOperand &operand) const override {
    return operand.getOperandNumber() == 0;
  }

  SmallVector<ThreadLayout, 3> getFavourites() const override {
    return accumulators;
  }

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    if (port != 0)
      return {};
    if (std::optional<WgmmaPlan> plan = getPlan(layout))
      return {{layout, plan->a}};
    if (llvm::is_contained(accumulators, layout))
      return {{layout, std::nullopt}};
    return {};
  }

  Cost getCost(const PortLayouts &layouts) const override {
    std::optional<WgmmaPlan> plan = getPlan(*layouts[0]);
    return plan ? plan->getCost() : 0;
  }

private:
  std::optional<WgmmaPlan> getPlan(const ThreadLayout &accumulator) const {
    return expectedToOptional(planWgmma(accumulator, k, elementBits));
  }

  int64_t k;
  unsigned elementBits;
  SmallVector<ThreadLayout, 3> accumulators;
};
} // namespace

std::unique_ptr<Relation>
tile::detail::createRelation(Operation *op, const RelationContext &context) {
  using std::make_unique;
  unsigned numWarps = context.numWarps;
  auto getView = [&] {
    return context.analysis.getGlobalView(cast<GlobalAccessOp>(op));
  };
  if (isa<AsyncCopyOp, CpAsyncOp>(op) && !usesTma(op))
    return make_unique<CopyRelation>(getView(), numWarps);
  if (llvm::none_of(op->getOperandTypes(), isTile) &&
      llvm::none_of(op->getResultTypes(), isTile))
    return nullptr;
  return llvm::TypeSwitch<Operation *, std::unique_ptr<Relation>>(op)
      .Case([&](GlobalAccessOp access) {
        return make_unique<GlobalRelation>(access, getView(), numWarps);
      })
      .Case([&](LocalLoadOp load) {
        return make_unique<LocalRelation>(load, load.getBuffer(), context);
      })
      .Case([&](LocalStoreOp store) {
        return make_unique<LocalRelation>(store.getValue(), store.getBuffer(),
                                          context);
      })
      .Case([](ConvertLayoutOp) { return make_unique<ConvertRelation>(); })
      .Case([&](DotOp dot) -> std::unique_ptr<Relation> {
        if (WgmmaRelation::suits(dot, numWarps))
          return make_unique<WgmmaRelation>(dot, numWarps);
        return make_unique<DotRelation>(dot, numWarps);
      })
      .Default([&](Operation *) { return createShapeRelation(op, numWarps); });
}
