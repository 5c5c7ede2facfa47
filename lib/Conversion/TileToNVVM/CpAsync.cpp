//===- CpAsync.cpp - Lowers cp.async and copy groups ----------------------===//
//
// A copy has up to three paths, chosen by the whole block: an interior window
// takes unrolled copies with no tests; one at the edge takes a loop of copies
// that zero-fill; and one that cp.async cannot serve takes plain accesses.
//
//===----------------------------------------------------------------------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "PlainCopy.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tile;

namespace {
struct Copy {
  void emitInterior() const;
  void emitEdge(const GlobalWindow::Bounds &bounds) const;
  void emitInstruction(Value destination, Value source,
                       Value sourceBytes = {}) const;

  unsigned getVectorBytes() const {
    return plan.access.vectorSize * buffer.view.elementBits / 8;
  }

  Emitter &emitter;
  const CopyPlan &plan;
  const ThreadLayout &threads;
  const GlobalWindow &window;
  const Buffer &buffer;
  /// The dimension that vectors run along.
  unsigned dim;
};
} // namespace

void Copy::emitInstruction(Value destination, Value source,
                           Value sourceBytes) const {
  nameBuffer(emitter.create<NVVM::CpAsyncOp>(
                 destination, source, getVectorBytes(),
                 plan.bypassesL1 ? NVVM::LoadCacheModifierKind::CG
                                 : NVVM::LoadCacheModifierKind::CA,
                 sourceBytes),
             buffer.name);
}

void Copy::emitInterior() const {
  emitter.emitIf(emitter.isActive(plan.access.idleThreadBits), [&] {
    Elements elements(emitter, threads.shape, threads.getThreads(),
                      emitter.getThread());
    SharedAddresses addresses(buffer, elements);
    for (Bits first : plan.access.firsts) {
      Value destination = addresses.get(first);
      Value source = window.getAddress(elements, first);
      emitter.emitIf(elements.isElement(first),
                     [&] { emitInstruction(destination, source); });
    }
  });
}

void Copy::emitEdge(const GlobalWindow::Bounds &bounds) const {
  unsigned size = plan.access.vectorSize;
  forEachHeldVector(emitter, threads, dim, size, [&](Elements &vector) {
    // Vectors are aligned in the tile, so the one that is cut keeps the rest.
    Int end = bounds.low[dim] + bounds.count[dim];
    Value kept = emitter.select((vector.getIndex(dim, 0) + size).sle(end),
                                emitter.i32(size), end & (size - 1));
    Value bytes = emitter.select(
        bounds.contains(vector, 0),
        emitter.wrap(kept) * (buffer.view.elementBits / 8), emitter.i32(0));
    Value destination = SharedAddresses(buffer, vector).get(0);
    Value source = window.getAddress(vector, 0);
    emitter.emitIf(vector.isElement(0),
                   [&] { emitInstruction(destination, source, bytes); });
  });
}

static Lowered lowerCpAsync(CpAsyncOp op, Operands<CpAsyncOp> operands,
                            Emitter &emitter, const KernelLowering &kernel) {
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getBuffer(), operands.getBuffer());
  if (failed(buffer))
    return failure();
  CopyPlan plan = cantFail(planCopy(op, kernel.analysis));
  ThreadLayout threads = getCopyThreads(op, kernel.analysis);
  GlobalWindow window(emitter, getScalar(operands.getMemref()),
                      getScalars(operands.getIndices()), threads.shape);
  Value fill = getScalar(operands.getFill());
  auto emitPlain = [&] {
    emitPlainCopy(emitter, Direction::Load, threads, window, *buffer, fill);
  };
  if (!plan.isAsync) {
    emitPlain();
    return done();
  }

  unsigned dim = kernel.analysis.getGlobalView(op).contiguousDim.value_or(0);
  Copy copy{emitter, plan, threads, window, *buffer, dim};
  Int isAligned = plan.access.testsAlignment
                      ? window.isAligned(copy.getVectorBytes())
                      : emitter.i1(true);
  auto emitSlow = [&] {
    // cp.async fills the end of a vector, and never its start.
    GlobalWindow::Bounds bounds = window.getBounds();
    unsigned size = plan.access.vectorSize;
    Value index = op.getIndices().take_back(threads.shape.getRank())[dim];
    Int startsWhole =
        kernel.analysis.getKnownBits(index).countMinTrailingZeros() >=
                llvm::Log2_32(size)
            ? emitter.i1(true)
            : (bounds.low[dim] & (size - 1)).eq(0);
    emitter.emitIf(
        isAligned & startsWhole & isZeroFill(emitter, fill),
        [&] { copy.emitEdge(bounds); }, emitPlain);
  };
  emitter.emitIf(
      isAligned & window.isInterior(), [&] { copy.emitInterior(); }, emitSlow);
  return done();
}

static Lowered lowerCommit(CommitGroupOp op, Operands<CommitGroupOp>,
                           Emitter &emitter, const KernelLowering &) {
  if (op.getKind() == CopyGroup::CpAsync)
    emitter.create<NVVM::CpAsyncCommitGroupOp>();
  else
    emitter.emitIf(emitter.isFirstThread(),
                   [&] { emitter.create<NVVM::CpAsyncBulkCommitGroupOp>(); });
  return done();
}

static Lowered lowerWait(WaitGroupOp op, Operands<WaitGroupOp>,
                         Emitter &emitter, const KernelLowering &) {
  if (op.getKind() == CopyGroup::CpAsync)
    emitter.create<NVVM::CpAsyncWaitGroupOp>(op.getPending());
  else
    emitter.emitIf(emitter.isFirstThread(), [&] {
      emitter.create<NVVM::CpAsyncBulkWaitGroupOp>(op.getPending(), UnitAttr());
    });
  return done();
}

void tile::populateCpAsyncPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerCommit);
  patterns.add(lowerCpAsync);
  patterns.add(lowerWait);
}
