//===- Pipeline.h - From tile IR to NVVM ------------------------*- C++ -*-===//

#ifndef TILE_COMPILER_PIPELINE_H
#define TILE_COMPILER_PIPELINE_H

#include "mlir/Pass/PassManager.h"
#include "tile/Compiler/Registration.h"
#include "tile/Support/LLVM.h"

namespace tile {

/// Adds the passes that make every choice, and leave a kernel with explicit
/// layouts, offsets and barriers. An empty `target` keeps the module's own.
void buildPreparePipeline(mlir::OpPassManager &manager, StringRef target);

/// Adds `tile-lower-to-nvvm`: those passes, and then the conversions.
void buildLowerToNVVMPipeline(mlir::OpPassManager &manager, StringRef target);

} // namespace tile

#endif // TILE_COMPILER_PIPELINE_H
