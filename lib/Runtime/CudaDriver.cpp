//===- CudaDriver.cpp - The CUDA driver, found at run time ----------------===//

#include "CudaDriver.h"

#include <dlfcn.h>

using namespace tile;
using namespace tile::cuda;

static StringRef getRemedy(Result result) {
  switch (result) {
  case kInvalidValue:
    return "check that the arrays are on the GPU and that the manifest belongs "
           "to this code";
  case kOutOfMemory:
    return "use smaller arrays, or free the memory that other work holds";
  case kNotInitialized:
  case kDeinitialized:
    return "CUDA works neither after a fork nor during exit; use a new process";
  case kStubLibrary:
    return "take the CUDA Toolkit's stubs folder out of LD_LIBRARY_PATH";
  case kDeviceUnavailable:
    return "wait for the process that holds the GPU, or choose another with "
           "CUDA_VISIBLE_DEVICES";
  case kNoDevice:
  case kInvalidDevice:
    return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
  case kInvalidImage:
  case kNoBinaryForGpu:
  case kInvalidPtx:
  case kInvalidSource:
  case kSharedObjectSymbolNotFound:
  case kSharedObjectInitFailed:
  case kNotFound:
    return "compile the kernel again for this GPU";
  case kJitCompilerNotFound:
  case kJitCompilationDisabled:
    return "compile for this GPU with ptxas on the PATH, so that the driver "
           "gets a cubin, or install and enable the driver's PTX compiler";
  case kUnsupportedPtxVersion:
    return "update the driver to one for CUDA 12.8 or later, or compile for "
           "this GPU with a ptxas of the driver's major version on the PATH";
  case kInvalidContext:
  case kContextIsDestroyed:
  case kInvalidHandle:
    return "load the kernel and make the stream in the context that launches";
  case kLaunchOutOfResources:
    return "use fewer warps or smaller tiles, to need fewer registers";
  case kLaunchTimeout:
    return "this process can no longer use the GPU; shorten the kernel, or use "
           "a GPU that drives no display";
  case kIllegalAddress:
  case kAssert:
  case kIllegalInstruction:
  case kMisalignedAddress:
  case kInvalidAddressSpace:
  case kHardwareStackError:
  case kInvalidPc:
  case kLaunchFailed:
    return "a kernel faulted, and this process can no longer use the GPU; "
           "check that the arrays are on the GPU and as large as stated, and "
           "locate the fault with tile-run --device sim";
  case kInvalidClusterSize:
    return "use a smaller known_cluster_size, or a whole GPU instead of a "
           "partition of one";
  case kCallRequiresNewerDriver:
  case kNotSupported:
    return "update the driver, or use a GPU that has the feature";
  case kCompatNotSupportedOnDevice:
    return "take CUDA's forward-compatibility libraries out of LD_LIBRARY_PATH";
  case kDeviceNotLicensed:
    return "check the virtual GPU's licence with nvidia-smi -q";
  case kEccUncorrectable:
  case kNvlinkUncorrectable:
  case kContained:
  case kExternalDevice:
    return "the hardware reported an error; use a new process, and if it "
           "recurs have the GPU checked";
  case kOperatingSystem:
  case kNotPermitted:
    return "check that this process may open /dev/nvidia*, and its limits on "
           "files and memory";
  case kSystemNotReady:
    return "start NVIDIA's daemons, such as nvidia-fabricmanager, and try "
           "again";
  case kMpsConnectionFailed:
  case kMpsRpcFailure:
  case kMpsServerNotReady:
  case kMpsClientTerminated:
    return "restart the MPS daemon, or check CUDA_MPS_PIPE_DIRECTORY";
  case kMpsMaxClientsReached:
  case kMpsMaxConnectionsReached:
    return "wait for other clients of the MPS server to finish";
  case kSystemDriverMismatch:
    return "reboot, so that the kernel module matches the driver's libraries";
  case kStreamCaptureUnsupported:
  case kStreamCaptureInvalidated:
  case kStreamCaptureIsolation:
  case kStreamCaptureImplicit:
  case kStreamCaptureWrongThread:
    return "load the kernel before the graph capture starts, and launch it on "
           "the capturing stream";
  default:
    return "check the GPU with nvidia-smi and try again in a new process";
  }
}

Error Driver::check(Result result, const Twine &action) const {
  if (result == kSuccess)
    return Error::success();
  const char *name = nullptr, *cause = nullptr;
  cuGetErrorName(result, &name);
  cuGetErrorString(result, &cause);
  return makeError("cannot {0}: {1} ({2}, {3}); {4}", action,
                   cause ? cause : "unknown cause", name ? name : "CUDA error",
                   static_cast<int>(result), getRemedy(result));
}

static Error load(Driver &driver) {
  // Never closed: the driver's threads outlive us.
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return makeError("cannot load the CUDA driver: {0}; install NVIDIA's "
                     "driver, or run the kernel in the simulator",
                     dlerror());
  const char *missing = nullptr;
  auto bind = [&]<typename Pointer>(Pointer &function, const char *symbol) {
    function = reinterpret_cast<Pointer>(dlsym(library, symbol));
    if (!function)
      missing = symbol;
  };
#define TILE_BIND(name, suffix, ...) bind(driver.name, #name suffix);
  TILE_CUDA_FUNCTIONS(TILE_BIND)
#undef TILE_BIND
  if (missing)
    return makeError(
        "the CUDA driver lacks {0}; update it to one for CUDA 12.0 "
        "or later",
        missing);
  return driver.check(driver.cuInit(0), "initialise CUDA");
}

Expected<Driver &> Driver::get() {
  static Driver driver;
  static const std::string kFailure = toString(load(driver));
  if (!kFailure.empty())
    return llvm::createStringError(kFailure);
  return driver;
}
