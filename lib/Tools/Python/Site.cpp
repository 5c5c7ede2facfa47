//===- Site.cpp - Launching for Python ------------------------------------===//

#include "Calls.h"
#include "Program.h"
#include "Values.h"
#include "tile/Hardware/Target.h"
#include "tile/Runtime/ElementType.h"
#include "tile/Runtime/GpuKernel.h"
#include "llvm/ADT/SmallString.h"

#include <mutex>

using namespace tile;
using namespace tile::python;

/// No instruction gains from more than this many bytes.
static constexpr uint64_t kMaxPromiseBytes = 16;

/// A timing ends after this many runs, or with the first that ends this late.
static constexpr unsigned kMaxTimedRuns = 30;
static constexpr std::chrono::milliseconds kTimingBudget(50);

using Promises = llvm::SmallString<32>;

struct TileBridgeSite {
  Promises findPromises(ArrayRef<Argument> arguments) const;

  /// Calls `action` within the GPU's context, on the code that suits `launch`.
  TileBridgeStatus
  withCode(const TileBridgeLaunch &launch,
           llvm::function_ref<Error(const GpuKernel &, ArrayRef<Argument>)>
               action) const;

  Manifest signature;
  std::optional<Gpu> gpu;
  int device = -1;
  /// How many bytes, or narrower elements if there are any, fill
  /// `kMaxPromiseBytes`.
  uint64_t maxMultiple = 1;

  mutable std::mutex mutex;
  llvm::StringMap<const GpuKernel *> codes;
};

static bool hasWrittenOverlap(const Manifest &signature,
                              ArrayRef<Argument> arguments) {
  SmallVector<ArrayRef<uint8_t>, 8> spans;
  for (auto [parameter, argument] :
       llvm::zip_equal(signature.parameters, arguments))
    spans.push_back(getSpannedBytes(parameter, argument));
  for (size_t i : llvm::seq(spans.size()))
    for (size_t j : llvm::seq(i))
      if ((signature.parameters[i].isWritten ||
           signature.parameters[j].isWritten) &&
          std::max(spans[i].begin(), spans[j].begin()) <
              std::min(spans[i].end(), spans[j].end()))
        return true;
  return false;
}

Promises TileBridgeSite::findPromises(ArrayRef<Argument> arguments) const {
  bool isLowered = !signature.target.empty();
  Promises promises;
  for (auto [parameter, argument] :
       llvm::zip_equal(signature.parameters, arguments)) {
    bool isScalar = parameter.kind == Parameter::Kind::Scalar;
    uint64_t promise = findPromise(parameter, argument,
                                   isScalar ? maxMultiple : kMaxPromiseBytes);
    bool isNews = promise && !isLowered &&
                  (!parameter.promise || *parameter.promise % promise != 0);
    promises.push_back('0' + (isNews ? llvm::bit_width(promise) : 0));
  }
  bool needsAliasing = !isLowered && !signature.mayAlias &&
                       hasWrittenOverlap(signature, arguments);
  promises.push_back('0' + needsAliasing);
  return promises;
}

TileBridgeStatus TileBridgeSite::withCode(
    const TileBridgeLaunch &launch,
    llvm::function_ref<Error(const GpuKernel &, ArrayRef<Argument>)> action)
    const {
  SmallVector<Argument, 8> arguments;
  if (Error error = convertValues(signature, launch, arguments))
    return reply(std::move(error));
  Promises promises = findPromises(arguments);
  std::unique_lock lock(mutex);
  const GpuKernel *code = codes.lookup(promises);
  lock.unlock();
  if (!code)
    return TileBridgeNeedsCode;
  return reply(gpu->within([&] { return action(*code, arguments); }));
}

/// Nothing tells when the last CUDA graph that holds a kernel is gone. So none
/// is ever unloaded, and none is loaded twice.
static Expected<const GpuKernel *> loadOnce(const Gpu &gpu, int device,
                                            StringRef bundle) {
  static std::mutex mutex;
  static auto &loaded =
      *new std::map<std::pair<int, std::string>, std::unique_ptr<GpuKernel>>;
  Expected<CompiledKernel> code = CompiledKernel::readBundle(bundle);
  if (!code)
    return code.takeError();
  std::lock_guard lock(mutex);
  std::unique_ptr<GpuKernel> &kernel = loaded[{device, bundle.str()}];
  if (!kernel)
    if (Error error = gpu.within(
            [&] { return GpuKernel::load(gpu, *code).moveInto(kernel); }))
      return error;
  return kernel.get();
}

static Error finish(const Gpu &gpu) {
  return gpu.synchronize(std::chrono::seconds(0));
}

namespace {
/// What the arrays that a kernel writes held at one time.
class Snapshot {
public:
  explicit Snapshot(const Gpu &gpu) : gpu(gpu) {}

  Error add(MutableArrayRef<uint8_t> bytes) {
    if (bytes.empty())
      return Error::success();
    Expected<DeviceBuffer> copy = DeviceBuffer::allocate(gpu, bytes.size());
    if (!copy)
      return copy.takeError();
    saved.emplace_back(bytes, std::move(*copy));
    return gpu.copy(saved.back().second.data(), bytes);
  }

  /// Returns once the arrays hold it again.
  Error restore() const {
    for (const auto &[bytes, copy] : saved)
      if (Error error = gpu.copy(bytes.data(), {copy.data(), bytes.size()}))
        return error;
    return finish(gpu);
  }

private:
  const Gpu &gpu;
  std::vector<std::pair<MutableArrayRef<uint8_t>, DeviceBuffer>> saved;
};
} // namespace

/// Each run starts from the same arrays, since a kernel may add to its output.
static Error timeRuns(const Gpu &gpu, const GpuKernel &code,
                      ArrayRef<Argument> arguments, const Grid &grid,
                      double &seconds) {
  if (Error error = checkLaunch(code.getManifest(), arguments, grid))
    return error;
  if (Error error = finish(gpu))
    return error;
  Snapshot snapshot(gpu);
  for (auto [parameter, argument] :
       llvm::zip_equal(code.getManifest().parameters, arguments))
    if (parameter.isWritten)
      if (Error error = snapshot.add(getSpannedBytes(parameter, argument)))
        return error;

  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + kTimingBudget;
  std::chrono::duration<double> best = Clock::duration::max();
  // The first run may load the code, so there are at least two.
  for (unsigned run = 0;; ++run) {
    if (Error error = snapshot.restore())
      return error;
    Clock::time_point start = Clock::now();
    if (run == kMaxTimedRuns || (run >= 2 && start > deadline))
      break;
    if (Error error = code.launch(arguments, grid))
      return error;
    if (Error error = finish(gpu))
      return error;
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  seconds = best.count();
  return Error::success();
}

TileBridgeStatus tileBridgeDescribeGpu(int device) {
  Expected<Gpu> gpu = Gpu::getPrimary(device);
  if (!gpu)
    return reply(gpu.takeError());
  for (const Target &target : llvm::reverse(Target::getAll()))
    if (gpu->canRun(target.name))
      return reply((target.name + " " + gpu->getName()).str());
  return reply(makeError("{0} is older than {1}; pass NumPy arrays to run in "
                         "the simulator",
                         gpu->getName(), Target::getAll().front().name));
}

TileBridgeStatus tileBridgeSynchronize(int device) {
  Expected<Gpu> gpu = Gpu::getPrimary(device);
  if (!gpu)
    return reply(gpu.takeError());
  return reply(gpu->within([&] { return finish(*gpu); }));
}

TileBridgeSite *tileBridgeCreateSite(const TileBridgeProgram *program,
                                     int device) {
  std::optional<Gpu> gpu;
  if (device >= 0 && reply(Gpu::getPrimary(device).moveInto(gpu)))
    return nullptr;
  const Manifest &signature = getSignature(*program);
  unsigned bits = 8;
  for (const Parameter &parameter : signature.parameters)
    bits = std::min(
        bits,
        cantFail(ElementType::get(parameter.elementType)).getStorageBits());
  return new TileBridgeSite{signature, std::move(gpu), device,
                            kMaxPromiseBytes * 8 / bits};
}

void tileBridgeDestroySite(TileBridgeSite *site) { delete site; }

TileBridgeStatus tileBridgeFindPromises(const TileBridgeSite *site,
                                        const TileBridgeLaunch *launch) {
  SmallVector<Argument> arguments;
  Manifest lenient = site->signature;
  lenient.mayAlias |= lenient.target.empty();
  if (Error error = convertValues(lenient, *launch, arguments))
    return reply(std::move(error));
  if (Error error = checkLaunch(lenient, arguments, getGrid(*launch)))
    return reply(std::move(error));
  return reply(std::string(site->findPromises(arguments)));
}

TileBridgeStatus tileBridgeAddCode(TileBridgeSite *site,
                                   TileBridgeText promises,
                                   TileBridgeText bundle) {
  if (!site->gpu)
    return reply(makeError("the host cannot load a bundle"));
  Expected<const GpuKernel *> code =
      loadOnce(*site->gpu, site->device, toStringRef(bundle));
  if (!code)
    return reply(code.takeError());
  std::lock_guard lock(site->mutex);
  site->codes[toStringRef(promises)] = *code;
  return TileBridgeDone;
}

TileBridgeStatus tileBridgeLaunch(const TileBridgeSite *site,
                                  const TileBridgeLaunch *launch) {
  return site->withCode(
      *launch, [&](const GpuKernel &code, ArrayRef<Argument> arguments) {
        return code.launch(arguments, getGrid(*launch), launch->stream);
      });
}

TileBridgeStatus tileBridgeTime(const TileBridgeSite *site,
                                const TileBridgeLaunch *launch,
                                double *seconds) {
  return site->withCode(*launch, [&](const GpuKernel &code,
                                     ArrayRef<Argument> arguments) {
    return timeRuns(*site->gpu, code, arguments, getGrid(*launch), *seconds);
  });
}
