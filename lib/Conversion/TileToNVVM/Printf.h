//===- Printf.h - What CUDA's printf takes ----------------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_PRINTF_H
#define TILE_LIB_CONVERSION_TILETONVVM_PRINTF_H

#include "mlir/IR/Operation.h"

namespace tile {

/// Upstream hands the values of a `gpu.printf` over as they are, but CUDA reads
/// each as the C type that its conversion names. This widens them to i32, i64
/// or f64, and gives each conversion the length of its value. Reports a format
/// that does not suit its values.
mlir::LogicalResult promotePrintedValues(mlir::Operation *kernel);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_PRINTF_H
