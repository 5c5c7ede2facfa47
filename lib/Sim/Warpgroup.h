//===- Warpgroup.h - The state of warpgroup instructions --------*- C++ -*-===//

#ifndef TILE_LIB_SIM_WARPGROUP_H
#define TILE_LIB_SIM_WARPGROUP_H

#include "Ordering.h"

namespace tile::sim {

/// One row of A or column of B of a wgmma: its 32 bytes along K.
using OperandRow = std::array<std::byte, 32>;

/// An instruction that the four warps of a warpgroup must execute alike.
struct GroupStep {
  ProgramCounter pc;
  /// The warp that executed it first.
  unsigned warp;
  std::array<uint64_t, 2> descriptors = {};
};

/// What the rules of wgmma need to know about the value in a slot.
struct SlotHistory {
  /// The wgmma that wrote it, if one did.
  Time wgmma = 0;
  /// The wgmma that took it over while it was in flight, if one did.
  Time successor = 0;
  /// How many fences the warp must have executed before a wgmma may use it.
  unsigned fencesNeeded = 0;
};

/// One warp's part in the wgmmas of its warpgroup.
struct WgmmaState {
  struct Issue {
    Time time;
    unsigned group;
  };

  /// The agent on whose behalf they complete.
  unsigned agent = 0;
  unsigned numFences = 0, numCommitted = 0;
  /// The oldest comes first.
  std::vector<Issue> inFlight;
  /// By slot.
  std::vector<SlotHistory> histories;

  bool isInFlight(Time wgmma) const {
    return !inFlight.empty() && wgmma >= inFlight.front().time;
  }
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_WARPGROUP_H
