//===- LoadStore.cpp - Lowers accesses to global memory -------------------===//

#include "GlobalMemory.h"
#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

namespace {
/// A `tile.load` or a `tile.store`.
class TileAccess {
public:
  TileAccess(GlobalAccessOp op, Value memref, ValueRange indices,
             Emitter &emitter, const KernelAnalysis &analysis)
      : emitter(emitter), threads(getThreadLayout(op.getLocal().getType())),
        view(analysis.getGlobalView(op)),
        direction(isa<LoadOp>(op) ? Direction::Load : Direction::Store),
        plan(planGlobalAccess(threads, view, direction)),
        window(emitter, memref, indices, view.shape),
        bounds(window.getBounds()), hasVectors(testVectors(op, analysis)) {}

  using Visitor =
      llvm::function_ref<void(const MemoryAccess &, ArrayRef<Bits>)>;

  /// Calls `visit` with each instruction and its registers.
  void forEachVector(Visitor visit) { forEach(plan, visit); }
  void forEachElement(Visitor visit) {
    forEach(planGlobalAccess(threads, view, direction, 1), visit);
  }

  /// Whether the vectors are aligned and each lies wholly inside or outside.
  Int canUseVectors() const { return hasVectors; }

private:
  Int testVectors(GlobalAccessOp op, const KernelAnalysis &analysis) const;
  void forEach(const GlobalAccessPlan &chosen, Visitor visit);

  Emitter &emitter;
  ThreadLayout threads;
  GlobalView view;
  Direction direction;
  GlobalAccessPlan plan;
  GlobalWindow window;
  GlobalWindow::Bounds bounds;
  Int hasVectors;
};
} // namespace

Int TileAccess::testVectors(GlobalAccessOp op,
                            const KernelAnalysis &analysis) const {
  Int result = emitter.i1(true);
  if (plan.vectorSize == 1)
    return result;
  if (plan.testsAlignment)
    result = window.isAligned(plan.vectorSize * view.elementBits / 8);

  unsigned dim = *view.contiguousDim;
  unsigned memrefDim = window.sizes.size() - view.shape.getRank() + dim;
  llvm::KnownBits ends =
      analysis.getKnownBits(op.getIndices()[memrefDim]) |
      analysis.getKnownMemref(op.getMemref()).sizes[memrefDim];
  if (ends.countMinTrailingZeros() >= llvm::Log2_32(plan.vectorSize))
    return result;
  return result &
         ((bounds.low[dim] | bounds.count[dim]) & (plan.vectorSize - 1)).eq(0);
}

void TileAccess::forEach(const GlobalAccessPlan &chosen, Visitor visit) {
  Elements elements(emitter, view.shape, threads.getThreads(),
                    emitter.getThread());
  Int isActive = emitter.isActive(chosen.idleThreadBits);
  BitMatrix vector;
  for (unsigned step = 1; step < chosen.vectorSize; step *= 2)
    vector.append(view.shape.pack(*view.contiguousDim, step));
  for (Bits first : chosen.firsts)
    visit({window.getAddress(elements, first),
           chosen.vectorSize * view.elementBits,
           isActive & bounds.contains(elements, first)},
          getRegisters(first, vector));
}

static Lowered lowerLoad(LoadOp op, Operands<LoadOp> operands, Emitter &emitter,
                         const KernelLowering &kernel) {
  TileAccess tile(op, getScalar(operands.getMemref()),
                  getScalars(operands.getIndices()), emitter, kernel.analysis);
  Fragment fragment(emitter, op.getType().getElementType());
  auto load = [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    SmallVector<Value> fill =
        getFillWords(emitter, getScalar(operands.getFill()), access.bits);
    fragment.setWords(registers, emitLoad(emitter, access, fill));
  };
  return emitter.emitChoice(
      tile.canUseVectors(), Fragment::getPackedTypes(op.getType()),
      [&] {
        tile.forEachVector(load);
        return fragment.pack(op.getType());
      },
      [&] {
        tile.forEachElement(load);
        return fragment.pack(op.getType());
      });
}

static Lowered lowerStore(StoreOp op, Operands<StoreOp> operands,
                          Emitter &emitter, const KernelLowering &kernel) {
  TileAccess tile(op, getScalar(operands.getMemref()),
                  getScalars(operands.getIndices()), emitter, kernel.analysis);
  Fragment fragment =
      Fragment::unpack(emitter, op.getValue().getType(), operands.getValue());
  auto store = [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    emitStore(emitter, access, fragment.getWords(registers));
  };
  emitter.emitIf(
      tile.canUseVectors(), [&] { tile.forEachVector(store); },
      [&] { tile.forEachElement(store); });
  return done();
}

/// The access of `memref.load` or `memref.store`, which obey the same rule at
/// the edge as tiles do.
static FailureOr<MemoryAccess> getScalarAccess(Operation *op, Value memref,
                                               ValueRange indices,
                                               Emitter &emitter) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isStrided() || !type.getElementType().isIntOrIndexOrFloat() ||
      getStorageBits(type.getElementType()) % 8 != 0)
    return emitError(op->getLoc(), "cannot access ")
           << type << "; expected a strided memref of whole-byte numbers";
  GlobalWindow window(emitter, memref, indices, TileShape());
  Elements element(emitter, TileShape(), {}, emitter.i32(0));
  return MemoryAccess{window.getAddress(element, 0),
                      getStorageBits(type.getElementType()),
                      window.isInterior()};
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
  patterns.add(lowerLoad);
  patterns.add(lowerScalarLoad);
  patterns.add(lowerScalarStore);
  patterns.add(lowerStore);
}
