//===- Requirements.h - What lowering asks of a kernel ----------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_REQUIREMENTS_H
#define TILE_LIB_CONVERSION_TILETONVVM_REQUIREMENTS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// Refuses, at its source, what LLVM would abort on or ptxas would refuse: a
/// name, a scalar type, or an instruction that `target` lacks.
mlir::LogicalResult checkRequirements(mlir::gpu::GPUFuncOp kernel,
                                      const Target &target);

/// Refuses a subview whose constant offset or strides overflow.
mlir::LogicalResult checkViews(mlir::Operation *kernel,
                               const KernelAnalysis &analysis);

/// Refuses a kernel whose parameters and tensor maps no launch can pass.
mlir::LogicalResult checkParameterBytes(mlir::gpu::GPUFuncOp kernel,
                                        const Manifest &manifest);

/// Whether `kernel` has not been through `tile-insert-barriers` since its last
/// change, and has a buffer or may access what it has written.
bool mayLackBarriers(mlir::Operation *kernel, const KernelAnalysis &analysis);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_REQUIREMENTS_H
