//===- CuteChecks.h - Checking CuTe's algebra by value ----------*- C++ -*-===//

#ifndef TILE_LAYOUT_CUTECHECKS_H
#define TILE_LAYOUT_CUTECHECKS_H

#include "tile/Layout/CuteLayout.h"

namespace tile {

/// `a * b`, or a value past `kMaxCuteBits`, so that overflow cannot go unseen.
int64_t multiplyOrSaturate(int64_t a, int64_t b);

namespace detail {

/// The most indices that are tried one by one.
constexpr int64_t kMaxCheckedIndices = 1 << 16;

/// Whether `layout` takes each bit of an index to a bit of its own or to none.
/// Then it is linear over XOR, as every swizzle is.
bool movesBits(const CuteLayout &layout);

/// Whether an equation is known to hold for each index below `size`. If both
/// of its sides are linear over XOR, the powers of two decide that.
bool holdsEverywhere(int64_t size, bool isLinear,
                     function_ref<bool(int64_t)> holds);

} // namespace detail
} // namespace tile

#endif // TILE_LAYOUT_CUTECHECKS_H
