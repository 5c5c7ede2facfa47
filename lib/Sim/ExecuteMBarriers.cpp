//===- ExecuteMBarriers.cpp - mbarriers and their phases ------------------===//
//
// For the race checks, initialising an mbarrier writes its bytes and any other
// use reads them. So the usual rules demand a barrier after the initialisation,
// a fence before TMA uses it, and a barrier before its bytes are reused.
//
// An mbarrier only counts, and a wait sees only a parity. So that the phase
// that each use meets here is the one that it meets under any schedule, it must
// be ordered after the end of the phase before.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

static constexpr unsigned kMBarrierBytes = 8;

/// The most arrivals or pending bytes of a phase.
static constexpr int64_t kMaxMBarrierCount = (1 << 20) - 1;

MBarrier *BlockRunner::findMBarrier(uint32_t address, unsigned lane) {
  auto entry = cluster.mbarriers.find(address);
  if (entry != cluster.mbarriers.end() &&
      entry->second.init == memory.getLastWrite(address))
    return &entry->second;
  bool isOwn = launch.getClusterSize() == 1 || getSharedRank(address) == rank;
  fail("thread {0} uses shared byte {1}{2} as an mbarrier, but no "
       "initialisation is ordered before",
       getThread(lane), int32_t(mapShared(address, 0) - kSharedBase),
       isOwn ? "" : " of another block");
  return nullptr;
}

MBarrier *BlockRunner::useMBarrier(uint32_t address, Access access,
                                   bool isRemote) {
  MBarrier *barrier = findMBarrier(address, access.lane);
  Request request{access,
                  address,
                  kMBarrierBytes,
                  kMBarrierBytes,
                  /*isWrite=*/false,
                  isRemote};
  return barrier && memory.accessShared(request, nullptr) ? barrier : nullptr;
}

bool BlockRunner::knowsEnd(const PhaseEnd &end, unsigned lane) const {
  if (end.stamp.time == kNever || ordering.knows(getAgent(lane), end.stamp))
    return true;
  return !end.hadCopies && llvm::all_of(end.arrivals, [&](Access arrival) {
    return knows(lane, arrival);
  });
}

/// Uses an mbarrier in a way that counts toward its current phase.
MBarrier *BlockRunner::joinPhase(uint32_t address, Access access,
                                 bool isRemote) {
  MBarrier *barrier = useMBarrier(address, access, isRemote);
  if (!barrier || knowsEnd(barrier->lastEnd, access.lane))
    return barrier;
  fail("mixed phases: thread {0} signals phase {1} of an mbarrier, but nothing "
       "orders that after the end of phase {2}, toward which it may count",
       getThread(access.lane), barrier->numCompleted,
       barrier->numCompleted - 1);
  Access last = barrier->lastEnd.arrivals.back();
  fault.add(getLocation(last), "{0} arrives in that phase here",
            describeThread(last));
  return nullptr;
}

/// Makes the current phase wait for `copy`. The caller adds its bytes.
MBarrier *BlockRunner::addCopy(uint32_t address, Access copy, bool isRemote) {
  MBarrier *barrier = joinPhase(address, copy, isRemote);
  if (!barrier)
    return nullptr;
  barrier->copies.push_back(copy);
  // The bytes are all that tells another block how far this one has come.
  if (getSharedRank(address) != rank)
    ordering.release(getClusterWarp(), LaneMask(1) << copy.lane,
                     barrier->arrived);
  return barrier;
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
    auto [entry, isNew] = cluster.mbarriers.try_emplace(address);
    entry->second = {access, isNew ? ordering.addAgent() : entry->second.agent,
                     count, count};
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
                "lapped mbarrier: phase {0} can complete while {1} "
                "still waits for the one before, which it would then miss",
                barrier.numCompleted, describeThread(wait));
      fault.add(getLocation(barrier.arrivals.back()),
                "{0} arrives here, with no barrier after that wait",
                describeThread(barrier.arrivals.back()));
      return Step::Failed;
    }
  }

  Time time = addEvent();
  for (Access copy : barrier.copies)
    ordering.complete(copy, {barrier.agent, time});
  barrier.completed = barrier.arrived;
  barrier.completed.advance(barrier.agent, time + 1);
  barrier.endBeforeLast =
      std::exchange(barrier.lastEnd, {{barrier.agent, time},
                                      std::exchange(barrier.arrivals, {}),
                                      !barrier.copies.empty()});
  barrier.copies.clear();
  barrier.waits.clear();
  barrier.missingArrivals = barrier.arrivalsPerPhase;
  barrier.expectedBytes = barrier.issuedBytes = 0;
  ++barrier.numCompleted;
  cluster.hasProgressed = true;
  return Step::Done;
}

BlockRunner::Step
BlockRunner::executeMBarrierArrive(const Instruction &instruction) {
  Time time = addEvent();
  for (unsigned lane : Lanes{select(instruction.predicate)}) {
    uint32_t address = read(instruction, 0)[lane];
    MBarrier *barrier = joinPhase(address, {time, lane}, instruction.isRemote);
    if (!barrier)
      return Step::Failed;
    if (unsigned owner = getSharedRank(address); owner != rank)
      cluster.remoteArrivals[owner][getAgent(lane)] = {time, lane};
    int64_t count = read(instruction, 1)[lane];
    if (barrier->missingArrivals == 0) {
      fail("missing wait: thread {0} arrives at an mbarrier whose phase {1} "
           "has had all its arrivals and may still be waiting for bytes",
           getThread(lane), barrier->numCompleted);
      fault.add(getLocation(barrier->arrivals.back()),
                "its last arrival is here");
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
    barrier->arrivals.push_back({time, lane});
    ordering.release(getClusterWarp(), LaneMask(1) << lane, barrier->arrived);
    // A phase with copies completes only when a thread waits for it.
    if (barrier->missingArrivals == 0 && barrier->expectedBytes == 0 &&
        barrier->copies.empty() && completePhase(*barrier) == Step::Failed)
      return Step::Failed;
  }
  return Step::Done;
}

/// `complete_tx` is a copy that moves nothing.
BlockRunner::Step
BlockRunner::executeMBarrierCredit(const Instruction &instruction) {
  Time time = addEvent(Timing::AsyncProxy);
  for (unsigned lane : Lanes{select(instruction.predicate)}) {
    MBarrier *barrier =
        addCopy(read(instruction, 0)[lane], {time, lane}, instruction.isRemote);
    if (!barrier)
      return Step::Failed;
    barrier->issuedBytes += read(instruction, 1)[lane];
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
    if (!knowsEnd(barrier->endBeforeLast, lane))
      return fail(
          "mixed phases: thread {0} waits for phase {1} of an mbarrier, "
          "but nothing orders that after the end of phase {2}, before "
          "which the wait would pass at once",
          getThread(lane), barrier->numCompleted - 1,
          barrier->numCompleted - 2);
    waiters[barrier] |= LaneMask(1) << lane;
  }
  for (auto [barrier, members] : waiters) {
    ordering.acquire(getClusterWarp(), members, barrier->completed);
    barrier->waits.emplace_back(time, members);
  }
  return Step::Done;
}
