//===- Block.h - Runs one block of a kernel ---------------------*- C++ -*-===//

#ifndef TILE_LIB_INTERPRETER_BLOCK_H
#define TILE_LIB_INTERPRETER_BLOCK_H

#include "Memory.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/IR/Clusters.h"
#include "tile/Runtime/Argument.h"

#include <variant>

namespace tile::interpreter {

/// What an SSA value holds. The copy of `tile.no_token` is null.
using Datum =
    std::variant<std::shared_ptr<const Tile>, View, std::shared_ptr<Copy>>;

Datum makeScalar(uint64_t bits);

/// What the blocks of one run share.
struct Launch {
  mlir::gpu::GPUFuncOp kernel;
  SmallVector<Datum> arguments;
  Grid grid;
  ClusterShape cluster;
  llvm::raw_ostream &output;
  bool tracksErrors;
};

llvm::LogicalResult runBlock(const Launch &launch, Grid blockId);

} // namespace tile::interpreter

#endif // TILE_LIB_INTERPRETER_BLOCK_H
