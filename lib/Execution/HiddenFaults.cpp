//===- HiddenFaults.cpp - Faults that lowered code cannot show ------------===//

#include "Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/IR/Clusters.h"
#include "tile/Dialect/Tile/IR/TileOps.h"

using namespace mlir;
using namespace tile;

/// The interpreter runs on one core, so it must not set the pace of a large
/// launch.
constexpr int64_t kMaxInterpretedBlocks = 4;

/// The grid of the blocks that come first in `grid`.
static Grid getFirstBlocks(const Grid &grid) {
  Grid first = grid;
  int64_t left = kMaxInterpretedBlocks;
  for (int64_t &extent : first) {
    extent = std::min(extent, left);
    left /= std::max<int64_t>(extent, 1);
  }
  return first;
}

/// A copy of `kernel` that takes itself to run on `grid`.
static OwningOpRef<gpu::GPUFuncOp> cloneForGrid(gpu::GPUFuncOp kernel,
                                                const Grid &grid,
                                                const ClusterShape &cluster) {
  auto clone = cast<gpu::GPUFuncOp>(kernel->clone());
  auto replace = [](Operation *op, int64_t value) {
    OpBuilder builder(op);
    op->replaceAllUsesWith(
        arith::ConstantIndexOp::create(builder, op->getLoc(), value));
    op->erase();
  };
  clone.walk([&](gpu::GridDimOp op) {
    replace(op, grid[unsigned(op.getDimension())]);
  });
  clone.walk([&](gpu::ClusterDimOp op) {
    auto dim = unsigned(op.getDimension());
    replace(op, grid[dim] / cluster[dim]);
  });
  return clone;
}

static bool hasBuffers(gpu::GPUFuncOp kernel) {
  return kernel.walk([](AllocOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

LogicalResult tile::checkHiddenFaults(gpu::GPUFuncOp kernel,
                                      ArrayRef<HostValue> inputs,
                                      const Grid &grid) {
  if (!hasBuffers(kernel))
    return success();
  Expected<RunResult> scratch = copyInputs(inputs);
  if (!scratch)
    return emitError(kernel.getLoc()) << toString(scratch.takeError());
  return checkHiddenFaults(kernel, getArguments(scratch->values), grid);
}

LogicalResult tile::checkHiddenFaults(gpu::GPUFuncOp kernel,
                                      ArrayRef<Argument> scratch,
                                      const Grid &grid) {
  if (!hasBuffers(kernel))
    return success();
  FailureOr<ClusterShape> cluster = getClusterShape(kernel);
  if (failed(cluster))
    return failure();

  // Only a fault names its block. The interpreter's other errors are about code
  // that it cannot run, and which the simulator may.
  bool hasFault = false;
  ScopedDiagnosticHandler filter(kernel.getContext(), [&](Diagnostic &error) {
    hasFault = StringRef(error.str()).starts_with("in block (");
    return failure(hasFault);
  });
  (void)interpret(*cloneForGrid(kernel, grid, *cluster), scratch,
                  getFirstBlocks(grid), {&llvm::nulls(), {}});
  return failure(hasFault);
}
