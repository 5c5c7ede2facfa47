//===- DLPack.h - The parts of DLPack's ABI that we read --------*- C++ -*-===//
//
// These are the layouts of version 1, as of 1.3.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PYTHON_NATIVE_DLPACK_H
#define TILE_PYTHON_NATIVE_DLPACK_H

#include <cstdint>

namespace tile::dlpack {

constexpr uint32_t kMajorVersion = 1;
constexpr uint64_t kReadOnlyFlag = 1;

enum DeviceType : int32_t {
  kCpu = 1,
  kCuda = 2,
  kCudaHost = 3,
  kCudaManaged = 13,
};

struct Tensor {
  void *data;
  DeviceType deviceType;
  int32_t deviceId;
  int32_t rank;
  uint8_t typeCode, bits;
  uint16_t lanes;
  const int64_t *sizes;
  /// In elements; null if the array is dense and row-major.
  const int64_t *strides;
  uint64_t byteOffset;
};

/// In a capsule called "dltensor_versioned". One called "dltensor" starts with
/// its `Tensor`.
struct VersionedTensor {
  uint32_t major, minor;
  void *owner, *deleter;
  uint64_t flags;
  Tensor tensor;
};

/// In a type's `__dlpack_c_exchange_api__`. Functions return 0, or else have
/// set a Python exception.
struct ExchangeApi {
  uint32_t major, minor;
  const ExchangeApi *older;
  void *allocate, *exportManaged, *importManaged;
  /// May be null. The result borrows from the object.
  int (*view)(void *object, Tensor *result);
  int (*getCurrentStream)(DeviceType type, int32_t id, void **stream);
};

} // namespace tile::dlpack

#endif // TILE_PYTHON_NATIVE_DLPACK_H
