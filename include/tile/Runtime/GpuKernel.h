//===- GpuKernel.h - A kernel loaded on a GPU -------------------*- C++ -*-===//

#ifndef TILE_RUNTIME_GPUKERNEL_H
#define TILE_RUNTIME_GPUKERNEL_H

#include "tile/Runtime/Argument.h"
#include "tile/Runtime/CompiledKernel.h"
#include "tile/Runtime/Gpu.h"

#include <memory>

namespace tile {

class TensorMapCache;

class GpuKernel {
public:
  /// Loads the cubin, or the PTX where the GPU cannot use the cubin.
  static Expected<std::unique_ptr<GpuKernel>> load(const Gpu &gpu,
                                                   const CompiledKernel &code);

  /// The kernel's launches must have finished.
  ~GpuKernel();

  const Manifest &getManifest() const { return manifest; }

  /// Checks the arguments, whose arrays are on the device, and queues the
  /// kernel on a CUstream. It neither waits nor allocates device memory, so a
  /// CUDA graph can capture it. Several threads may launch at once.
  Error launch(ArrayRef<Argument> arguments, const Grid &grid,
               void *stream = nullptr) const;

private:
  GpuKernel(const Gpu &gpu, const Manifest &manifest);

  Error checkFitsGpu() const;
  Error loadModule(const CompiledKernel &code);
  Error findFunction();

  Gpu gpu;
  Manifest manifest;
  void *module = nullptr;
  void *function = nullptr;
  std::unique_ptr<TensorMapCache> tensorMaps;
};

} // namespace tile

#endif // TILE_RUNTIME_GPUKERNEL_H
