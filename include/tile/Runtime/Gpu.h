//===- Gpu.h - A GPU and its memory -----------------------------*- C++ -*-===//

#ifndef TILE_RUNTIME_GPU_H
#define TILE_RUNTIME_GPU_H

#include "tile/Support/LLVM.h"

#include <chrono>
#include <utility>

namespace tile {

namespace cuda {
struct Driver;
} // namespace cuda

/// A CUDA context and its device. Copies name the same context.
class Gpu {
public:
  /// The calling thread's context. If it has none, the primary context of the
  /// first device, which PyTorch and the CUDA runtime share, becomes current.
  static Expected<Gpu> getCurrent();

  /// The primary context of device number `ordinal`. It does not become
  /// current.
  static Expected<Gpu> getPrimary(int ordinal);

  /// Calls `action` with this context current, and then restores the thread's.
  Error within(function_ref<Error()> action) const;

  /// Copies within device memory, on the default stream.
  Error copy(uint8_t *destination, ArrayRef<uint8_t> source) const;

  StringRef getName() const { return name; }
  /// Ten times the major version plus the minor one.
  unsigned getComputeCapability() const { return computeCapability; }

  /// Whether code for a target such as "sm_90a" runs here.
  bool canRun(StringRef target) const;

  /// Waits for the whole context and reports a kernel's fault. The timeout
  /// covers the default stream alone; zero waits for ever.
  Error synchronize(std::chrono::duration<double> timeout) const;

private:
  friend class DeviceBuffer;
  friend class GpuKernel;

  explicit Gpu(cuda::Driver &driver) : driver(&driver) {}

  Error describeDevice();

  /// Gives a thread without a context this one, and refuses any other.
  Error enter() const;

  /// Calls `release` within this context, unless that would never return.
  void release(function_ref<void()> release) const;

  cuda::Driver *driver;
  void *context = nullptr;
  std::string name;
  unsigned computeCapability = 0;
  unsigned maxSharedBytes = 0;
};

/// Device memory, aligned to 256 bytes.
class DeviceBuffer {
public:
  /// `numBytes` must not be zero.
  static Expected<DeviceBuffer> allocate(const Gpu &gpu, size_t numBytes);

  DeviceBuffer(DeviceBuffer &&other)
      : gpu(std::move(other.gpu)), address(std::exchange(other.address, 0)) {}
  ~DeviceBuffer();

  uint8_t *data() const { return reinterpret_cast<uint8_t *>(address); }

  /// Copies to or from the buffer, `start` bytes into it.
  Error upload(size_t start, ArrayRef<uint8_t> bytes) const;
  Error download(size_t start, MutableArrayRef<uint8_t> bytes) const;

private:
  explicit DeviceBuffer(const Gpu &gpu) : gpu(gpu) {}

  Gpu gpu;
  uint64_t address = 0;
};

} // namespace tile

#endif // TILE_RUNTIME_GPU_H
