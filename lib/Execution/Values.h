//===- Values.h - A run's copy of its arguments -----------------*- C++ -*-===//

#ifndef TILE_LIB_EXECUTION_VALUES_H
#define TILE_LIB_EXECUTION_VALUES_H

#include "tile/Execution/Execution.h"

namespace tile {

/// A result that holds a copy of `inputs`, for a kernel to work on.
Expected<RunResult> copyInputs(ArrayRef<HostValue> inputs);

/// Fails if a byte changed that the manifest gives the kernel no right to.
Error checkStrayWrites(const Manifest &manifest, ArrayRef<HostValue> inputs,
                       const RunResult &result);

} // namespace tile

#endif // TILE_LIB_EXECUTION_VALUES_H
