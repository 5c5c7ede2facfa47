//===- StageLoads.h - Loads through shared memory ---------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGELOADS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGELOADS_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

/// Does what `tile-stage-loads` does. Afterwards each loop that wants stages
/// allocates the buffers of its staged copies itself.
void stageLoads(mlir::FunctionOpInterface kernel, const Target &target);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_STAGELOADS_H
