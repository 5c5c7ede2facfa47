//===- Ordering.cpp - Happens-before within a cluster ---------------------===//

#include "Ordering.h"

using namespace tile;
using namespace tile::sim;

void Clock::advance(unsigned agent, Time bound) {
  if (agent >= bounds.size())
    bounds.resize(agent + 1);
  bounds[agent] = bound;
}

void Clock::join(const Clock &other) {
  bounds.resize(std::max(bounds.size(), other.bounds.size()));
  for (size_t agent = 0; agent < other.bounds.size(); ++agent)
    bounds[agent] = std::max(bounds[agent], other.bounds[agent]);
}

void Ordering::reset(unsigned numThreads) {
  events.assign(1, {});
  completions.clear();
  threads.assign(numThreads, {std::make_shared<Clock>()});
  numAgents = numThreads;
  published.clear();
  reads.assign(1, {});
  freeReads = 0;
}

Time Ordering::addEvent(ProgramCounter pc, unsigned warp, Timing timing,
                        const std::optional<Reduction> &reduction) {
  unsigned family =
      reduction
          ? 1 + (unsigned(reduction->op) << 2 | unsigned(reduction->format))
          : 0;
  events.push_back({pc, uint32_t(completions.size()), uint8_t(warp), timing,
                    uint8_t(family)});
  if (isCopy(timing))
    completions.resize(completions.size() + kWarpSize);
  return events.size() - 1;
}

Stamp Ordering::getCompletion(Access access) const {
  const Event &event = events[access.time];
  if (!isCopy(event.timing))
    return {getThread(access), access.time};
  return completions[event.firstCompletion + access.lane];
}

void Ordering::complete(Access access, Stamp stamp) {
  completions[events[access.time].firstCompletion + access.lane] = stamp;
}

void Ordering::release(unsigned warp, LaneMask lanes, Clock &clock) const {
  const Clock *joined = nullptr;
  for (unsigned lane : Lanes{lanes}) {
    unsigned thread = warp * kWarpSize + lane;
    const Clock *known = threads[thread].known.get();
    if (std::exchange(joined, known) != known)
      clock.join(*known);
    clock.advance(thread, events.size());
  }
}

void Ordering::acquire(unsigned warp, LaneMask lanes, const Clock &clock) {
  std::shared_ptr<const Clock> before, after;
  for (unsigned lane : Lanes{lanes}) {
    std::shared_ptr<const Clock> &known =
        threads[warp * kWarpSize + lane].known;
    if (known != before) {
      auto joined = std::make_shared<Clock>(clock);
      joined->join(*known);
      if (joined->bounds.size() >= threads.size())
        joined->floor = *llvm::min_element(
            ArrayRef(joined->bounds).take_front(threads.size()));
      before = known;
      after = std::move(joined);
    }
    known = after;
  }
}

void Ordering::addFence(Access fence, Space space) {
  Thread &thread = threads[getThread(fence)];
  Fences &fences = thread.fences[unsigned(space)];
  fences.times.push_back(Time(fence.time));
  fences.known = thread.known;
}

bool Ordering::knows(unsigned thread, Stamp stamp) const {
  return stamp.agent == thread || threads[thread].known->knows(stamp);
}

void Ordering::publish(Access write, Stamp stamp) {
  published.try_emplace({Time(write.time), unsigned(write.lane)}, stamp);
}

bool Ordering::isPublished(Access earlier, unsigned thread) const {
  auto entry = published.find({Time(earlier.time), unsigned(earlier.lane)});
  return entry != published.end() && knows(thread, entry->second);
}

/// Whether a proxy fence stands between an ordinary access and what `thread`
/// does next. A write needs one by the writer. For a read, one by `thread` will
/// do too.
bool Ordering::isFenced(Stamp earlier, bool wasWrite, unsigned thread,
                        Space space) const {
  ArrayRef<Time> times = threads[earlier.agent].fences[unsigned(space)].times;
  const Time *fence = llvm::upper_bound(times, earlier.time);
  if (fence != times.end() && knows(thread, {earlier.agent, *fence}))
    return true;
  const Fences &own = threads[thread].fences[unsigned(space)];
  return !wasWrite && own.known && own.known->knows(earlier);
}

std::optional<Hazard> Ordering::judge(Access earlier, bool wasWrite,
                                      Access access, Space space) const {
  Stamp completion = getCompletion(earlier);
  unsigned thread = getThread(access);
  if (completion.time == kNever)
    return Hazard{Hazard::Kind::InFlight, earlier, wasWrite};
  if (!knows(thread, completion) && !isPublished(earlier, thread))
    return Hazard{Hazard::Kind::Race, earlier, wasWrite};
  // The other direction needs no fence, for a copy's completion implies one.
  if (isAsyncProxy(getTiming(access.time)) &&
      !isAsyncProxy(getTiming(earlier.time)) &&
      !isFenced(completion, wasWrite, thread, space) &&
      !isPublished(earlier, thread))
    return Hazard{Hazard::Kind::MissingFence, earlier, wasWrite};
  return std::nullopt;
}

void Ordering::unlink(uint32_t &link) {
  uint32_t node = link;
  link = reads[node].next;
  reads[node].next = std::exchange(freeReads, node);
}

std::optional<Hazard> Ordering::judgeLanes(const Read &read, Access access,
                                           Space space) const {
  bool wasWrite = isAtomic(getTiming(read.time));
  for (unsigned lane : Lanes{read.lanes})
    if (auto hazard = judge({read.time, lane}, wasWrite, access, space))
      return hazard;
  return std::nullopt;
}

/// Keeps lists short: whatever follows `access` also follows the reads that
/// happen before it.
void Ordering::dropKnownLanes(Read &read, Access access) const {
  const Event &earlier = events[read.time], &current = events[access.time];
  // A TMA copy cannot stand in for a read that may still need its fence.
  if (isAsyncProxy(current.timing) && !isAsyncProxy(earlier.timing))
    return;
  unsigned thread = getThread(access);
  if (isCopy(earlier.timing)) {
    for (unsigned lane : Lanes{read.lanes})
      if (Stamp done = getCompletion({read.time, lane});
          done.time != kNever && knows(thread, done))
        read.lanes ^= LaneMask(1) << lane;
  } else if (read.time < threads[thread].known->floor) {
    read.lanes = 0;
  } else if (earlier.warp == current.warp) {
    read.lanes &= ~(LaneMask(1) << access.lane);
  }
}

std::optional<Hazard> Ordering::read(Cell &cell, Access access, Space space) {
  if (cell.write)
    if (auto hazard = judge(cell.write, /*wasWrite=*/true, access, space))
      return hazard;

  for (uint32_t *link = &cell.reads; *link;) {
    Read &read = reads[*link];
    if (events[read.time].family == events[access.time].family)
      dropKnownLanes(read, access);
    else if (auto hazard = judgeLanes(read, access, space))
      return hazard;
    if (read.lanes == 0)
      unlink(*link);
    else
      link = &read.next;
  }

  if (reads[cell.reads].time != access.time) {
    uint32_t node = freeReads;
    if (node == 0) {
      node = reads.size();
      reads.emplace_back();
    }
    freeReads = reads[node].next;
    reads[node] = {access.time, 0, std::exchange(cell.reads, node)};
  }
  reads[cell.reads].lanes |= LaneMask(1) << access.lane;
  return std::nullopt;
}

std::optional<Hazard> Ordering::write(Cell &cell, Access access, Space space) {
  for (; cell.reads; unlink(cell.reads))
    if (auto hazard = judgeLanes(reads[cell.reads], access, space))
      return hazard;
  // The rows of one TMA store may share a granule.
  if (cell.write && cell.write != access)
    if (auto hazard = judge(cell.write, /*wasWrite=*/true, access, space))
      return hazard;
  cell.write = access;
  return std::nullopt;
}
