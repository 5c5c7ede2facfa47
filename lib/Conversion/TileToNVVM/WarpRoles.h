//===- WarpRoles.h - A producer warp beside the others ----------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_WARPROLES_H
#define TILE_LIB_CONVERSION_TILETONVVM_WARPROLES_H

#include "Patterns.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tile {

/// Lowers a kernel's `tile.producer_warp`, if it has one. Patterns write the
/// code of either role as if its warps were the whole block, and `finish` then
/// corrects the barriers and the thread indices.
class WarpRoles {
public:
  /// Also sets `lowering.warp`.
  static mlir::FailureOr<WarpRoles> prepare(mlir::gpu::GPUFuncOp function,
                                            KernelLowering &lowering);

  /// The threads to launch.
  unsigned getNumThreads() const;

  /// To be called once all other tile ops are lowered.
  void finish();

private:
  void emitMeeting(Emitter &emitter) const;

  mlir::gpu::GPUFuncOp function;
  ProducerWarpOp producer;
  mlir::Value warp;
  unsigned numWarps = 0;
  /// Whether blocks signal each other's mbarriers.
  bool spansCluster = false;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_WARPROLES_H
