//===- RunOnGpu.cpp - Run a kernel on host arrays on a GPU ----------------===//

#include "Values.h"
#include "tile/Runtime/GpuKernel.h"

using namespace tile;

/// Host storage starts on a page, and a promise may rely on that.
static constexpr size_t kPageBytes = 4096;
static constexpr size_t kAllocationAlignment = 256;

namespace {
/// A part of a host array's storage.
struct ByteRange {
  size_t begin, end;
};

/// A host array's twin on the GPU, at an address that is as well aligned.
class DeviceArray {
public:
  static Expected<DeviceArray> allocate(const Gpu &gpu, HostArray &host,
                                        bool useGuards);

  Argument getArgument() const {
    return host.getArgument(buffer.data() + padding - held.begin);
  }

  Error upload() const { return transfer(&DeviceBuffer::upload); }
  Error download() const { return transfer(&DeviceBuffer::download); }

private:
  DeviceArray(HostArray &host, DeviceBuffer buffer, ByteRange held,
              size_t padding)
      : host(host), buffer(std::move(buffer)), held(held), padding(padding) {}

  template <typename Copy>
  Error transfer(Copy copy) const {
    Error error = Error::success();
    host.forEachWindow([&](size_t start, size_t size) {
      size_t begin = std::max(start, held.begin);
      size_t end = std::min(start + size, held.end);
      if (!error && begin < end)
        error = (buffer.*copy)(padding + begin - held.begin,
                               host.getStorage().slice(begin, end - begin));
    });
    return error;
  }

  HostArray &host;
  DeviceBuffer buffer;
  /// What the buffer holds, after `padding` unused bytes.
  ByteRange held;
  size_t padding;
};
} // namespace

/// From the lowest element to the highest. An empty array gets one element.
static ByteRange getElementBytes(const HostArray &array) {
  Argument view = array.getArgument(/*base=*/nullptr);
  int64_t first = view.offset, last = view.offset;
  if (!llvm::is_contained(view.sizes, 0))
    for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
      (stride < 0 ? first : last) += (size - 1) * stride;
  int64_t bits = array.getType().getStorageBits();
  auto data = reinterpret_cast<uintptr_t>(view.data);
  return {data + llvm::divideFloorSigned(first * bits, 8),
          data + llvm::divideCeilSigned((last + 1) * bits, 8)};
}

Expected<DeviceArray> DeviceArray::allocate(const Gpu &gpu, HostArray &host,
                                            bool useGuards) {
  ByteRange held = useGuards ? ByteRange{0, host.getStorage().size()}
                             : getElementBytes(host);
  held.begin = llvm::alignDown(held.begin, kAllocationAlignment);
  // A store of part of a byte names the word around it.
  if (!useGuards && host.getType().isPacked())
    held.end = llvm::alignTo(held.end, sizeof(uint32_t));
  Expected<DeviceBuffer> buffer = DeviceBuffer::allocate(
      gpu, held.end - held.begin + (useGuards ? kPageBytes : 0));
  if (!buffer)
    return buffer.takeError();
  size_t padding =
      useGuards
          ? llvm::offsetToAlignedAddr(buffer->data(), llvm::Align(kPageBytes))
          : 0;
  return DeviceArray(host, std::move(*buffer), held, padding);
}

static Error launch(const Gpu &gpu, const GpuKernel &kernel,
                    MutableArrayRef<HostValue> values,
                    const RunOptions &options) {
  SmallVector<Argument> arguments = getArguments(values);
  std::vector<DeviceArray> arrays;
  for (auto [index, value, argument] : llvm::enumerate(values, arguments)) {
    auto *host = std::get_if<HostArray>(&value);
    if (!host)
      continue;
    if (size_t first = findFirstSharer(values, index); first != index) {
      argument = arguments[first];
      continue;
    }
    Expected<DeviceArray> array =
        DeviceArray::allocate(gpu, *host, options.useGuards);
    if (!array)
      return array.takeError();
    if (Error error = array->upload())
      return error;
    argument = array->getArgument();
    arrays.push_back(std::move(*array));
  }
  if (Error error = kernel.launch(arguments, options.grid))
    return error;
  if (Error error = gpu.synchronize(options.timeout))
    return error;
  for (const DeviceArray &array : arrays)
    if (Error error = array.download())
      return error;
  return Error::success();
}

Expected<RunResult> tile::runOnGpu(const CompiledKernel &kernel,
                                   ArrayRef<HostValue> inputs,
                                   const RunOptions &options) {
  Expected<Gpu> gpu = Gpu::getCurrent();
  if (!gpu)
    return gpu.takeError();
  Expected<std::unique_ptr<GpuKernel>> loaded = GpuKernel::load(*gpu, kernel);
  if (!loaded)
    return loaded.takeError();
  Expected<RunResult> result = copyInputs(inputs);
  if (!result)
    return result.takeError();
  if (Error error = launch(*gpu, **loaded, result->values, options))
    return error;
  if (Error error = checkStrayWrites(kernel.manifest, inputs, *result))
    return error;
  return result;
}
