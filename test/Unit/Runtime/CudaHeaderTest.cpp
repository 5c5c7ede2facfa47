//===- CudaHeaderTest.cpp - Our declarations against cuda.h ---------------===//

#include "CudaDriver.h"

#include <gtest/gtest.h>

#if __has_include(<cuda.h>)

// This comes second, since it renames functions with macros.
#include <cuda.h>

using namespace tile::cuda;

/// What the calling convention sees of a type, and of what it points to.
template <typename T>
static std::string describe() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<T>>;
  // A handle points to an incomplete type.
  if constexpr (!requires { sizeof(T); })
    return "?";
  else if constexpr (std::is_pointer_v<T>)
    return describe<Pointee>() + "*";
  else
    return std::to_string(sizeof(T)) + "@" + std::to_string(alignof(T));
}

template <typename R, typename... Parameters>
static std::string describeCall(R (*)(Parameters...)) {
  return (describe<R>() + ... + (" " + describe<Parameters>()));
}

TEST(CudaHeader, DeclaresTheSameFunctions) {
#define SPELL(symbol) #symbol
#define COMPARE(name, suffix, ...)                                             \
  EXPECT_STREQ(#name suffix, SPELL(name));                                     \
  EXPECT_EQ(describeCall(static_cast<Result (*)(__VA_ARGS__)>(nullptr)),       \
            describeCall(static_cast<decltype(&name)>(nullptr)))               \
      << #name;
  TILE_CUDA_FUNCTIONS(COMPARE)
}

TEST(CudaHeader, DeclaresTheSameConstants) {
  std::pair<int, int> pairs[] = {
      {kInvalidValue, CUDA_ERROR_INVALID_VALUE},
      {kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
      {kNotInitialized, CUDA_ERROR_NOT_INITIALIZED},
      {kDeinitialized, CUDA_ERROR_DEINITIALIZED},
      {kStubLibrary, CUDA_ERROR_STUB_LIBRARY},
      {kDeviceUnavailable, CUDA_ERROR_DEVICE_UNAVAILABLE},
      {kNoDevice, CUDA_ERROR_NO_DEVICE},
      {kInvalidDevice, CUDA_ERROR_INVALID_DEVICE},
      {kDeviceNotLicensed, CUDA_ERROR_DEVICE_NOT_LICENSED},
      {kInvalidImage, CUDA_ERROR_INVALID_IMAGE},
      {kInvalidContext, CUDA_ERROR_INVALID_CONTEXT},
      {kNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU},
      {kEccUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE},
      {kInvalidPtx, CUDA_ERROR_INVALID_PTX},
      {kNvlinkUncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE},
      {kJitCompilerNotFound, CUDA_ERROR_JIT_COMPILER_NOT_FOUND},
      {kUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION},
      {kJitCompilationDisabled, CUDA_ERROR_JIT_COMPILATION_DISABLED},
      {kInvalidSource, CUDA_ERROR_INVALID_SOURCE},
      {kSharedObjectSymbolNotFound, CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND},
      {kSharedObjectInitFailed, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED},
      {kOperatingSystem, CUDA_ERROR_OPERATING_SYSTEM},
      {kInvalidHandle, CUDA_ERROR_INVALID_HANDLE},
      {kNotFound, CUDA_ERROR_NOT_FOUND},
      {kNotReady, CUDA_ERROR_NOT_READY},
      {kIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS},
      {kLaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES},
      {kLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT},
      {kContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED},
      {kAssert, CUDA_ERROR_ASSERT},
      {kHardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR},
      {kIllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION},
      {kMisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS},
      {kInvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE},
      {kInvalidPc, CUDA_ERROR_INVALID_PC},
      {kLaunchFailed, CUDA_ERROR_LAUNCH_FAILED},
      {kNotPermitted, CUDA_ERROR_NOT_PERMITTED},
      {kNotSupported, CUDA_ERROR_NOT_SUPPORTED},
      {kSystemNotReady, CUDA_ERROR_SYSTEM_NOT_READY},
      {kSystemDriverMismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH},
      {kCompatNotSupportedOnDevice, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE},
      {kMpsConnectionFailed, CUDA_ERROR_MPS_CONNECTION_FAILED},
      {kMpsRpcFailure, CUDA_ERROR_MPS_RPC_FAILURE},
      {kMpsServerNotReady, CUDA_ERROR_MPS_SERVER_NOT_READY},
      {kMpsMaxClientsReached, CUDA_ERROR_MPS_MAX_CLIENTS_REACHED},
      {kMpsMaxConnectionsReached, CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED},
      {kMpsClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED},
      {kStreamCaptureUnsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED},
      {kStreamCaptureInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED},
      {kStreamCaptureIsolation, CUDA_ERROR_STREAM_CAPTURE_ISOLATION},
      {kStreamCaptureImplicit, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT},
      {kStreamCaptureWrongThread, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD},
      {kExternalDevice, CUDA_ERROR_EXTERNAL_DEVICE},
      {kInvalidClusterSize, CUDA_ERROR_INVALID_CLUSTER_SIZE},
#if CUDA_VERSION >= 13000
      {kCallRequiresNewerDriver, CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER},
      {kContained, CUDA_ERROR_CONTAINED},
#endif
      {kComputeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {kComputeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {kMaxSharedBytesOptIn,
       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
      {kMaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES},
      {kErrorLogBuffer, CU_JIT_ERROR_LOG_BUFFER},
      {kErrorLogBufferBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
      {kUInt8, CU_TENSOR_MAP_DATA_TYPE_UINT8},
      {kUInt16, CU_TENSOR_MAP_DATA_TYPE_UINT16},
      {kUInt32, CU_TENSOR_MAP_DATA_TYPE_UINT32},
      {kUInt64, CU_TENSOR_MAP_DATA_TYPE_UINT64},
      {kInt32, CU_TENSOR_MAP_DATA_TYPE_INT32},
      {kInt64, CU_TENSOR_MAP_DATA_TYPE_INT64},
      {kFloat16, CU_TENSOR_MAP_DATA_TYPE_FLOAT16},
      {kFloat32, CU_TENSOR_MAP_DATA_TYPE_FLOAT32},
      {kFloat64, CU_TENSOR_MAP_DATA_TYPE_FLOAT64},
      {kBFloat16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16},
      {kNoInterleave, CU_TENSOR_MAP_INTERLEAVE_NONE},
      {kNoSwizzle, CU_TENSOR_MAP_SWIZZLE_NONE},
      {kSwizzle32, CU_TENSOR_MAP_SWIZZLE_32B},
      {kSwizzle64, CU_TENSOR_MAP_SWIZZLE_64B},
      {kSwizzle128, CU_TENSOR_MAP_SWIZZLE_128B},
      {kPromote128, CU_TENSOR_MAP_L2_PROMOTION_L2_128B},
      {kFillZero, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE},
  };
  for (auto [index, pair] : llvm::enumerate(pairs))
    EXPECT_EQ(pair.first, pair.second) << "in row " << index;
}

#else

TEST(CudaHeader, IsPresent) { GTEST_SKIP() << "no CUDA Toolkit"; }

#endif
