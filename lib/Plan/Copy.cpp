//===- Copy.cpp - Threads copying from global to shared memory ------------===//

#include "tile/Plan/Copy.h"

#include "Instructions.h"

using namespace tile;

/// The latency that a plain load exposes, and cp.async would hide. It outweighs
/// the conflicts that a buffer in another order than the array's might spare.
static constexpr Cost kExposedLoadCost = 64;

Cost CopyPlan::getCost() const {
  return access.getCost() + wavefronts +
         (isAsync ? 0 : kExposedLoadCost * Cost(access.firsts.size()));
}

/// How many neighbours along `dim` lie side by side in `view`, for all threads.
static unsigned getSharedVectorSize(const SharedView &view, unsigned dim) {
  const TileShape &shape = view.window.shape;
  BitMatrix run = view.getRun(kMaxVectorBits);
  unsigned numBits = 0;
  for (; numBits < run.size(); ++numBits) {
    Bits vector = shape.pack(dim, lowBits(numBits + 1));
    auto disturbs = [&](Bits unit) {
      return view.getLinearOffset(unit & ~vector) & bit(numBits);
    };
    if (run[numBits] != shape.pack(dim, bit(numBits)) ||
        llvm::any_of(BitMatrix::identity(shape.getNumBits()), disturbs))
      break;
  }
  return bit(numBits);
}

std::optional<unsigned> tile::findByteDim(const ThreadLayout &threads,
                                          const SharedView &view) {
  unsigned perByte = 8 / view.elementBits;
  for (unsigned dim = 0; perByte > 1 && dim < threads.shape.getRank(); ++dim)
    if (holdsVectors(threads, dim, perByte) &&
        getSharedVectorSize(view, dim) >= perByte)
      return dim;
  return std::nullopt;
}

static void addWavefronts(CopyPlan &plan, const ThreadLayout &threads,
                          const GlobalView &source,
                          const SharedView &destination) {
  WarpAccess access;
  access.instruction = !plan.isAsync     ? SharedInstruction::Store
                       : plan.bypassesL1 ? SharedInstruction::CpAsyncCg
                                         : SharedInstruction::CpAsyncCa;
  access.bytes =
      llvm::divideCeil(plan.access.vectorSize * source.elementBits, 8);
  // Sub-byte elements are stored a byte at a time, or else by two atomics.
  Bits inByte = 0;
  int64_t times = 1;
  if (!plan.isAsync && source.elementBits < 8) {
    if (std::optional<unsigned> dim = findByteDim(threads, destination))
      inByte = threads.shape.pack(*dim, 8 / source.elementBits - 1);
    else
      times = 2;
    plan.access.usesAtomics = !inByte;
  }
  for (Bits first : plan.access.firsts) {
    if (first & inByte)
      continue;
    access.activeLanes = getActiveLanes(threads.shape, threads.lanes, first,
                                        plan.access.idleThreadBits);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      Bits element = first ^ threads.lanes.apply(lane);
      access.global[lane] = source.getTypicalAddress(element);
      access.shared[lane] =
          destination.getTypicalOffset(element) * source.elementBits / 8;
    }
    Wavefronts count = countWavefronts(access);
    plan.wavefronts += count.actual * times;
    plan.idealWavefronts += count.ideal * times;
  }
}

ThreadLayout tile::getCopyLayout(const GlobalView &source, unsigned numWarps,
                                 unsigned warpSize) {
  return getCoalescedLayout(source, numWarps, warpSize, kMaxVectorBits);
}

CopyPlan tile::planCopy(const ThreadLayout &threads, const GlobalView &source,
                        const SharedView &destination, bool keepsInL1) {
  unsigned sharedSize =
      source.contiguousDim
          ? getSharedVectorSize(destination, *source.contiguousDim)
          : kMaxVectorBits;
  // As in a store, a replicated element must have a single writer.
  CopyPlan plan{
      planGlobalAccess(threads, source, Direction::Store, sharedSize)};
  unsigned bits = plan.access.vectorSize * source.elementBits;
  if (bits < kMaxVectorBits && plan.access.refusal.empty())
    plan.access.refusal = formatv(
        "the buffer keeps only {0} neighbouring element{1} along dimension {2} "
        "side by side",
        sharedSize, sharedSize == 1 ? "" : "s", *source.contiguousDim);

  plan.isAsync = bits >= kMinAsyncBits;
  plan.bypassesL1 = bits == kMaxVectorBits && !keepsInL1;
  if (!plan.isAsync) {
    plan.refusal =
        "cp.async moves at least 4 bytes, but " + plan.access.refusal;
    if (plan.access.vectorSize > 1) {
      GlobalAccessPlan single =
          planGlobalAccess(threads, source, Direction::Store, 1);
      single.refusal = std::move(plan.access.refusal);
      single.isLimitedByArray = plan.access.isLimitedByArray;
      plan.access = std::move(single);
    }
  }
  addWavefronts(plan, threads, source, destination);
  return plan;
}
