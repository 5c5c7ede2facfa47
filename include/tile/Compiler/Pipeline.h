//===- Pipeline.h - From tile IR to NVVM ------------------------*- C++ -*-===//

#ifndef TILE_COMPILER_PIPELINE_H
#define TILE_COMPILER_PIPELINE_H

#include "mlir/Pass/PassManager.h"
#include "tile/Compiler/Registration.h"
#include "tile/Support/LLVM.h"

namespace tile {

/// Adds `tile-lower-to-nvvm`, which is the three stages below. An empty
/// `target` keeps the module's own.
void buildLowerToNVVMPipeline(mlir::OpPassManager &manager, StringRef target);

/// Checks each kernel, and gives every tile, copy and buffer a layout.
void buildLayoutPipeline(mlir::OpPassManager &manager, StringRef target);

/// Pipelines loops, and makes scratch, waits, offsets and barriers explicit.
/// After this, nothing may add or reorder accesses to memory.
void buildSchedulePipeline(mlir::OpPassManager &manager);

/// Turns each kernel into an `llvm.func` with a manifest.
void buildCodegenPipeline(mlir::OpPassManager &manager);

} // namespace tile

#endif // TILE_COMPILER_PIPELINE_H
