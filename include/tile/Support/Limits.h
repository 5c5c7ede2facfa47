//===- Limits.h - The stated limits on input --------------------*- C++ -*-===//
//
// Each is well above real use, and input past one is refused before it costs
// time or memory. docs/limits.md states them, and test/Limits tries each from
// both sides. What a GPU cannot do is in Hardware/Target.h instead.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_LIMITS_H
#define TILE_SUPPORT_LIMITS_H

#include <cstdint>

namespace tile {

/// The most bytes of a file that is parsed whole.
constexpr uint64_t kMaxFileBytes = uint64_t(64) << 20;

/// The most bytes from a pipe, which cannot be mapped as an array's file is.
constexpr uint64_t kMaxPipedBytes = uint64_t(256) << 20;

} // namespace tile

#endif // TILE_SUPPORT_LIMITS_H
