//===- Execution.h - Run a kernel on any device -----------------*- C++ -*-===//
//
// A run leaves its inputs alone and returns what became of them. It also fails
// if the kernel changed a byte that belongs to no element of a written array.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_EXECUTION_EXECUTION_H
#define TILE_EXECUTION_EXECUTION_H

#include "tile/Compiler/Compiler.h"
#include "tile/HostData/HostArray.h"
#include "tile/Interpreter/Interpreter.h"
#include "tile/Runtime/CompiledKernel.h"
#include "tile/Sim/Simulator.h"

#include <chrono>

namespace tile {

struct RunOptions {
  Grid grid = {1, 1, 1};

  /// Where the kernel prints; standard output if null, and always on a GPU.
  llvm::raw_ostream *output = nullptr;

  /// Called as the interpreter or the simulator finishes blocks.
  std::function<void(int64_t finished, int64_t total)> progress;

  /// The simulator's host threads; 0 is one for each core.
  unsigned numThreads = 0;

  /// Filled in by the simulator.
  SimStatistics *statistics = nullptr;

  /// How long to wait for a GPU; zero waits for ever.
  std::chrono::duration<double> timeout{60};

  /// Whether the noise around each array goes to the GPU as well. It shows
  /// stray writes, but hides stray reads from compute-sanitizer.
  bool useGuards = true;
};

struct RunResult {
  /// The arguments after the run.
  std::vector<HostValue> values;

  /// Set by the interpreter alone.
  Tolerances tolerances;
};

// These report their failures as diagnostics at the kernel.

/// Lowers `kernel`, which stays as it is, with the strongest promises that
/// `inputs` keep. Fails if they break a promise that is written on it.
mlir::FailureOr<LoweredKernel> lowerForInputs(mlir::FunctionOpInterface kernel,
                                              const Target &target,
                                              ArrayRef<HostValue> inputs);

mlir::FailureOr<RunResult> runOnInterpreter(mlir::gpu::GPUFuncOp kernel,
                                            ArrayRef<HostValue> inputs,
                                            const RunOptions &options);

mlir::FailureOr<RunResult> runOnSimulator(const LoweredKernel &kernel,
                                          ArrayRef<HostValue> inputs,
                                          const RunOptions &options);

/// Interprets the first few blocks of `grid` for the misuses of buffers that no
/// simulation can see: lowering drains a copy that is never waited for, and a
/// view that leaves its source may wrap around into it. Code that the
/// interpreter cannot run passes.
mlir::LogicalResult checkHiddenFaults(mlir::gpu::GPUFuncOp kernel,
                                      ArrayRef<HostValue> inputs,
                                      const Grid &grid);

/// The same, on arrays that it may overwrite.
mlir::LogicalResult checkHiddenFaults(mlir::gpu::GPUFuncOp kernel,
                                      ArrayRef<Argument> scratch,
                                      const Grid &grid);

// These need no MLIR context.

/// After a fault or a timeout, only a new process can use the GPU.
Expected<RunResult> runOnGpu(const CompiledKernel &kernel,
                             ArrayRef<HostValue> inputs,
                             const RunOptions &options);

/// Fails with a description of where `actual` strays from `expected` by more
/// than the latter's tolerances. All NaNs are equal.
Error compareResults(const RunResult &expected, const RunResult &actual);

} // namespace tile

#endif // TILE_EXECUTION_EXECUTION_H
