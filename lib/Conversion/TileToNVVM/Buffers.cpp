//===- Buffers.cpp - Lowers buffers, views and their accesses -------------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static Lowered lowerAlloc(AllocOp op, Operands<AllocOp>, Emitter &emitter,
                          const KernelLowering &kernel) {
  if (!op.getOffset())
    return reportUnprepared(op, "it has no offset", "tile-allocate-shared");
  Value memory = emitter.create<LLVM::AddressOfOp>(
      emitter.getPointerType(kSharedSpace), kernel.sharedMemory);
  SmallVector<Value> values(1 + kMaxRank, emitter.i32(0));
  values.front() = emitter.advance(memory, emitter.i32(*op.getOffset()));
  return values;
}

/// The view of `op`'s source that starts `offsets` into its first dimensions.
static Lowered moveOrigin(Operation *op, ValueRange source,
                          ArrayRef<OpFoldResult> offsets, Emitter &emitter,
                          const KernelLowering &kernel) {
  FailureOr<Buffer> buffer = kernel.getBuffer(op, op->getOperand(0), source);
  if (failed(buffer))
    return failure();
  const Window &window = buffer->view.window;
  SmallVector<Value> values = source;
  for (auto [offset, dim, step] : llvm::zip(offsets, window.dims, window.steps))
    values[1 + dim] = emitter.wrap(values[1 + dim]) +
                      emitter.fromIndex(offset).resize(32) * step;
  return values;
}

static Lowered lowerStage(StageOp op, Operands<StageOp> operands,
                          Emitter &emitter, const KernelLowering &kernel) {
  return moveOrigin(op, operands.getSource(), {getScalar(operands.getIndex())},
                    emitter, kernel);
}

static Lowered lowerSubview(SubviewOp op, Operands<SubviewOp> operands,
                            Emitter &emitter, const KernelLowering &kernel) {
  return moveOrigin(op, operands.getSource(),
                    getMixedValues(op.getStaticOffsets(),
                                   getScalars(operands.getOffsets()),
                                   op.getContext()),
                    emitter, kernel);
}

static Lowered lowerLocalLoad(LocalLoadOp op, Operands<LocalLoadOp> operands,
                              Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getBuffer(), operands.getBuffer());
  if (failed(buffer))
    return failure();
  Fragment fragment(emitter, op.getType().getElementType());
  emitSharedLoad(emitter,
                 planSharedAccess(getThreadLayout(op.getType()), buffer->view,
                                  Direction::Load, kernel.target),
                 *buffer, fragment);
  return fragment.pack(op.getType());
}

/// Writes the window at `from` an element at a time, since the window may cut
/// through any vector.
static void storeWindow(Emitter &emitter, const ThreadLayout &threads,
                        const Fragment &fragment, ArrayRef<int64_t> from,
                        const Buffer &buffer) {
  const TileShape &window = buffer.view.window.shape;
  Elements held(emitter, threads.shape, threads.getThreads(),
                emitter.getThread());
  Int isActive = emitter.isActive(threads.getReplicaThreadBits());
  Bits reach = held.map.getSupport();
  for (Bits offset : threads.getLiveRegisters()) {
    if (llvm::any_of(llvm::seq(window.getRank()), [&](unsigned dim) {
          return threads.shape.unpack(offset | reach, dim) < from[dim] ||
                 threads.shape.unpack(offset & ~reach, dim) >=
                     from[dim] + window[dim];
        }))
      continue;
    Int isInside = isActive;
    Int coordinate = emitter.i32(0);
    for (unsigned dim : llvm::seq(window.getRank())) {
      Int index = held.getIndex(dim, offset) - from[dim];
      isInside = isInside & index.ult(window[dim]);
      coordinate = coordinate | (index << window.getShift(dim));
    }
    Elements element(emitter, window, BitMatrix::identity(window.getNumBits()),
                     coordinate);
    emitStore(emitter,
              SharedAddresses(buffer, element)
                  .getAccess(0, buffer.view.elementBits, isInside),
              fragment.getWords(offset));
  }
}

static Lowered lowerLocalStore(LocalStoreOp op, Operands<LocalStoreOp> operands,
                               Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getBuffer(), operands.getBuffer());
  if (failed(buffer))
    return failure();
  Type type = op.getValue().getType();
  ThreadLayout threads = getThreadLayout(type);
  Fragment fragment = Fragment::unpack(emitter, type, operands.getValue());
  if (threads.shape != buffer->view.window.shape)
    storeWindow(emitter, threads, fragment, *op.getFrom(), *buffer);
  else
    emitSharedStore(emitter,
                    planSharedAccess(threads, buffer->view, Direction::Store,
                                     kernel.target),
                    *buffer, fragment);
  return done();
}

void tile::populateBufferPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerAlloc);
  patterns.add(lowerLocalLoad);
  patterns.add(lowerLocalStore);
  patterns.add(lowerStage);
  patterns.add(lowerSubview);
}
