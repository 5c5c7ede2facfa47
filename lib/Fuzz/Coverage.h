//===- Coverage.h - What the generated kernels exercise ---------*- C++ -*-===//

#ifndef TILE_LIB_FUZZ_COVERAGE_H
#define TILE_LIB_FUZZ_COVERAGE_H

#include "tile/Execution/Execution.h"

#include <set>

namespace tile::detail {

/// Adds what `kernel` has and what its simulation ran, in the words of
/// `getRequiredCoverage`.
void noteCoverage(mlir::Operation *kernel, const Target &target,
                  const SimStatistics &statistics,
                  std::set<std::string> &coverage);

} // namespace tile::detail

#endif // TILE_LIB_FUZZ_COVERAGE_H
