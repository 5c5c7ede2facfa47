//===- LoadStore.cpp - Lowers accesses to global memory -------------------===//

#include "Patterns.h"
#include "WindowAccess.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

/// Lowers `tile.load`, `tile.masked_load` and `tile.gather`.
template <typename Op>
static Lowered lowerLoad(Op op, Operands<Op> operands, Emitter &emitter,
                         const KernelLowering &kernel) {
  if (failed(WindowAccess::check(op)))
    return failure();
  return WindowAccess(op, operands.getOperands(), emitter, kernel.analysis)
      .load(getScalar(operands.getFill()));
}

/// Lowers the three kinds of store, and the atomics.
template <typename Op>
static Lowered lowerStore(Op op, Operands<Op> operands, Emitter &emitter,
                          const KernelLowering &kernel) {
  if (failed(WindowAccess::check(op)))
    return failure();
  WindowAccess access(op, operands.getOperands(), emitter, kernel.analysis);
  Fragment fragment =
      Fragment::unpack(emitter, op.getValue().getType(), operands.getValue());
  if (StringRef reduction = getAtomicReduction(op); !reduction.empty())
    access.combine(fragment, reduction);
  else
    access.store(fragment);
  return done();
}

/// The access of `memref.load` or `memref.store`, which obey the same rule at
/// the edge as tiles do.
static FailureOr<MemoryAccess> getScalarAccess(Operation *op, Value memref,
                                               ValueRange indices,
                                               Emitter &emitter) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isStrided() || !type.getElementType().isIntOrIndexOrFloat())
    return emitError(op->getLoc(), "cannot access ")
           << type << "; expected a strided memref of numbers";
  GlobalWindow window(emitter, memref, indices, TileShape());
  Elements element(emitter, TileShape(), {}, emitter.i32(0));
  return window.getAccess(element, 0, getStorageBits(type.getElementType()),
                          window.isInterior());
}

static Lowered lowerScalarLoad(memref::LoadOp op,
                               Operands<memref::LoadOp> operands,
                               Emitter &emitter, const KernelLowering &) {
  FailureOr<MemoryAccess> access =
      getScalarAccess(op, getScalar(operands.getMemref()),
                      getScalars(operands.getIndices()), emitter);
  if (failed(access))
    return failure();
  Fragment fragment(emitter, op.getType());
  fragment.setWords(Bits(0), emitLoad(emitter, *access,
                                      getFillWords(emitter, {}, access->bits)));
  return SmallVector<Value>{fragment.get(0)};
}

static Lowered lowerScalarStore(memref::StoreOp op,
                                Operands<memref::StoreOp> operands,
                                Emitter &emitter,
                                const KernelLowering &kernel) {
  FailureOr<MemoryAccess> access =
      getScalarAccess(op, getScalar(operands.getMemref()),
                      getScalars(operands.getIndices()), emitter);
  if (failed(access))
    return failure();
  if (!kernel.perThreadOps.contains(op))
    access->predicate = access->predicate & emitter.isFirstThread();
  emitStore(
      emitter, *access,
      getFillWords(emitter, getScalar(operands.getValue()), access->bits));
  return done();
}

void tile::populateLoadStorePatterns(LoweringPatterns &patterns) {
  patterns.add(lowerLoad<GatherOp>);
  patterns.add(lowerLoad<LoadOp>);
  patterns.add(lowerLoad<MaskedLoadOp>);
  patterns.add(lowerScalarLoad);
  patterns.add(lowerScalarStore);
  patterns.add(lowerStore<AtomicAddOp>);
  patterns.add(lowerStore<AtomicReduceOp>);
  patterns.add(lowerStore<MaskedStoreOp>);
  patterns.add(lowerStore<ScatterOp>);
  patterns.add(lowerStore<StoreOp>);
}
