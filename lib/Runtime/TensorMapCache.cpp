//===- TensorMapCache.cpp - Encoded TMA descriptors -----------------------===//

#include "TensorMapCache.h"

using namespace tile;

/// The driver must not be given a null list, even for a map of rank 1.
template <typename T>
static std::array<T, 5> toDriverList(ArrayRef<int64_t> values) {
  std::array<T, 5> list = {};
  llvm::copy(values, list.begin());
  return list;
}

static cuda::DataType getDataType(const ResolvedTensorMap &map) {
  switch (map.format) {
  case TensorMap::Format::Signed:
    return map.elementBytes == 4 ? cuda::kInt32 : cuda::kInt64;
  case TensorMap::Format::Float:
    return map.elementBytes == 2 ? cuda::kFloat16 : cuda::kFloat32;
  case TensorMap::Format::BFloat:
    return cuda::kBFloat16;
  case TensorMap::Format::Unsigned:
    break;
  }
  static constexpr cuda::DataType kTypes[] = {cuda::kUInt8, cuda::kUInt16,
                                              cuda::kUInt32, cuda::kUInt64};
  return kTypes[llvm::Log2_32(map.elementBytes)];
}

static Error encode(const cuda::Driver &driver, const ResolvedTensorMap &map,
                    cuda::EncodedTensorMap &encoded) {
  auto swizzle = static_cast<cuda::Swizzle>(
      map.swizzleBytes ? llvm::Log2_32(map.swizzleBytes / 16) : 0);
  return driver.check(driver.cuTensorMapEncodeTiled(
                          &encoded, getDataType(map), map.sizes.size(),
                          map.base, toDriverList<uint64_t>(map.sizes).data(),
                          toDriverList<uint64_t>(map.strideBytes).data(),
                          toDriverList<uint32_t>(map.box).data(),
                          toDriverList<uint32_t>(map.elementStrides).data(),
                          cuda::kNoInterleave, swizzle, cuda::kPromote128,
                          cuda::kFillZero),
                      "encode a tensor map");
}

Error TensorMapCache::get(const ResolvedTensorMap &map,
                          cuda::EncodedTensorMap &encoded) {
  std::lock_guard lock(mutex);
  if (auto known = llvm::find(keys, map); known != keys.end()) {
    encoded = values[known - keys.begin()];
    return Error::success();
  }
  if (Error error = encode(driver, map, encoded))
    return error;
  size_t slot = numEncoded++ % kCapacity;
  keys.resize(std::min(numEncoded, kCapacity));
  keys[slot] = map;
  values[slot] = encoded;
  return Error::success();
}
