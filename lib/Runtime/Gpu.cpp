//===- Gpu.cpp - A GPU and its memory -------------------------------------===//

#include "tile/Runtime/Gpu.h"

#include "CudaDriver.h"

#include <thread>

using namespace tile;

/// The context is never released, since others in the process may share it.
static cuda::Result retainPrimaryContext(cuda::Driver &driver, int ordinal,
                                         cuda::Context &context) {
  cuda::Device device = 0;
  cuda::Result result = driver.cuDeviceGet(&device, ordinal);
  return result ? result : driver.cuDevicePrimaryCtxRetain(&context, device);
}

static Error enterPrimaryContext(cuda::Driver &driver, cuda::Context &context) {
  cuda::Result result = retainPrimaryContext(driver, /*ordinal=*/0, context);
  if (!result)
    result = driver.cuCtxSetCurrent(context);
  return driver.check(result, "open the GPU");
}

Expected<Gpu> Gpu::getCurrent() {
  Expected<cuda::Driver &> driver = cuda::Driver::get();
  if (!driver)
    return driver.takeError();
  Gpu gpu(*driver);
  if (Error error = driver->check(driver->cuCtxGetCurrent(&gpu.context),
                                  "get the CUDA context"))
    return error;
  if (!gpu.context)
    if (Error error = enterPrimaryContext(*driver, gpu.context))
      return error;
  if (Error error = gpu.describeDevice())
    return error;
  return gpu;
}

Expected<Gpu> Gpu::getPrimary(int ordinal) {
  Expected<cuda::Driver &> driver = cuda::Driver::get();
  if (!driver)
    return driver.takeError();
  Gpu gpu(*driver);
  if (Error error =
          driver->check(retainPrimaryContext(*driver, ordinal, gpu.context),
                        "open GPU " + Twine(ordinal)))
    return error;
  if (Error error = gpu.within([&] { return gpu.describeDevice(); }))
    return error;
  return gpu;
}

Error Gpu::within(function_ref<Error()> action) const {
  cuda::Context outer = nullptr;
  cuda::Result result = driver->cuCtxGetCurrent(&outer);
  if (!result && outer != context)
    result = driver->cuCtxSetCurrent(context);
  if (result)
    return driver->check(result, "enter the CUDA context");
  Error error = action();
  if (outer != context)
    driver->cuCtxSetCurrent(outer);
  return error;
}

Error Gpu::copy(uint8_t *destination, ArrayRef<uint8_t> source) const {
  if (Error error = enter())
    return error;
  return driver->check(
      driver->cuMemcpyDtoD(reinterpret_cast<uintptr_t>(destination),
                           reinterpret_cast<uintptr_t>(source.data()),
                           source.size()),
      "copy on the GPU");
}

Error Gpu::describeDevice() {
  cuda::Device device = 0;
  cuda::Result result = driver->cuCtxGetDevice(&device);
  auto get = [&](cuda::DeviceAttribute attribute) {
    int value = 0;
    if (!result)
      result = driver->cuDeviceGetAttribute(&value, attribute, device);
    return value;
  };
  computeCapability = 10 * get(cuda::kComputeCapabilityMajor);
  computeCapability += get(cuda::kComputeCapabilityMinor);
  maxSharedBytes = get(cuda::kMaxSharedBytesOptIn);
  char text[256] = {};
  if (!result)
    result = driver->cuDeviceGetName(text, sizeof(text) - 1, device);
  name = text;
  return driver->check(result, "query the GPU");
}

bool Gpu::canRun(StringRef target) const {
  unsigned wanted = 0;
  if (!target.consume_front("sm_") || target.consumeInteger(10, wanted))
    return false;
  // A suffix asks for instructions that later architectures dropped.
  return target.empty() ? computeCapability >= wanted
                        : computeCapability == wanted;
}

Error Gpu::enter() const {
  if (driver->isHung)
    return makeError("an earlier kernel never finished; use a new process");
  cuda::Context current = nullptr;
  cuda::Result result = driver->cuCtxGetCurrent(&current);
  if (!result && !current)
    result = driver->cuCtxSetCurrent(context);
  if (current && current != context)
    return makeError("another CUDA context is current than the one in which "
                     "the kernel was loaded; load it once for each GPU");
  return driver->check(result, "enter the CUDA context");
}

void Gpu::release(function_ref<void()> release) const {
  if (driver->isHung)
    return;
  llvm::consumeError(within([&] {
    release();
    return Error::success();
  }));
}

Error Gpu::synchronize(std::chrono::duration<double> timeout) const {
  if (Error error = enter())
    return error;
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  while (timeout.count() > 0 &&
         driver->cuStreamQuery(/*stream=*/nullptr) == cuda::kNotReady) {
    if (Clock::now() - start > timeout) {
      driver->isHung = true;
      return makeError("the kernel has not finished after {0} s; look for a "
                       "deadlock in the simulator, or allow a longer timeout",
                       llvm::format("%g", timeout.count()));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  // This repeats a fault that the query saw, and flushes what kernels printed.
  return driver->check(driver->cuCtxSynchronize(), "finish the kernel");
}

Expected<DeviceBuffer> DeviceBuffer::allocate(const Gpu &gpu, size_t numBytes) {
  if (Error error = gpu.enter())
    return error;
  DeviceBuffer buffer(gpu);
  if (Error error = gpu.driver->check(
          gpu.driver->cuMemAlloc(&buffer.address, numBytes),
          "allocate " + Twine(numBytes) + " bytes on the GPU"))
    return error;
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  if (address)
    gpu.release([&] { gpu.driver->cuMemFree(address); });
}

Error DeviceBuffer::upload(size_t start, ArrayRef<uint8_t> bytes) const {
  if (Error error = gpu.enter())
    return error;
  return gpu.driver->check(
      gpu.driver->cuMemcpyHtoD(address + start, bytes.data(), bytes.size()),
      "copy to the GPU");
}

Error DeviceBuffer::download(size_t start,
                             MutableArrayRef<uint8_t> bytes) const {
  if (Error error = gpu.enter())
    return error;
  return gpu.driver->check(
      gpu.driver->cuMemcpyDtoH(bytes.data(), address + start, bytes.size()),
      "copy from the GPU");
}
