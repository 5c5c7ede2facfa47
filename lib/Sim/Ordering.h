//===- Ordering.h - Happens-before within a cluster -------------*- C++ -*-===//
//
// Each execution of an instruction that touches memory or orders it is an
// *event*, and a cluster's time is the number of events so far. Each thread has
// a vector clock that says up to what time it knows the work of every *agent*:
// the other threads; the mbarriers, on whose behalf TMA loads complete; and
// each warp's wgmmas. Threads and warps are numbered through all blocks of a
// cluster.
//
// Whether two accesses race follows from these clocks alone, so one schedule of
// the warps judges them all.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_ORDERING_H
#define TILE_LIB_SIM_ORDERING_H

#include "Program.h"

#include <memory>

namespace tile::sim {

using Time = uint32_t;
constexpr Time kNever = ~Time(0);

/// The lanes of a mask, as a range.
struct Lanes {
  LaneMask mask;

  Lanes begin() const { return *this; }
  Lanes end() const { return {0}; }
  unsigned operator*() const { return llvm::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes &other) const = default;
};

/// One lane's part in an event. The time 0 stands for no access.
struct Access {
  static constexpr unsigned kTimeBits = 32 - kLaneBits;

  Time time : kTimeBits = 0;
  unsigned lane : kLaneBits = 0;

  explicit operator bool() const { return time != 0; }
  bool operator==(const Access &other) const = default;
};

/// A point in the work of one agent.
struct Stamp {
  unsigned agent = 0;
  Time time = kNever;
};

struct Clock {
  /// The events of agent i before `bounds[i]` are known.
  std::vector<Time> bounds;
  /// Those of all threads before this time are known.
  Time floor = 0;

  bool knows(Stamp stamp) const {
    return stamp.agent < bounds.size() && stamp.time < bounds[stamp.agent];
  }
  void advance(unsigned agent, Time bound);
  void join(const Clock &other);
};

/// When an access takes effect, and through which proxy.
enum class Timing : uint8_t {
  Immediate,
  /// Immediate too, but it does not race with others of its reduction.
  Atomic,
  /// By `cp.async`: ordinary, but in flight until it is completed.
  Deferred,
  /// By TMA or wgmma: in flight likewise, and through the async proxy.
  AsyncProxy,
  /// By a reducing TMA store: that, and atomic.
  AsyncAtomic,
};

inline bool isAsyncProxy(Timing timing) {
  return timing == Timing::AsyncProxy || timing == Timing::AsyncAtomic;
}

inline bool isAtomic(Timing timing) {
  return timing == Timing::Atomic || timing == Timing::AsyncAtomic;
}

inline bool isCopy(Timing timing) {
  return timing == Timing::Deferred || isAsyncProxy(timing);
}

/// What is remembered of one granule of memory.
struct Cell {
  Access write;
  /// The head of a list of the reads and atomics since that write.
  uint32_t reads = 0;
};

/// Why an access may not follow an earlier one.
struct Hazard {
  enum class Kind { Race, InFlight, MissingFence };

  Kind kind;
  Access earlier;
  bool wasWrite;
};

class Ordering {
public:
  /// Starts a cluster.
  void reset(unsigned numThreads);

  /// Numbers an agent that is no thread.
  unsigned addAgent() { return numAgents++; }
  bool isThread(unsigned agent) const { return agent < threads.size(); }
  bool knows(unsigned thread, Stamp stamp) const;

  /// Half of what an access can tell apart, so that it is enough to test for
  /// the limit at branches.
  static constexpr Time kMaxEvents = Time(1) << (Access::kTimeBits - 1);
  bool isExhausted() const { return events.size() > kMaxEvents; }

  /// An atomic has a `reduction`.
  Time addEvent(ProgramCounter pc, unsigned warp, Timing timing,
                const std::optional<Reduction> &reduction);
  ProgramCounter getProgramCounter(Time time) const { return events[time].pc; }
  Timing getTiming(Time time) const { return events[time].timing; }
  unsigned getThread(Access access) const {
    return events[access.time].warp * kWarpSize + access.lane;
  }

  /// When `access` took effect; at `kNever` while it is in flight.
  Stamp getCompletion(Access access) const;
  void complete(Access access, Stamp stamp);

  /// Adds to `clock` all that some lanes of a warp have done and know.
  void release(unsigned warp, LaneMask lanes, Clock &clock) const;

  /// Lets some lanes of a warp know all that `clock` does.
  void acquire(unsigned warp, LaneMask lanes, const Clock &clock);

  /// Records that `fence` is a proxy fence for `space`.
  void addFence(Access fence, Space space);

  /// Orders `write`, and nothing else of its thread, before the accesses
  /// through either proxy of whoever knows `stamp`, unless it has been
  /// published before.
  void publish(Access write, Stamp stamp);

  /// Check `access` against what `cell` remembers, and record it there. An
  /// atomic goes through `read`, for like reads, many may be unordered.
  std::optional<Hazard> read(Cell &cell, Access access, Space space);
  std::optional<Hazard> write(Cell &cell, Access access, Space space);

private:
  struct Event {
    ProgramCounter pc;
    /// Where the lanes' stamps start in `completions`, if it is a copy.
    uint32_t firstCompletion;
    uint8_t warp;
    Timing timing;
    /// Reads, which have 0, and atomics commute with those of the same family.
    uint8_t family;
  };

  struct Fences {
    std::vector<Time> times;
    /// What the thread knew at the last of them.
    std::shared_ptr<const Clock> known;
  };

  struct Thread {
    /// Threads that have synchronised together share their clock.
    std::shared_ptr<const Clock> known;
    std::array<Fences, 2> fences;
  };

  /// The lanes of one event that read a cell.
  struct Read {
    Time time;
    LaneMask lanes;
    uint32_t next;
  };

  bool isPublished(Access earlier, unsigned thread) const;
  bool isFenced(Stamp earlier, bool wasWrite, unsigned thread,
                Space space) const;
  std::optional<Hazard> judge(Access earlier, bool wasWrite, Access access,
                              Space space) const;

  void dropKnownLanes(Read &read, Access access) const;
  std::optional<Hazard> judgeLanes(const Read &read, Access access,
                                   Space space) const;
  void unlink(uint32_t &link);

  std::vector<Event> events;
  std::vector<Stamp> completions;
  std::vector<Thread> threads;
  unsigned numAgents = 0;
  llvm::DenseMap<std::pair<Time, unsigned>, Stamp> published;
  /// The nodes of all cells' lists. Node 0 ends a list.
  std::vector<Read> reads;
  uint32_t freeReads = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_ORDERING_H
