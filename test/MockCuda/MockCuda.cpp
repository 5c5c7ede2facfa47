//===- MockCuda.cpp - A CUDA driver for machines without a GPU ------------===//
//
// Written from cuda.h, and on purpose without the runtime's declarations.
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {
enum {
  kSuccess = 0,
  kInvalidValue = 1,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kNotFound = 500,
  kNotReady = 600,
};

/// A module and also its one function.
struct Module {
  std::string text;
  std::vector<size_t> parameterBytes;
  unsigned maxSharedBytes = 48 << 10;
};

constexpr size_t kTensorMapBytes = 128;
constexpr unsigned kMaxSharedBytes = 232448;
constexpr int kDevice = 7;
static_assert(sizeof(MockCuda::TensorMap) <= kTensorMapBytes);

thread_local void *currentContext = nullptr;
} // namespace

MockCuda &getMockCuda() {
  static MockCuda mock;
  return mock;
}

/// Where the real driver would wait for ever, fail the test.
static int waitForKernels() {
  MockCuda &mock = getMockCuda();
  if (mock.launches.empty())
    return kSuccess;
  if (mock.fault == kNotReady) {
    std::fputs("mock CUDA: blocked behind a kernel that hangs\n", stderr);
    std::abort();
  }
  return mock.fault;
}

static int getFailure(const std::string &function) {
  const std::string &failure = getMockCuda().failure;
  return failure.starts_with(function + "=")
             ? std::atoi(&failure[function.size() + 1])
             : kSuccess;
}

static bool isAllocated(uint64_t address, size_t bytes) {
  return std::ranges::any_of(getMockCuda().allocations, [&](auto allocation) {
    auto [start, size] = allocation;
    return address >= start && address + bytes <= start + size;
  });
}

/// Reads declarations such as `.param .u32 a` and `.param .align 64 .b8
/// m[128]`.
static std::vector<size_t> getParameterBytes(const std::string &entry) {
  std::string list = entry.substr(0, entry.find(')'));
  std::vector<size_t> sizes;
  for (size_t at = list.find(".param"); at != list.npos;
       at = list.find(".param", at + 1)) {
    std::string declaration = list.substr(at, list.find(',', at) - at);
    size_t bracket = declaration.find('[');
    sizes.push_back(
        bracket != list.npos
            ? std::atoi(&declaration[bracket + 1])
            : std::atoi(&declaration[declaration.find_first_of("1368")]) / 8);
  }
  return sizes;
}

static void pokeLastPointer(const std::vector<uint64_t> &scalars,
                            int distance) {
  auto last =
      std::find_if(scalars.rbegin(), scalars.rend(),
                   [](uint64_t value) { return isAllocated(value, 1); });
  reinterpret_cast<uint8_t *>(*last)[distance] ^= 0xff;
}

static void logLaunch(const MockCuda::Launch &launch, const char *path) {
  FILE *log = std::fopen(path, "a");
  std::fprintf(log, "grid %u,%u,%u threads %u stream %zu maps %zu parameters",
               launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
               reinterpret_cast<size_t>(launch.stream),
               launch.tensorMaps.size());
  for (uint64_t value : launch.scalars)
    std::fprintf(log, " %zu", static_cast<size_t>(value));
  std::fputc('\n', log);
  std::fclose(log);
}

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {

int cuInit(unsigned flags) {
  MockCuda &mock = getMockCuda();
  if (const char *value = std::getenv("MOCK_CUDA_CAPABILITY"))
    mock.computeCapability = std::atoi(value);
  if (const char *value = std::getenv("MOCK_CUDA_FAULT"))
    mock.fault = std::atoi(value);
  if (const char *value = std::getenv("MOCK_CUDA_POKE"))
    mock.poke = value;
  if (const char *value = std::getenv("MOCK_CUDA_FAIL"))
    mock.failure = value;
  return flags ? kInvalidValue : getFailure(__func__);
}

int cuGetErrorName(int, const char **name) {
  *name = "CUDA_ERROR_MOCK";
  return kSuccess;
}

int cuGetErrorString(int, const char **text) {
  *text = "the driver's words";
  return kSuccess;
}

int cuDeviceGet(int *device, int ordinal) {
  if (int result = getFailure(__func__))
    return result;
  *device = kDevice;
  return ordinal ? kInvalidValue : kSuccess;
}

int cuDeviceGetName(char *name, int length, int) {
  if (int result = getFailure(__func__))
    return result;
  std::snprintf(name, length, "Mock GPU");
  return kSuccess;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  if (int result = getFailure(__func__))
    return result;
  int capability = getMockCuda().computeCapability;
  std::map<int, int> values = {
      {75, capability / 10}, {76, capability % 10}, {97, kMaxSharedBytes}};
  if (device != kDevice || !values.contains(attribute))
    return kInvalidValue;
  *value = values[attribute];
  return kSuccess;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  if (int result = getFailure(__func__))
    return result;
  *context = &getMockCuda();
  return device == kDevice ? kSuccess : kInvalidValue;
}

int cuCtxGetCurrent(void **context) {
  if (int result = getFailure(__func__))
    return result;
  *context = currentContext;
  return kSuccess;
}

int cuCtxSetCurrent(void *context) {
  if (int result = getFailure(__func__))
    return result;
  currentContext = context;
  return kSuccess;
}

int cuCtxGetDevice(int *device) {
  if (int result = getFailure(__func__))
    return result;
  *device = kDevice;
  return currentContext ? kSuccess : kInvalidContext;
}

int cuCtxSynchronize() {
  if (int result = getFailure(__func__))
    return result;
  return waitForKernels();
}

int cuStreamQuery(void *) {
  return getMockCuda().launches.empty() ? kSuccess : getMockCuda().fault;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  if (int result = getFailure(__func__))
    return result;
  if (!currentContext || !bytes)
    return kInvalidValue;
  *address = reinterpret_cast<uint64_t>(
      std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  getMockCuda().allocations[*address] = bytes;
  return kSuccess;
}

int cuMemFree_v2(uint64_t address) {
  if (!currentContext || !getMockCuda().allocations.erase(address))
    return kInvalidValue;
  std::free(reinterpret_cast<void *>(address));
  return waitForKernels();
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes) {
  if (int result = getFailure(__func__))
    return result;
  if (!isAllocated(to, bytes))
    return kInvalidValue;
  std::memcpy(reinterpret_cast<void *>(to), from, bytes);
  return waitForKernels();
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes) {
  if (int result = getFailure(__func__))
    return result;
  if (!isAllocated(from, bytes))
    return kInvalidValue;
  std::memcpy(to, reinterpret_cast<void *>(from), bytes);
  return waitForKernels();
}

int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t bytes) {
  if (!isAllocated(to, bytes) || !isAllocated(from, bytes))
    return kInvalidValue;
  std::memcpy(reinterpret_cast<void *>(to), reinterpret_cast<void *>(from),
              bytes);
  return waitForKernels();
}

/// A cubin starts with "\x7f" "ELF". The mock cannot read a real one, so it
/// takes only those that go on with PTX.
int cuModuleLoadDataEx(Module **module, const char *image, unsigned numOptions,
                       int *options, void **values) {
  if (int result = getFailure(__func__))
    return result;
  if (!currentContext)
    return kInvalidContext;
  MockCuda &mock = getMockCuda();
  std::string_view text = image;
  bool isCubin = text.starts_with("\177ELF");
  if (isCubin && mock.cubinResult)
    return mock.cubinResult;
  if (text.find(".entry") == text.npos) {
    if (isCubin)
      return 200;
    if (numOptions == 2 && options[0] == 5 && options[1] == 6)
      std::snprintf(static_cast<char *>(values[0]),
                    reinterpret_cast<size_t>(values[1]), "line 1: no entry\n");
    return kInvalidPtx;
  }
  mock.loadedImages.emplace_back(text);
  ++mock.numModules;
  *module = new Module{image};
  return kSuccess;
}

int cuModuleUnload(Module *module) {
  if (!currentContext)
    return kInvalidContext;
  --getMockCuda().numModules;
  delete module;
  return waitForKernels();
}

int cuModuleGetFunction(Module **function, Module *module, const char *name) {
  if (int result = getFailure(__func__))
    return result;
  size_t entry = module->text.find(".entry " + std::string(name) + "(");
  if (entry == std::string::npos)
    return kNotFound;
  module->parameterBytes = getParameterBytes(module->text.substr(entry));
  *function = module;
  return kSuccess;
}

int cuFuncSetAttribute(Module *function, int attribute, int value) {
  if (int result = getFailure(__func__))
    return result;
  if (attribute != 8 || static_cast<unsigned>(value) > kMaxSharedBytes)
    return kInvalidValue;
  function->maxSharedBytes = value;
  return kSuccess;
}

int cuLaunchKernel(Module *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra) {
  if (int result = getFailure(__func__))
    return result;
  if (!currentContext)
    return kInvalidContext;
  if (!gridX || !gridY || !gridZ || extra ||
      sharedBytes > function->maxSharedBytes)
    return kInvalidValue;
  MockCuda &mock = getMockCuda();
  MockCuda::Launch &launch = mock.launches.emplace_back(MockCuda::Launch{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream});
  for (size_t bytes : function->parameterBytes) {
    if (bytes == kTensorMapBytes)
      std::memcpy(&launch.tensorMaps.emplace_back(), *parameters++,
                  sizeof(MockCuda::TensorMap));
    else
      std::memcpy(&launch.scalars.emplace_back(), *parameters++, bytes);
  }
  if (const char *path = std::getenv("MOCK_CUDA_LOG"))
    logLaunch(launch, path);
  if (!mock.poke.empty())
    pokeLastPointer(launch.scalars, std::atoi(mock.poke.c_str()));
  return kSuccess;
}

int cuTensorMapEncodeTiled(MockCuda::TensorMap *map, int type, uint32_t rank,
                           void *base, const uint64_t *sizes,
                           const uint64_t *strides, const uint32_t *box,
                           const uint32_t *elementStrides, int interleave,
                           int swizzle, int promotion, int fill) {
  if (int result = getFailure(__func__))
    return result;
  if (reinterpret_cast<uintptr_t>(map) % 128 ||
      reinterpret_cast<uintptr_t>(base) % 16 || rank < 1 || rank > 5 ||
      !strides || interleave || fill)
    return kInvalidValue;
  *map = {base};
  std::copy_n(sizes, rank, map->sizes);
  std::copy_n(strides, rank - 1, map->strides);
  std::copy_n(box, rank, map->box);
  std::copy_n(elementStrides, rank, map->elementStrides);
  map->type = type;
  map->rank = rank;
  map->swizzle = swizzle;
  map->promotion = promotion;
  ++getMockCuda().numEncodings;
  return kSuccess;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
