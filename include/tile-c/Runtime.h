//===- Runtime.h - Load and launch compiled kernels ---------------*- C -*-===//

#ifndef TILE_C_RUNTIME_H
#define TILE_C_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this header is C.

/// A bundle loaded into one CUDA context.
typedef struct TileKernel TileKernel;

/// A scalar or a strided array. Leave the other kind's fields zero. No version
/// will change this struct: other kinds of launch get functions of their own.
typedef struct TileArgument {
  /// An integer's value or a float's bits.
  int64_t scalar;

  /// A device pointer. The element at index zero lies `offset` elements after.
  void *data;
  int64_t offset;
  size_t rank;
  const int64_t *sizes;
  /// In elements.
  const int64_t *strides;
} TileArgument;

// NOLINTEND(modernize-use-using)

/// Loads a bundle into the calling thread's CUDA context, or if it has none
/// into the first device's primary context. Returns null on failure.
TileKernel *tileKernelLoad(const void *bundle, size_t numBytes);

/// The same, from a file.
TileKernel *tileKernelLoadFile(const char *path);

/// The kernel's manifest as JSON, valid until the kernel is destroyed.
const char *tileKernelGetManifest(const TileKernel *kernel);

/// Checks the arguments and queues the kernel on `stream`, a CUstream or a
/// cudaStream_t. Returns 0, or any other number on failure. Several threads may
/// launch one kernel, and a CUDA graph may capture the launch.
int tileKernelLaunch(const TileKernel *kernel, const TileArgument *arguments,
                     size_t numArguments, const int64_t grid[3], void *stream);

/// The kernel's launches must have finished, and graphs that hold it may not
/// run again. Accepts null.
void tileKernelDestroy(TileKernel *kernel);

/// The cause and remedy of this thread's last failure, valid until its next.
const char *tileGetLastError(void);

#ifdef __cplusplus
}
#endif

#endif // TILE_C_RUNTIME_H
