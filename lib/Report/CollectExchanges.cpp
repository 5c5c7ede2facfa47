//===- CollectExchanges.cpp - Ops that pass data between threads ----------===//

#include "Collector.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Layout/LayoutText.h"
#include "tile/Plan/Reduction.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Who makes the one layout and who needs the other.
std::string Collector::getReason(ConvertLayoutOp op) const {
  auto describe = [&](Operation *other) {
    unsigned line = getLine(other->getLoc());
    return getName(other) + (line ? " on line " + std::to_string(line) : "");
  };
  auto print = [](Value tile) {
    return printLayout(*getLayoutSpec(getLayoutAttr(tile.getType())));
  };
  Value source = op.getSource();
  Operation *producer = source.getDefiningOp();
  return formatv(
      "A conversion{0}: {1} gives {2}, and {3} takes {4}.",
      isKept(op) ? " that tile.keep holds in place" : "",
      describe(producer ? producer : source.getParentBlock()->getParentOp()),
      print(source), op->use_empty() ? "it" : describe(*op->user_begin()),
      print(op.getResult()));
}

void Collector::visitConversion(ConvertLayoutOp op) {
  ThreadLayout source = getThreadLayout(op.getSource().getType());
  ThreadLayout destination = getThreadLayout(op.getType());
  ConversionPlan plan = planConversion(
      source, destination, getStorageBits(op.getType().getElementType()),
      report.target,
      op.getScratch() ? op.getScratch().getType().getNumElements() : 0);
  if (plan.strategy == ConversionStrategy::None)
    return;

  size_t first = report.steps.size();
  auto addShuffles = [&](const std::optional<WarpExchange> &exchange) {
    if (exchange && exchange->numShuffles)
      addStep(op, "shfl", 32, exchange->numShuffles);
  };
  addShuffles(plan.exchange);
  if (plan.trip) {
    addSharedStep(op, plan.trip->store, Direction::Store);
    addSharedStep(op, plan.trip->load, Direction::Load);
  }
  addShuffles(plan.exchangeAfterTrip);
  if (report.steps.size() == first)
    addStep(op, "", 0, 0);

  for (ReportedStep &step : llvm::drop_begin(report.steps, first)) {
    step.conversion = plan.strategy;
    step.notes.clear();
  }
  std::vector<std::string> &notes = report.steps[first].notes;
  notes.push_back(getReason(op));
  // The first refusal only says that the layouts differ.
  SmallVector<std::string, 0> refusals = getRefusals(plan, source, destination);
  for (const std::string &refusal : llvm::drop_begin(refusals))
    notes.push_back("Refused " + refusal + ".");
}

void Collector::visitCombine(Operation *op, TypeRange types, unsigned dim) {
  SmallVector<unsigned> bits;
  for (Type type : types)
    bits.push_back(getStorageBits(cast<ShapedType>(type).getElementType()));
  ThreadLayout layout = getThreadLayout(types.front());
  CombinePlan plan =
      (isa<ReduceOp>(op) ? planReduce : planScan)(layout, dim, bits);
  if (plan.numShuffles)
    addStep(op, "shfl", 32, plan.numShuffles);
  else if (!plan.numSharedAccesses)
    addStep(op, "", 0, 0);

  // Each thread's word has a bank of its own, and all lanes share a vector.
  auto addWords = [&](Direction direction, uint64_t numWords, unsigned width) {
    uint64_t count = numWords / width;
    uint64_t wavefronts =
        count *
        countWavefronts({SharedInstruction::Load, width * kBankBytes}).actual;
    addElementStep(op, direction, 32 * width,
                   {int64_t(count), {wavefronts, wavefronts}});
  };
  for (const CombineStep &step : plan.steps) {
    if (step.kind != CombineStep::Kind::Shared)
      continue;
    uint64_t numWords = 0;
    for (unsigned width : bits)
      numWords += llvm::divideCeil(step.totals.size() * width, 32);
    addWords(Direction::Store, numWords, 1);
    report.steps.back().notes.push_back(
        formatv("Dimension {0} is spread over warps, whose totals meet in "
                "shared memory behind a barrier.",
                dim));
    addWords(Direction::Load, numWords << llvm::popcount(step.blockBits),
             step.wordsPerLoad);
  }
}

void Collector::visitReshape(ReshapeOp op) {
  if (!op.getScratch())
    return;
  unsigned bits = std::max(getStorageBits(op.getType().getElementType()), 8u);
  auto addSide = [&](Value tile, Direction direction) {
    ThreadLayout layout = getThreadLayout(tile.getType());
    auto locate = [&](Bits element) {
      int64_t index = 0;
      for (unsigned dim = 0; dim < layout.shape.getRank(); ++dim)
        index = index * layout.shape[dim] + layout.shape.unpack(element, dim);
      return std::optional(index);
    };
    addElementStep(op, direction, bits,
                   countElementAccesses(layout, direction, bits, locate));
    report.steps.back().conversion = ConversionStrategy::Shared;
  };
  addSide(op.getSource(), Direction::Store);
  report.steps.back().notes.emplace_back(
      "The elements go through shared memory one at a time, in row-major "
      "order. A reshape is free if all extents are powers of two and its "
      "result's layout is left out.");
  addSide(op.getResult(), Direction::Load);
}
