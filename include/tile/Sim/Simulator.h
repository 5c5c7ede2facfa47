//===- Simulator.h - Runs lowered kernels on the CPU ------------*- C++ -*-===//
//
// The simulator executes a kernel's per-thread `llvm` and `nvvm` code by the
// rules of PTX, and checks every access for races, missing waits and fences,
// bounds and alignment. It shares nothing with the planner, so that it can
// judge the planner's work. docs/simulator.md lists the checks.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_SIMULATOR_H
#define TILE_SIM_SIMULATOR_H

#include "mlir/IR/Location.h"
#include "tile/Runtime/Argument.h"
#include "tile/Runtime/Manifest.h"
#include "llvm/ADT/MapVector.h"

#include <atomic>
#include <functional>
#include <map>

namespace mlir::LLVM {
class LLVMFuncOp;
} // namespace mlir::LLVM

namespace tile {

struct SimOptions {
  /// Where the kernel prints, block after block; standard output if null.
  llvm::raw_ostream *output = nullptr;

  /// Called as blocks finish, by one thread at a time.
  std::function<void(int64_t finished, int64_t total)> progress;

  /// The host threads to run blocks on; 0 is one for each core. Results,
  /// output and faults do not depend on it.
  unsigned numThreads = 0;

  /// Another thread may set this to make the run fail soon. The simulator
  /// writes it too, so it serves one run.
  std::atomic<bool> *stop = nullptr;
};

/// What the executions of some instructions add up to.
struct SimCounts {
  /// Executions by a warp. One in which no lane takes part is not counted.
  int64_t instructions = 0;
  /// Shared-memory wavefronts, and how many there would be without conflicts.
  int64_t wavefronts = 0;
  int64_t idealWavefronts = 0;
  int64_t globalBytesRead = 0;
  int64_t globalBytesWritten = 0;

  SimCounts &operator+=(const SimCounts &other);
};

/// A family of instructions, named as in PTX ("ld.global", "st.shared",
/// "cp.async.cg", "ldmatrix", "shfl", "bar", "mma"), and the bytes that each
/// lane moves, or 0 where that does not apply. Plain arithmetic is "alu".
using SimFamily = std::pair<std::string, unsigned>;
using SimProfile = std::map<SimFamily, SimCounts>;

struct SimStatistics {
  SimProfile total;
  llvm::MapVector<mlir::Location, SimProfile> byLocation;
};

/// Runs `kernel`, as it stands before convert-nvvm-to-llvm, on `arguments`,
/// whose arrays are in host memory and are updated in place.
///
/// Fails with an error diagnostic if the arguments do not suit the manifest, if
/// the kernel holds an unknown instruction, or at the first fault of the first
/// block that has one. The arrays' contents are then unspecified.
llvm::LogicalResult simulate(mlir::LLVM::LLVMFuncOp kernel,
                             const Manifest &manifest,
                             ArrayRef<Argument> arguments, Grid grid,
                             const SimOptions &options = {},
                             SimStatistics *statistics = nullptr);

} // namespace tile

#endif // TILE_SIM_SIMULATOR_H
