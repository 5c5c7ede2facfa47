//===- GpuKernel.cpp - A kernel loaded on a GPU ---------------------------===//

#include "tile/Runtime/GpuKernel.h"

#include "TensorMapCache.h"

using namespace tile;

GpuKernel::GpuKernel(const Gpu &gpu, const Manifest &manifest)
    : gpu(gpu), manifest(manifest),
      tensorMaps(std::make_unique<TensorMapCache>(*gpu.driver)) {}

GpuKernel::~GpuKernel() {
  if (module)
    gpu.release([&] { gpu.driver->cuModuleUnload(module); });
}

Error GpuKernel::checkFitsGpu() const {
  if (!gpu.canRun(manifest.target))
    return makeError("@{0} was compiled for {1}, but {2} has compute "
                     "capability {3}.{4}; compile it for this GPU",
                     manifest.name, manifest.target, gpu.name,
                     gpu.computeCapability / 10, gpu.computeCapability % 10);
  if (manifest.sharedBytes > gpu.maxSharedBytes)
    return makeError("@{0} needs {1} bytes of shared memory, but {2} gives a "
                     "block {3}; use smaller tiles or fewer stages",
                     manifest.name, manifest.sharedBytes, gpu.name,
                     gpu.maxSharedBytes);
  return Error::success();
}

Error GpuKernel::loadModule(const CompiledKernel &code) {
  char log[4096] = {};
  auto loadImage = [&](const std::string &image) {
    cuda::JitOption options[] = {cuda::kErrorLogBuffer,
                                 cuda::kErrorLogBufferBytes};
    void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
    cuda::Module loaded = nullptr;
    cuda::Result result = gpu.driver->cuModuleLoadDataEx(
        &loaded, image.c_str(), std::size(options), options, values);
    if (!result)
      module = loaded;
    return result;
  };

  // A cubin suits one generation of GPUs, and no driver older than its ptxas.
  // The first is not left to the driver, whose refusal a sanitizer would
  // report.
  bool isThisGeneration =
      StringRef(manifest.target)
          .starts_with("sm_" + std::to_string(gpu.computeCapability / 10));
  cuda::Result result = code.cubin.empty() || !isThisGeneration
                            ? cuda::kNoBinaryForGpu
                            : loadImage(code.cubin);
  bool isUnsuitable =
      llvm::is_contained({cuda::kNoBinaryForGpu, cuda::kInvalidImage,
                          cuda::kInvalidSource, cuda::kUnsupportedPtxVersion},
                         result);
  if (isUnsuitable && !code.ptx.empty())
    result = loadImage(code.ptx);

  Error error = gpu.driver->check(result, "load @" + manifest.name);
  if (error && log[0])
    return makeError("{0}\n{1}", toString(std::move(error)),
                     StringRef(log).rtrim());
  return error;
}

Error GpuKernel::findFunction() {
  cuda::Driver &driver = *gpu.driver;
  if (Error error = driver.check(
          driver.cuModuleGetFunction(&function, module, manifest.name.c_str()),
          "find @" + manifest.name + " in its code"))
    return error;
  // Without this a block gets at most 48 KiB.
  return driver.check(driver.cuFuncSetAttribute(function,
                                                cuda::kMaxDynamicSharedBytes,
                                                manifest.sharedBytes),
                      "reserve shared memory for @" + manifest.name);
}

Expected<std::unique_ptr<GpuKernel>>
GpuKernel::load(const Gpu &gpu, const CompiledKernel &code) {
  if (Error error = code.manifest.verify())
    return error;
  if (Error error = gpu.enter())
    return error;
  std::unique_ptr<GpuKernel> kernel(new GpuKernel(gpu, code.manifest));
  if (Error error = kernel->checkFitsGpu())
    return error;
  if (Error error = kernel->loadModule(code))
    return error;
  if (Error error = kernel->findFunction())
    return error;
  return kernel;
}

Error GpuKernel::launch(ArrayRef<Argument> arguments, const Grid &grid,
                        void *stream) const {
  if (Error error = checkLaunch(manifest, arguments, grid))
    return error;
  if (llvm::is_contained(grid, 0))
    return Error::success();
  if (Error error = gpu.enter())
    return error;

  // The driver copies each parameter's own width, which on a little-endian host
  // is the low end of its slot.
  auto values = flattenArguments(manifest, arguments);
  SmallVector<void *, 64> parameters;
  for (uint64_t &value : values)
    parameters.push_back(&value);

  // Unlike SmallVector, std::vector honours the maps' alignment.
  std::vector<cuda::EncodedTensorMap> encodedMaps(manifest.tensorMaps.size());
  for (auto [map, encoded] :
       llvm::zip_equal(manifest.tensorMaps, encodedMaps)) {
    auto resolved = resolveTensorMap(map, manifest, arguments);
    if (!resolved)
      return resolved.takeError();
    if (*resolved)
      if (Error error = tensorMaps->get(**resolved, encoded))
        return error;
    parameters.push_back(&encoded);
  }

  return gpu.driver->check(
      gpu.driver->cuLaunchKernel(
          function, grid[0], grid[1], grid[2], manifest.numThreads, 1, 1,
          manifest.sharedBytes, stream,
          parameters.empty() ? nullptr : parameters.data(), /*extra=*/nullptr),
      "launch @" + Twine(manifest.name));
}
