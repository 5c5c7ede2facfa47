//===- MockCuda.h - A CUDA driver for machines without a GPU ----*- C++ -*-===//
//
// The mock is built as libcuda.so.1. It keeps "device" memory on the host,
// enforces the documented rules of each call, and records launches instead of
// running them. Unit tests link it and set these fields; lit tests put it on
// LD_LIBRARY_PATH and set the environment variables named below.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TEST_MOCKCUDA_MOCKCUDA_H
#define TILE_TEST_MOCKCUDA_MOCKCUDA_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

struct MockCuda {
  /// The arguments of cuTensorMapEncodeTiled, which the mock keeps in the map.
  struct TensorMap {
    void *base;
    uint64_t sizes[5], strides[4];
    uint16_t box[5];
    uint8_t elementStrides[5], type, rank, swizzle, promotion;
  };

  struct Launch {
    std::vector<unsigned> grid, block;
    unsigned sharedBytes;
    void *stream;
    /// As wide as the PTX declares them.
    std::vector<uint64_t> scalars;
    std::vector<TensorMap> tensorMaps;
  };

  /// MOCK_CUDA_CAPABILITY
  int computeCapability = 90;
  /// What loading a cubin returns.
  int cubinResult = 0;
  /// MOCK_CUDA_FAULT. Once a kernel was launched, waiting for it returns this;
  /// 600 (not ready) is a kernel that hangs.
  int fault = 0;
  /// MOCK_CUDA_POKE. A launch inverts the byte this far from its last pointer.
  std::string poke;

  /// MOCK_CUDA_FAIL, as in "cuInit=100". That function only returns that code.
  std::string failure;

  std::vector<std::string> loadedImages;
  /// Each also adds a line to the file MOCK_CUDA_LOG.
  std::vector<Launch> launches;
  std::map<uint64_t, size_t> allocations;
  int numModules = 0;
  int numEncodings = 0;
};

MockCuda &getMockCuda();

extern "C" int cuCtxSetCurrent(void *context);

#endif // TILE_TEST_MOCKCUDA_MOCKCUDA_H
