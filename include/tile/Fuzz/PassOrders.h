//===- PassOrders.h - Passes in the wrong order -----------------*- C++ -*-===//
//
// Any pass, run alone, twice or out of order on valid IR, gives valid IR that
// computes the same, or an error that a user can act on.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_FUZZ_PASSORDERS_H
#define TILE_FUZZ_PASSORDERS_H

#include "mlir/IR/BuiltinOps.h"
#include "tile/Fuzz/Generator.h"

namespace tile {

/// Passes for `fuzzCase`, as options of `tile-opt`: a start of the pipeline, or
/// all of it, with passes left out, repeated, moved and added.
std::vector<std::string> shufflePasses(const FuzzCase &fuzzCase);

/// Runs `passes` and replaces `module` by what its text then parses to. Reports
/// failures as diagnostics.
mlir::LogicalResult runPasses(mlir::OwningOpRef<mlir::ModuleOp> &module,
                              ArrayRef<std::string> passes);

/// Whether `error` has a location, a cause and a remedy. Those of MLIR's
/// verifiers, parser and conversions do not.
bool isProperRefusal(const mlir::Diagnostic &error);

} // namespace tile

#endif // TILE_FUZZ_PASSORDERS_H
