//===- Random.h - Random bits, the same everywhere --------------*- C++ -*-===//

#ifndef TILE_LIB_HOSTDATA_RANDOM_H
#define TILE_LIB_HOSTDATA_RANDOM_H

#include <cstdint>

namespace tile {

/// The SplitMix64 generator.
class Random {
public:
  /// Scrambles the seed, so that nearby seeds give unrelated streams.
  explicit Random(uint64_t seed) : state(seed) { state = next(); }

  uint64_t next() {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

private:
  uint64_t state;
};

} // namespace tile

#endif // TILE_LIB_HOSTDATA_RANDOM_H
