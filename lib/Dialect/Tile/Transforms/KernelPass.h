//===- KernelPass.h - What every pass does for each kernel ------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELPASS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELPASS_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Hardware/Target.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

using KernelRewrite = llvm::function_ref<mlir::LogicalResult(
    mlir::FunctionOpInterface, const Target &)>;

/// Applies `rewrite` to each kernel in or at `root`, also after one has failed.
/// Any change may call for other barriers, so each first loses its
/// `tile.synchronized`.
mlir::LogicalResult rewriteKernels(mlir::Operation *root,
                                   KernelRewrite rewrite);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_KERNELPASS_H
