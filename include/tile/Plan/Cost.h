//===- Cost.h - The unit that plans are compared in -------------*- C++ -*-===//

#ifndef TILE_PLAN_COST_H
#define TILE_PLAN_COST_H

#include <cstdint>

namespace tile {

/// The cycles of a multiprocessor that one warp's share of some work takes. A
/// shared wavefront is one.
using Cost = int64_t;

/// What a store of part of a byte costs beside its memory traffic: two atomics,
/// whose lanes take turns at a word, and their masks.
constexpr Cost kPartialStoreCost = 32;

enum class Direction { Load, Store };

} // namespace tile

#endif // TILE_PLAN_COST_H
