//===- CompileKernel.h - From a kernel to its code --------------*- C++ -*-===//

#ifndef TILE_COMPILER_COMPILEKERNEL_H
#define TILE_COMPILER_COMPILEKERNEL_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Runtime/CompiledKernel.h"

namespace tile {

/// Compiles a copy of `kernel`: a `gpu.func`, or what `tile-lower-to-nvvm` made
/// of one. An empty `target` is the module's `tile.target`, or else sm_80. The
/// result has a cubin if ptxas is found. Failures are reported as diagnostics.
mlir::FailureOr<CompiledKernel> compileKernel(mlir::FunctionOpInterface kernel,
                                              StringRef target = {});

} // namespace tile

#endif // TILE_COMPILER_COMPILEKERNEL_H
