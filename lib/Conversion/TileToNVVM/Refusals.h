//===- Refusals.h - Why a kernel cannot be lowered --------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_REFUSALS_H
#define TILE_LIB_CONVERSION_TILETONVVM_REFUSALS_H

#include "mlir/IR/Operation.h"
#include "tile/Support/LLVM.h"

namespace tile {

/// Runs a dialect conversion, whose driver names an op that it could not
/// convert but neither why nor what to do. If no pattern has said that, the
/// op is refused with `reason`.
mlir::LogicalResult
convertOrRefuse(mlir::MLIRContext *context, StringRef reason,
                function_ref<mlir::LogicalResult()> convert);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_REFUSALS_H
