//===- ExecuteCluster.cpp - The cluster's barrier, and mapa ---------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

BlockRunner::Step
BlockRunner::executeMapShared(const Instruction &instruction) {
  Register mapped = {};
  for (unsigned lane : Lanes{lanes}) {
    uint64_t target = read(instruction, 1)[lane];
    if (target >= launch.getClusterSize())
      return fail("out of bounds: thread {0} maps an address to the block of "
                  "rank {1}, but the cluster has {2}",
                  getThread(lane), int32_t(target), launch.getClusterSize());
    mapped[lane] = mapShared(read(instruction, 0)[lane], target);
  }
  write(instruction.results[0], mapped);
  return Step::Done;
}

/// Releases a thread's initialisations of mbarriers, and none of its other
/// work, which is why they need an agent of their own.
BlockRunner::Step BlockRunner::executeInitFence() {
  Time time = addEvent();
  for (auto &[address, barrier] : cluster.mbarriers) {
    unsigned lane = barrier.init.lane;
    if (ordering.getThread(barrier.init) != getAgent(lane) ||
        !(lanes >> lane & 1))
      continue;
    std::optional<Stamp> &fence = threads[getThread(lane)].initFence;
    fence = {fence ? fence->agent : ordering.addAgent(), time};
    ordering.publish(barrier.init, *fence);
    Clock clock;
    clock.advance(fence->agent, time + 1);
    ordering.acquire(getClusterWarp(), LaneMask(1) << lane, clock);
  }
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeClusterArrive(bool isRelaxed) {
  if (lanes != warp->liveLanes)
    return Step::Blocked;
  if (warp->clusterPhase)
    return fail("mixed phases: thread {0} arrives at the cluster's barrier "
                "again without having waited at it",
                getThread(*Lanes{lanes}));
  ClusterBarrier &barrier = cluster.barrier;
  warp->clusterPhase = barrier.phase;
  --barrier.missingWarps;
  if (!isRelaxed)
    ordering.release(getClusterWarp(), lanes, barrier.arrived);
  for (unsigned lane : Lanes{lanes})
    if (std::optional<Stamp> fence = threads[getThread(lane)].initFence)
      barrier.arrived.advance(fence->agent, fence->time + 1);
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeClusterWait() {
  if (lanes != warp->liveLanes)
    return Step::Blocked;
  if (!warp->clusterPhase)
    return fail("deadlock: thread {0} waits at the cluster's barrier without "
                "having arrived at it",
                getThread(*Lanes{lanes}));
  ClusterBarrier &barrier = cluster.barrier;
  if (warp->clusterPhase == barrier.phase) {
    if (barrier.missingWarps != 0)
      return Step::Blocked;
    ++barrier.phase;
    barrier.missingWarps = barrier.liveWarps;
    barrier.completed = barrier.arrived;
  }
  warp->clusterPhase.reset();
  ordering.acquire(getClusterWarp(), lanes, barrier.completed);
  return Step::Done;
}
