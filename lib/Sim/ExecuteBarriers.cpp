//===- ExecuteBarriers.cpp - Barriers and fences --------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

BlockRunner::Step BlockRunner::executeSyncWarp(const Instruction &instruction) {
  if (Step step = gatherMembers(instruction); step != Step::Done)
    return step;
  for (LaneMask rest = lanes; rest;) {
    LaneMask members = read(instruction, 0)[*Lanes{rest}] & lanes;
    Clock clock;
    ordering.release(getClusterWarp(), members, clock);
    ordering.acquire(getClusterWarp(), members, clock);
    rest &= ~members;
  }
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeBarrier(const Instruction &instruction) {
  if (lanes != warp->liveLanes)
    return Step::Blocked;
  unsigned lane = *Lanes{lanes};
  unsigned id = read(instruction, 0)[lane];
  unsigned numThreads = read(instruction, 1)[lane];
  if (id >= barriers.size())
    return fail("thread {0} names barrier {1}, but a block has {2}",
                getThread(lane), id, barriers.size());
  if (numThreads != threads.size() &&
      (numThreads == 0 || numThreads % kWarpSize != 0))
    return fail("thread {0} expects {1} threads at barrier {2}; expected a "
                "positive multiple of {3}",
                getThread(lane), numThreads, id, kWarpSize);
  Barrier &barrier = barriers[id];
  if (barrier.numArrived != 0 && barrier.numExpected != numThreads)
    return fail("thread {0} expects {1} threads at barrier {2}, but others "
                "expect {3}",
                getThread(lane), numThreads, id, barrier.numExpected);

  // The barrier only counts, so nothing else may be able to take a place.
  auto refuse = [&](Access other) {
    fail("mixed phases: thread {0} arrives at barrier {1}, and may be counted "
         "together with an arrival that belongs to the time before",
         getThread(lane), id);
    fault.add(getLocation(other), "{0} arrives here", describeThread(other));
    return Step::Failed;
  };
  for (Access other : barrier.earlierArrivals)
    if (!knows(lane, other))
      return refuse(other);
  for (Access other : barrier.arrivals)
    if (ordering.getThread(other) / kWarpSize == getClusterWarp())
      return refuse(other);

  barrier.arrivals.push_back({addEvent(), lane});
  barrier.numExpected = numThreads;
  barrier.numArrived += llvm::popcount(lanes);
  ordering.release(getClusterWarp(), lanes, barrier.clock);
  if (instruction.opcode == Opcode::BarrierSync)
    warp->barrier = id;
  if (barrier.numArrived != barrier.numExpected)
    return Step::Done;

  for (auto [index, each] : llvm::enumerate(warps)) {
    if (each.barrier != id)
      continue;
    ordering.acquire(rank * warps.size() + index, each.liveLanes,
                     barrier.clock);
    each.barrier.reset();
  }
  barrier = {.earlierArrivals = std::move(barrier.arrivals)};
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeFence(const Instruction &instruction) {
  Time time = addEvent();
  for (unsigned lane : Lanes{lanes})
    ordering.addFence({time, lane}, instruction.space);
  return Step::Done;
}
