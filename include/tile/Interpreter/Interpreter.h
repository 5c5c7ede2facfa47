//===- Interpreter.h - Runs kernels on whole tiles --------------*- C++ -*-===//
//
// The interpreter defines what a kernel computes. It runs the kernel as it was
// written, a block at a time on whole tiles, and ignores layouts, warps and
// targets. docs/testing.md gives its arithmetic and its checks.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_INTERPRETER_INTERPRETER_H
#define TILE_INTERPRETER_INTERPRETER_H

#include "mlir/IR/Location.h"
#include "tile/Runtime/Argument.h"

#include <functional>
#include <vector>

namespace mlir::gpu {
class GPUFuncOp;
} // namespace mlir::gpu

namespace tile {

struct InterpreterOptions {
  /// Where the kernel prints, block after block; standard output if null.
  llvm::raw_ostream *output = nullptr;

  /// Called after each block.
  std::function<void(int64_t finished, int64_t total)> progress;
};

/// How far a correct device may stray from the interpreter. A float dot may add
/// in any order and the math functions may be off by a few units in the last
/// place; the interpreter carries these errors through the kernel.
struct Tolerances {
  /// For each argument, a bound on the absolute error of each element, in
  /// row-major order of its indices. Empty where all must be exact.
  std::vector<std::vector<float>> byArgument;
};

/// Runs `kernel` on `arguments`, whose arrays are in host memory and are
/// updated in place.
///
/// Fails with an error diagnostic if the arguments do not suit the kernel, if
/// it reaches an unknown op, or at the first misuse of a buffer or a token. The
/// arrays' contents are then unspecified.
llvm::LogicalResult interpret(mlir::gpu::GPUFuncOp kernel,
                              ArrayRef<Argument> arguments, Grid grid,
                              const InterpreterOptions &options = {},
                              Tolerances *tolerances = nullptr);

} // namespace tile

#endif // TILE_INTERPRETER_INTERPRETER_H
