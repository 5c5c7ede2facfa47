//===- Shapes.cpp - Lowers iota, broadcast and reshape --------------------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Reshape.h"

using namespace mlir;
using namespace tile;

static Lowered lowerIota(IotaOp op, Operands<IotaOp>, Emitter &emitter,
                         const KernelLowering &) {
  ThreadLayout layout = getThreadLayout(op.getType());
  Elements elements(emitter, layout.shape, layout.getThreads(),
                    emitter.getThread());
  Fragment fragment(emitter, op.getType().getElementType());
  llvm::DenseMap<Value, Value> converted;
  for (Bits offset : layout.getLiveRegisters()) {
    Int index = elements.getIndex(op.getDim(), offset);
    Value &element = converted[index];
    if (!element)
      element = emitter.fromBits(index, fragment.getElementType());
    fragment.set(offset, element);
  }
  return fragment.pack(op.getType());
}

static Lowered lowerBroadcast(BroadcastOp op, Operands<BroadcastOp> operands,
                              Emitter &emitter, const KernelLowering &) {
  Type type = op.getSource().getType();
  ThreadLayout from = getThreadLayout(type), to = getThreadLayout(op.getType());
  if (!haveSameRegisters(from, getBroadcastSource(to, from.shape)))
    return reportUnprepared(op, "its source lies in other threads",
                            "tile-expand-conversions");
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  Fragment result(emitter, source.getElementType());
  for (Bits offset : to.getLiveRegisters())
    result.copy(offset, source,
                getBroadcastCoordinate(to.shape, offset, from.shape));
  return result.pack(op.getType());
}

/// Calls `visit` for each register with its element's place in `scratch`, where
/// the tile lies in row-major order. The predicate is false for excess.
static void
forEachPlace(Emitter &emitter, const ThreadLayout &layout,
             const Buffer &scratch, unsigned bits,
             llvm::function_ref<void(MemoryAccess, Bits offset)> visit) {
  Elements elements(emitter, layout.shape, layout.getThreads(),
                    emitter.getThread());
  for (Bits offset : layout.getLiveRegisters()) {
    Int isElement = elements.isElement(offset);
    Int place = emitter.wrap(emitter.select(
        isElement, elements.getRowMajorIndex(offset), emitter.i32(0)));
    visit({emitter.advance(scratch.base, place * (bits / 8)), bits, isElement,
           scratch.name},
          offset);
  }
}

static Lowered lowerReshape(ReshapeOp op, Operands<ReshapeOp> operands,
                            Emitter &emitter, const KernelLowering &kernel) {
  Type type = op.getSource().getType();
  ThreadLayout from = getThreadLayout(type), to = getThreadLayout(op.getType());
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  std::optional<ThreadLayout> inPlace = getReshapedLayout(from, to.shape);
  if (inPlace && haveSameRegisters(*inPlace, to) && !op.getScratch())
    return source.pack(op.getType());

  unsigned bits = std::max(getStorageBits(source.getElementType()), 8u);
  FailureOr<Buffer> scratch = kernel.getScratch(
      op, operands.getScratch(), getReshapeScratchBytes(to.shape, bits));
  if (failed(scratch))
    return failure();
  emitter.emitIf(emitter.isActive(from.getReplicaThreadBits()), [&] {
    forEachPlace(emitter, from, *scratch, bits,
                 [&](MemoryAccess access, Bits offset) {
                   emitStore(emitter, access, source.getWords(offset));
                 });
  });
  emitter.barrier();
  Fragment result(emitter, source.getElementType());
  forEachPlace(emitter, to, *scratch, bits,
               [&](MemoryAccess access, Bits offset) {
                 access.predicate = emitter.i1(true);
                 result.setWords(offset, emitLoad(emitter, access));
               });
  return result.pack(op.getType());
}

void tile::populateShapePatterns(LoweringPatterns &patterns) {
  patterns.add(lowerBroadcast);
  patterns.add(lowerIota);
  patterns.add(lowerReshape);
}
