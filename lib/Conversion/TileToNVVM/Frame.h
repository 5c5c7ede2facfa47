//===- Frame.h - What surrounds a lowered kernel's body ---------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_FRAME_H
#define TILE_LIB_CONVERSION_TILETONVVM_FRAME_H

#include "Patterns.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// The period of TMA's widest swizzle.
constexpr unsigned kSharedAlignment = 1024;

/// Declares the block's shared memory, and describes each allocation in
/// `tile.buffers`, from which the simulator words its messages.
void declareSharedMemory(mlir::gpu::GPUFuncOp function, KernelLowering &kernel);

/// Gives each `gpu.launch_func` of `function` the threads and the shared memory
/// that it needs, or refuses it.
mlir::LogicalResult updateLaunches(mlir::gpu::GPUFuncOp function,
                                   const Manifest &manifest);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_FRAME_H
