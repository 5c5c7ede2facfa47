//===- Bridge.h - What the Python package calls -----------------*- C++ -*-===//
//
// The packed library exports these C functions and none of LLVM's, so that it
// can share a process with another LLVM. They ship together with their one
// caller, and are no public interface.
//
// A function that fails returns null or TileBridgeFailed, and leaves its error
// as the calling thread's answer. Any thread may call any function.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TOOLS_PYTHON_BRIDGE_H
#define TILE_LIB_TOOLS_PYTHON_BRIDGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this header is C.

typedef struct TileBridgeText {
  const char *data;
  size_t size;
} TileBridgeText;

typedef enum TileBridgeStatus {
  TileBridgeDone,
  TileBridgeFailed,
  /// No code has been added for the promises that these values keep.
  TileBridgeNeedsCode,
} TileBridgeStatus;

typedef enum TileBridgeKind {
  TileBridgeSigned,
  TileBridgeUnsigned,
  TileBridgeReal,
  TileBridgeArray,
  TileBridgeReadOnlyArray,
} TileBridgeKind;

/// An argument as Python holds it. An array of packed elements counts bytes.
typedef struct TileBridgeValue {
  TileBridgeKind kind;
  int64_t integer;
  double real;
  /// The element at index zero.
  void *data;
  size_t rank;
  int64_t *sizes;
  /// In elements.
  int64_t *strides;
} TileBridgeValue;

typedef struct TileBridgeLaunch {
  const TileBridgeValue *values;
  size_t numValues;
  int64_t grid[3];
  void *stream;
} TileBridgeLaunch;

/// A parsed kernel with a target and promises. It is lowered when first needed.
typedef struct TileBridgeProgram TileBridgeProgram;

/// A kernel on one device, with code for each set of promises that it has met.
typedef struct TileBridgeSite TileBridgeSite;

// NOLINTEND(modernize-use-using)

/// The result or the error of this thread's last call, and what that call said
/// on the side: the compiler's remarks, or what a simulated kernel printed.
TileBridgeText tileBridgeGetAnswer(void);
TileBridgeText tileBridgeGetLog(void);

/// Answers a question about layouts. Layouts.cpp lists the JSON requests.
TileBridgeStatus tileBridgeAskLayout(TileBridgeText request);

/// Answers with the path of ptxas, or with nothing.
TileBridgeStatus tileBridgeFindPtxas(void);

/// Answers with the best target that a GPU runs, a space, and the GPU's name.
TileBridgeStatus tileBridgeDescribeGpu(int device);

/// Waits for all work on a GPU.
TileBridgeStatus tileBridgeSynchronize(int device);

/// Parses IR text or bytecode. `options` is JSON with the "filename" of the
/// source, the "kernel", the "target", the "promises" of a site, "signs" (for
/// each argument s or u if it is such an integer, else -), and "files", the
/// texts that locations point into. Empty strings are defaults.
TileBridgeProgram *tileBridgeCreateProgram(TileBridgeText source,
                                           TileBridgeText options);
void tileBridgeDestroyProgram(TileBridgeProgram *program);

/// `question` is "signature" (a manifest of the source), "ir", "ptx", "bundle",
/// a report's format ("text", "json" or "html"), or "lower", which only does
/// so.
TileBridgeStatus tileBridgeAskProgram(TileBridgeProgram *program,
                                      const char *question);

/// Runs the kernel on arrays in host memory. Meanwhile this thread keeps
/// calling `isInterrupted`, until that gives other than 0, which makes the run
/// fail.
TileBridgeStatus tileBridgeSimulate(TileBridgeProgram *program,
                                    const TileBridgeLaunch *launch,
                                    int (*isInterrupted)(void));

/// A negative `device` is the host, where a site only finds promises.
TileBridgeSite *tileBridgeCreateSite(const TileBridgeProgram *program,
                                     int device);
void tileBridgeDestroySite(TileBridgeSite *site);

/// Checks a launch, and answers with what its values promise beyond the
/// kernel's source: a digit for each, the bit width of its promise or 0, and
/// then 1 if a written array overlaps another, or else 0.
TileBridgeStatus tileBridgeFindPromises(const TileBridgeSite *site,
                                        const TileBridgeLaunch *launch);

/// Loads `bundle`. It stays loaded for good, since a CUDA graph may hold it.
TileBridgeStatus tileBridgeAddCode(TileBridgeSite *site,
                                   TileBridgeText promises,
                                   TileBridgeText bundle);

/// Queues the kernel, and leaves no answer unless it fails.
TileBridgeStatus tileBridgeLaunch(const TileBridgeSite *site,
                                  const TileBridgeLaunch *launch);

/// Sets `seconds` to the shortest of some runs. The arrays end as they began.
TileBridgeStatus tileBridgeTime(const TileBridgeSite *site,
                                const TileBridgeLaunch *launch,
                                double *seconds);

#ifdef __cplusplus
}
#endif

#endif // TILE_LIB_TOOLS_PYTHON_BRIDGE_H
