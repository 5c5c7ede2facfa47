//===- ExecuteBarriers.cpp - Barriers, fences and mbarriers ---------------===//
//
// For the race checks, initialising an mbarrier writes its bytes and any other
// use reads them. So the usual rules demand a barrier after the initialisation,
// a fence before TMA uses it, and a barrier before its bytes are reused.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

static constexpr unsigned kMBarrierBytes = 8;

/// The most arrivals or pending bytes of a phase.
static constexpr int64_t kMaxMBarrierCount = (1 << 20) - 1;

BlockRunner::Step BlockRunner::executeSyncWarp(const Instruction &instruction) {
  if (Step step = gatherMembers(instruction); step != Step::Done)
    return step;
  for (LaneMask rest = lanes; rest;) {
    LaneMask members = read(instruction, 0)[*Lanes{rest}] & lanes;
    Clock clock;
    ordering.release(getWarpIndex(), members, clock);
    ordering.acquire(getWarpIndex(), members, clock);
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
  Barrier &barrier = barriers[id];
  if (barrier.numArrived != 0 && barrier.numExpected != numThreads)
    return fail("thread {0} expects {1} threads at barrier {2}, but others "
                "expect {3}",
                getThread(lane), numThreads, id, barrier.numExpected);

  barrier.numExpected = numThreads;
  barrier.numArrived += llvm::popcount(lanes);
  ordering.release(getWarpIndex(), lanes, barrier.clock);
  if (instruction.opcode == Opcode::BarrierSync)
    warp->barrier = id;
  if (barrier.numArrived != barrier.numExpected)
    return Step::Done;

  for (auto [index, each] : llvm::enumerate(warps)) {
    if (each.barrier != id)
      continue;
    ordering.acquire(index, each.liveLanes, barrier.clock);
    each.barrier.reset();
  }
  barrier = {};
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeFence(const Instruction &instruction) {
  Time time = addEvent();
  for (unsigned lane : Lanes{lanes})
    ordering.addFence({time, lane}, instruction.space);
  return Step::Done;
}

BlockRunner::MBarrier *BlockRunner::findMBarrier(uint32_t address,
                                                 unsigned lane) {
  auto entry = mbarriers.find(address);
  if (entry != mbarriers.end() &&
      entry->second.init == memory.getLastWrite(address))
    return &entry->second;
  fail("thread {0} uses shared byte {1} as an mbarrier, but no initialisation "
       "is ordered before",
       getThread(lane), int32_t(address - kSharedBase));
  return nullptr;
}

BlockRunner::MBarrier *BlockRunner::useMBarrier(uint32_t address,
                                                Access access) {
  MBarrier *barrier = findMBarrier(address, access.lane);
  Request request{access, address, kMBarrierBytes, kMBarrierBytes,
                  /*isWrite=*/false};
  return barrier && memory.accessShared(request, nullptr) ? barrier : nullptr;
}

/// Also invalidates, which is a write that leaves no mbarrier behind.
BlockRunner::Step
BlockRunner::executeMBarrierInit(const Instruction &instruction) {
  Time time = addEvent();
  for (unsigned lane : Lanes{select(instruction.predicate)}) {
    Access access{time, lane};
    uint32_t address = read(instruction, 0)[lane];
    if (!memory.accessShared(
            {access, address, kMBarrierBytes, kMBarrierBytes, /*isWrite=*/true},
            nullptr))
      return Step::Failed;
    if (instruction.opcode == Opcode::MBarrierInval)
      continue;

    int64_t count = int32_t(read(instruction, 1)[lane]);
    if (count < 1 || count > kMaxMBarrierCount)
      return fail(
          "thread {0} gives an mbarrier {1} arrivals; expected 1 to {2}",
          getThread(lane), count, kMaxMBarrierCount);
    unsigned agent = threads.size() + mbarriers.size();
    auto [entry, isNew] = mbarriers.try_emplace(address);
    entry->second = {access, isNew ? agent : entry->second.agent, count, count};
  }
  return Step::Done;
}

BlockRunner::Step BlockRunner::completePhase(MBarrier &barrier) {
  // A wait sees only a parity, so it must be over before the next phase can be.
  for (auto [time, waiters] : barrier.waits) {
    for (unsigned lane : Lanes{waiters}) {
      Access wait{time, lane};
      if (barrier.arrived.knows(ordering.getCompletion(wait)))
        continue;
      fault.add(getLocation(wait),
                "lapped mbarrier: phase {0} can complete while thread {1} "
                "still waits for the one before, which it would then miss",
                barrier.numCompleted, ordering.getThread(wait));
      fault.add(getLocation(barrier.lastArrival),
                "thread {0} arrives here, with no barrier after that wait",
                ordering.getThread(barrier.lastArrival));
      return Step::Failed;
    }
  }

  Time time = addEvent();
  for (Access copy : barrier.copies)
    ordering.complete(copy, {barrier.agent, time});
  barrier.completed = barrier.arrived;
  barrier.completed.advance(barrier.agent, time + 1);
  barrier.copies.clear();
  barrier.waits.clear();
  barrier.missingArrivals = barrier.arrivalsPerPhase;
  barrier.expectedBytes = barrier.issuedBytes = 0;
  ++barrier.numCompleted;
  hasProgressed = true;
  return Step::Done;
}

BlockRunner::Step
BlockRunner::executeMBarrierArrive(const Instruction &instruction) {
  Time time = addEvent();
  for (unsigned lane : Lanes{select(instruction.predicate)}) {
    MBarrier *barrier = useMBarrier(read(instruction, 0)[lane], {time, lane});
    if (!barrier)
      return Step::Failed;
    int64_t count = read(instruction, 1)[lane];
    if (barrier->missingArrivals == 0) {
      fail("missing wait: thread {0} arrives at an mbarrier whose phase {1} "
           "has had all its arrivals and may still be waiting for bytes",
           getThread(lane), barrier->numCompleted);
      fault.add(getLocation(barrier->lastArrival), "its last arrival is here");
      return Step::Failed;
    }
    if (count > barrier->missingArrivals)
      return fail("thread {0} arrives {1} times at an mbarrier that lacks {2}",
                  getThread(lane), count, barrier->missingArrivals);
    barrier->expectedBytes += read(instruction, 2)[lane];
    if (barrier->expectedBytes > kMaxMBarrierCount)
      return fail("thread {0} makes an mbarrier expect {1} bytes; the most is "
                  "{2}",
                  getThread(lane), barrier->expectedBytes, kMaxMBarrierCount);
    if (count == 0)
      continue;

    barrier->missingArrivals -= count;
    barrier->lastArrival = {time, lane};
    ordering.release(getWarpIndex(), LaneMask(1) << lane, barrier->arrived);
    // A phase with copies completes only when a thread waits for it.
    if (barrier->missingArrivals == 0 && barrier->expectedBytes == 0 &&
        barrier->copies.empty() && completePhase(*barrier) == Step::Failed)
      return Step::Failed;
  }
  return Step::Done;
}

BlockRunner::Step
BlockRunner::executeMBarrierWait(const Instruction &instruction) {
  const Register &addresses = read(instruction, 0);
  for (unsigned lane : Lanes{lanes}) {
    MBarrier *barrier = findMBarrier(addresses[lane], lane);
    if (!barrier)
      return Step::Failed;
    uint64_t parity = read(instruction, 1)[lane];
    if (parity > 1)
      return fail("thread {0} waits for the parity {1}; expected 0 or 1",
                  getThread(lane), int32_t(parity));
    if (parity != barrier->numCompleted % 2)
      continue;
    if (barrier->missingArrivals != 0 ||
        barrier->issuedBytes < barrier->expectedBytes)
      return Step::Blocked;
    if (barrier->issuedBytes > barrier->expectedBytes) {
      fail("thread {0} waits for an mbarrier that expects {1} bytes, but its "
           "copies bring {2}; a whole box counts, even outside the tensor",
           getThread(lane), barrier->expectedBytes, barrier->issuedBytes);
      fault.add(getLocation(barrier->copies.back()), "the last copy is here");
      return Step::Failed;
    }
    if (completePhase(*barrier) == Step::Failed)
      return Step::Failed;
  }

  Time time = addEvent();
  llvm::SmallMapVector<MBarrier *, LaneMask, 2> waiters;
  for (unsigned lane : Lanes{lanes}) {
    MBarrier *barrier = useMBarrier(addresses[lane], {time, lane});
    if (!barrier)
      return Step::Failed;
    waiters[barrier] |= LaneMask(1) << lane;
  }
  for (auto [barrier, members] : waiters) {
    ordering.acquire(getWarpIndex(), members, barrier->completed);
    barrier->waits.emplace_back(time, members);
  }
  return Step::Done;
}
