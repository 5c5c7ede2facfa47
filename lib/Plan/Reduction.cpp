//===- Reduction.cpp - Combining along a dimension ------------------------===//

#include "tile/Plan/Reduction.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/Reshape.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using Kind = CombineStep::Kind;

static constexpr Cost kBarrierCost = 8;

bool tile::isSeparable(const ThreadLayout &layout, unsigned dim) {
  Bits left = layout.shape.getMask(dim);
  for (Bits column : layout.getThreads()) {
    if (!(column & layout.shape.getMask(dim)))
      continue;
    if (!llvm::has_single_bit(column) || !(column & left))
      return false;
    left ^= column;
  }
  // Registers are named by their offsets, so only their span matters. It holds
  // each bit that is left, and touches none of the threads'.
  Subspace registers(layout.registers);
  return (layout.registers.getSupport() & layout.shape.getMask(dim)) == left &&
         llvm::all_of(getUnits(left),
                      [&](Bits unit) { return registers.contains(unit); });
}

ThreadLayout tile::getSeparableLayout(const ThreadLayout &layout,
                                      unsigned dim) {
  if (isSeparable(layout, dim))
    return layout;
  // Each column keeps its highest bit that no earlier one has taken, and the
  // registers take what is left.
  Subspace seen;
  Bits taken = 0;
  auto simplify = [&](Bits column) {
    Bits unit = llvm::bit_floor(seen.reduce(column));
    seen.insert(column);
    taken |= unit;
    return unit;
  };
  ThreadLayout result{layout.shape};
  result.lanes = layout.lanes.map(simplify);
  result.warps = layout.warps.map(simplify);
  result.registers = getUnits(lowBits(layout.shape.getNumBits()) & ~taken);
  return result;
}

ThreadLayout tile::raiseWarps(const ThreadLayout &layout, unsigned dim) {
  Bits mask = layout.shape.getMask(dim);
  Bits warps = mask & layout.warps.getSupport();
  BitMatrix from = getUnits(mask & ~warps).concat(getUnits(warps));
  BitMatrix to = getUnits(mask);
  auto move = [&](Bits column) {
    return (column & ~mask) | to.apply(*from.solve(column & mask));
  };
  return {layout.shape, layout.registers.map(move), layout.lanes.map(move),
          layout.warps.map(move)};
}

Bits tile::getReducedCoordinate(const TileShape &shape, Bits coordinate,
                                unsigned dim) {
  Bits below = lowBits(shape.getShift(dim));
  return (coordinate & below) | (coordinate >> shape.getNumBits(dim) & ~below);
}

ThreadLayout tile::getReducedLayout(const ThreadLayout &layout, unsigned dim) {
  SmallVector<int64_t> extents(layout.shape.getExtents());
  extents.erase(extents.begin() + dim);
  return projectLayout(layout, TileShape(extents), [&](Bits coordinate) {
    return getReducedCoordinate(layout.shape, coordinate, dim);
  });
}

/// The bits of the thread's index whose columns meet `coordinateBits`.
static Bits findThreadBits(const ThreadLayout &layout, Bits coordinateBits) {
  Bits found = 0;
  for (auto [index, column] : llvm::enumerate(layout.getThreads()))
    if (column & coordinateBits)
      found |= bit(index);
  return found;
}

/// Plans a step for each of `blocks`, in order.
static CombinePlan planSteps(const ThreadLayout &layout,
                             const BitMatrix &blocks,
                             ArrayRef<unsigned> elementBits) {
  CombinePlan plan;
  SmallVector<Bits> totals = layout.getLiveRegisters();
  Bits combined = 0;
  for (Bits blockBits : blocks) {
    CombineStep &step = plan.steps.emplace_back();
    step.blockBits = blockBits;
    step.threadBits = findThreadBits(layout, blockBits);
    step.totals = totals;
    int64_t numWords = 0;
    for (unsigned bits : elementBits)
      numWords += llvm::divideCeil(totals.size() * bits, 32);

    if (!step.threadBits) {
      llvm::erase_if(totals, [&](Bits offset) { return offset & blockBits; });
    } else if (step.threadBits < layout.getWarpSize()) {
      step.kind = Kind::Shuffle;
      plan.numShuffles += numWords;
    } else {
      step.kind = Kind::Shared;
      step.distinctThreadBits = findThreadBits(layout, ~combined);
      step.scratchOffset = plan.scratchBytes;
      for (Bits unit : getUnits(step.distinctThreadBits).slice(0, 2)) {
        if (!(unit & step.threadBits))
          break;
        step.wordsPerLoad *= 2;
      }
      plan.scratchBytes += (numWords * kBankBytes)
                           << llvm::popcount(step.distinctThreadBits);
      plan.numSharedAccesses += numWords * (1 + bit(llvm::popcount(blockBits)));
      plan.cost += kBarrierCost;
    }
    // Four warps do arithmetic at once.
    plan.cost += totals.size() * lowBits(llvm::popcount(blockBits)) / 4;
    combined |= blockBits;
  }
  plan.cost += 2 * (plan.numShuffles + plan.numSharedAccesses);
  return plan;
}

BitMatrix tile::getUnits(Bits mask) {
  BitMatrix units;
  for (; mask; mask &= mask - 1)
    units.append(mask & -mask);
  return units;
}

CombinePlan tile::planReduce(const ThreadLayout &layout, unsigned dim,
                             ArrayRef<unsigned> elementBits) {
  Bits mask = layout.shape.getMask(dim);
  BitMatrix blocks = getUnits(mask & layout.registers.getSupport())
                         .concat(getUnits(mask & layout.lanes.getSupport()));
  if (Bits warps = mask & layout.warps.getSupport())
    blocks.append(warps);
  return planSteps(layout, blocks, elementBits);
}

CombinePlan tile::planScan(const ThreadLayout &layout, unsigned dim,
                           ArrayRef<unsigned> elementBits) {
  CombinePlan plan =
      planSteps(layout, getUnits(layout.shape.getMask(dim)), elementBits);
  plan.cost += plan.steps.size() * layout.countLiveRegisters() / 4;
  return plan;
}
