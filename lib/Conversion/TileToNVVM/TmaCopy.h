//===- TmaCopy.h - The tests and the boxes of a copy by TMA -----*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_TMACOPY_H
#define TILE_LIB_CONVERSION_TILETONVVM_TMACOPY_H

#include "GlobalMemory.h"
#include "TensorMaps.h"

namespace tile {

/// What a `tile.tma_load` and a `tile.tma_store` have in common.
class TmaCopy {
public:
  /// The operands of one instruction.
  struct Box {
    mlir::Value shared;
    /// Of a tiled copy.
    mlir::Value map = {};
    SmallVector<mlir::Value> coordinates = {};
    /// Of a bulk copy.
    mlir::Value global = {}, bytes = {};
  };

  TmaCopy(GlobalAccessOp op, mlir::Value memref, mlir::ValueRange indices,
          const Buffer &buffer, Emitter &emitter, const KernelLowering &kernel);

  /// Whether TMA gives the right result for this window, fill apart.
  Int isLegal() const;

  /// How many issuers share the boxes of a copy that may be legal.
  unsigned getNumShares() const { return bit(plan->shares.size()); }

  /// Calls `issue` for each box of the issuer with the index `share`.
  void forEachBox(Int share, function_ref<void(const Box &)> issue) const;

  /// Made where it is needed, so that the fast path pays for none of it.
  GlobalWindow getWindow() const { return {emitter, memref, indices, shape}; }

private:
  int64_t getExtent(unsigned dim) const;
  Int startsAt(const GlobalWindow &window, unsigned dim, int64_t unit) const;
  Int isMapValid(const GlobalWindow &window, ArrayRef<MapDim> dims) const;
  Box getBox(const GlobalWindow &window, unsigned grid, Int corner) const;

  GlobalAccessOp op;
  mlir::Value memref;
  SmallVector<mlir::Value> indices;
  const Buffer &buffer;
  Emitter &emitter;
  const KernelLowering &kernel;
  TileShape shape;
  /// None for a copy that was free to fall back, and always does.
  std::optional<TmaPlan> plan;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_TMACOPY_H
