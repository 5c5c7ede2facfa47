//===- Runtime.cpp - The runtime's C API ----------------------------------===//

#include "tile-c/Runtime.h"

#include "tile/Runtime/GpuKernel.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace tile;

struct TileKernel {
  std::unique_ptr<GpuKernel> loaded;
  std::string manifestJSON;
};

static thread_local std::string lastError;

static int toStatus(Error error) {
  if (!error)
    return 0;
  lastError = toString(std::move(error));
  return 1;
}

static TileKernel *toHandle(Expected<TileKernel *> kernel) {
  return toStatus(kernel.takeError()) ? nullptr : *kernel;
}

static Expected<TileKernel *> load(StringRef bundle) {
  Expected<CompiledKernel> code = CompiledKernel::readBundle(bundle);
  if (!code)
    return code.takeError();
  Expected<Gpu> gpu = Gpu::getCurrent();
  if (!gpu)
    return gpu.takeError();
  Expected<std::unique_ptr<GpuKernel>> loaded = GpuKernel::load(*gpu, *code);
  if (!loaded)
    return loaded.takeError();
  return new TileKernel{std::move(*loaded),
                        formatv("{0}", code->manifest.toJSON())};
}

TileKernel *tileKernelLoad(const void *bundle, size_t numBytes) {
  return toHandle(load(
      StringRef(static_cast<const char *>(bundle), bundle ? numBytes : 0)));
}

TileKernel *tileKernelLoadFile(const char *path) {
  auto file = llvm::MemoryBuffer::getFile(StringRef(path));
  if (!file)
    return toHandle(makeError("cannot read '{0}': {1}", StringRef(path),
                              file.getError().message()));
  return toHandle(load((*file)->getBuffer()));
}

const char *tileKernelGetManifest(const TileKernel *kernel) {
  return kernel ? kernel->manifestJSON.c_str() : nullptr;
}

int tileKernelLaunch(const TileKernel *kernel, const TileArgument *arguments,
                     size_t numArguments, const int64_t grid[3], void *stream) {
  if (!kernel || !grid || (numArguments && !arguments))
    return toStatus(makeError("the kernel, the arguments or the grid is null"));
  SmallVector<Argument, 8> converted(numArguments);
  for (auto [index, to] : llvm::enumerate(converted)) {
    const TileArgument &from = arguments[index];
    if (from.rank && (!from.sizes || !from.strides))
      return toStatus(makeError("argument {0} has rank {1}, but its sizes or "
                                "strides are null",
                                index, from.rank));
    to.scalar = from.scalar;
    to.data = from.data;
    to.offset = from.offset;
    to.sizes.append(from.sizes, from.sizes + from.rank);
    to.strides.append(from.strides, from.strides + from.rank);
  }
  return toStatus(
      kernel->loaded->launch(converted, {grid[0], grid[1], grid[2]}, stream));
}

void tileKernelDestroy(TileKernel *kernel) { delete kernel; }

const char *tileGetLastError() { return lastError.c_str(); }
