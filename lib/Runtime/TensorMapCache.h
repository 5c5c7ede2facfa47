//===- TensorMapCache.h - Encoded TMA descriptors ---------------*- C++ -*-===//

#ifndef TILE_LIB_RUNTIME_TENSORMAPCACHE_H
#define TILE_LIB_RUNTIME_TENSORMAPCACHE_H

#include "CudaDriver.h"
#include "tile/Runtime/Launch.h"

#include <mutex>

namespace tile {

/// The descriptors that a kernel used last. A descriptor depends on nothing but
/// its key, so none goes stale when memory is freed.
class TensorMapCache {
public:
  explicit TensorMapCache(const cuda::Driver &driver) : driver(driver) {}

  Error get(const ResolvedTensorMap &map, cuda::EncodedTensorMap &encoded);

private:
  /// Small enough that a search costs less than encoding.
  static constexpr size_t kCapacity = 32;

  const cuda::Driver &driver;
  std::mutex mutex;
  std::vector<ResolvedTensorMap> keys;
  std::array<cuda::EncodedTensorMap, kCapacity> values;
  size_t numEncoded = 0;
};

} // namespace tile

#endif // TILE_LIB_RUNTIME_TENSORMAPCACHE_H
