//===- CudaDriver.h - The CUDA driver, found at run time --------*- C++ -*-===//
//
// Declares the few parts of the driver API that we call, so that building needs
// no CUDA Toolkit. A unit test compares them with cuda.h where there is one.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_RUNTIME_CUDADRIVER_H
#define TILE_LIB_RUNTIME_CUDADRIVER_H

#include "tile/Support/LLVM.h"

#include <atomic>

namespace tile::cuda {

using Device = int;
using DevicePointer = uint64_t;
using Context = void *;
using Function = void *;
using Module = void *;
using Stream = void *;

struct alignas(128) EncodedTensorMap {
  uint64_t opaque[16];
};

enum Result : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialized = 3,
  kDeinitialized = 4,
  kStubLibrary = 34,
  kCallRequiresNewerDriver = 36,
  kDeviceUnavailable = 46,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kDeviceNotLicensed = 102,
  kInvalidImage = 200,
  kInvalidContext = 201,
  kNoBinaryForGpu = 209,
  kEccUncorrectable = 214,
  kInvalidPtx = 218,
  kNvlinkUncorrectable = 220,
  kJitCompilerNotFound = 221,
  kUnsupportedPtxVersion = 222,
  kJitCompilationDisabled = 223,
  kContained = 226,
  kInvalidSource = 300,
  kSharedObjectSymbolNotFound = 302,
  kSharedObjectInitFailed = 303,
  kOperatingSystem = 304,
  kInvalidHandle = 400,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchOutOfResources = 701,
  kLaunchTimeout = 702,
  kContextIsDestroyed = 709,
  kAssert = 710,
  kHardwareStackError = 714,
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kInvalidAddressSpace = 717,
  kInvalidPc = 718,
  kLaunchFailed = 719,
  kNotPermitted = 800,
  kNotSupported = 801,
  kSystemNotReady = 802,
  kSystemDriverMismatch = 803,
  kCompatNotSupportedOnDevice = 804,
  kMpsConnectionFailed = 805,
  kMpsRpcFailure = 806,
  kMpsServerNotReady = 807,
  kMpsMaxClientsReached = 808,
  kMpsMaxConnectionsReached = 809,
  kMpsClientTerminated = 810,
  kStreamCaptureUnsupported = 900,
  kStreamCaptureInvalidated = 901,
  kStreamCaptureIsolation = 905,
  kStreamCaptureImplicit = 906,
  kStreamCaptureWrongThread = 908,
  kExternalDevice = 911,
  kInvalidClusterSize = 912,
};

enum DeviceAttribute : int {
  kComputeCapabilityMajor = 75,
  kComputeCapabilityMinor = 76,
  kMaxSharedBytesOptIn = 97,
};
enum FunctionAttribute : int { kMaxDynamicSharedBytes = 8 };
enum JitOption : int { kErrorLogBuffer = 5, kErrorLogBufferBytes = 6 };
enum DataType : int {
  kUInt8,
  kUInt16,
  kUInt32,
  kInt32,
  kUInt64,
  kInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kBFloat16
};
enum Interleave : int { kNoInterleave = 0 };
enum Swizzle : int { kNoSwizzle, kSwizzle32, kSwizzle64, kSwizzle128 };
enum L2Promotion : int { kPromote128 = 2 };
enum OutOfBoundsFill : int { kFillZero = 0 };

/// X(name in cuda.h, suffix of the symbol that cuda.h binds it to, parameters).
/// All are in every driver since CUDA 12.0.
#define TILE_CUDA_FUNCTIONS(X)                                                 \
  X(cuInit, "", unsigned)                                                      \
  X(cuGetErrorName, "", Result, const char **)                                 \
  X(cuGetErrorString, "", Result, const char **)                               \
  X(cuDeviceGet, "", Device *, int)                                            \
  X(cuDeviceGetName, "", char *, int, Device)                                  \
  X(cuDeviceGetAttribute, "", int *, DeviceAttribute, Device)                  \
  X(cuDevicePrimaryCtxRetain, "", Context *, Device)                           \
  X(cuCtxGetCurrent, "", Context *)                                            \
  X(cuCtxSetCurrent, "", Context)                                              \
  X(cuCtxGetDevice, "", Device *)                                              \
  X(cuCtxSynchronize, "", void)                                                \
  X(cuStreamQuery, "", Stream)                                                 \
  X(cuMemAlloc, "_v2", DevicePointer *, size_t)                                \
  X(cuMemFree, "_v2", DevicePointer)                                           \
  X(cuMemcpyHtoD, "_v2", DevicePointer, const void *, size_t)                  \
  X(cuMemcpyDtoH, "_v2", void *, DevicePointer, size_t)                        \
  X(cuMemcpyDtoD, "_v2", DevicePointer, DevicePointer, size_t)                 \
  X(cuModuleLoadDataEx, "", Module *, const void *, unsigned, JitOption *,     \
    void **)                                                                   \
  X(cuModuleUnload, "", Module)                                                \
  X(cuModuleGetFunction, "", Function *, Module, const char *)                 \
  X(cuFuncSetAttribute, "", Function, FunctionAttribute, int)                  \
  X(cuLaunchKernel, "", Function, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, Stream, void **, void **)                    \
  X(cuTensorMapEncodeTiled, "", EncodedTensorMap *, DataType, uint32_t,        \
    void *, const uint64_t *, const uint64_t *, const uint32_t *,              \
    const uint32_t *, Interleave, Swizzle, L2Promotion, OutOfBoundsFill)

struct Driver {
#define TILE_DECLARE(name, suffix, ...) Result (*name)(__VA_ARGS__) = nullptr;
  TILE_CUDA_FUNCTIONS(TILE_DECLARE)
#undef TILE_DECLARE

  /// Set once a kernel has been given up on. It is still running, so freeing
  /// anything would wait for ever.
  std::atomic<bool> isHung = false;

  /// The process's driver, loaded and initialised on the first call.
  static Expected<Driver &> get();

  /// Success, or "cannot <action>" with the result's cause and remedy.
  Error check(Result result, const Twine &action) const;
};

} // namespace tile::cuda

#endif // TILE_LIB_RUNTIME_CUDADRIVER_H
