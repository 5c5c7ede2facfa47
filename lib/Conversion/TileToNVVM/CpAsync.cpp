//===- CpAsync.cpp - Lowers copies by cp.async ----------------------------===//
//
// A copy is one instruction for each vector, with no branch around them, so
// that ptxas can spread them among the dots of a loop. Outside the memref they
// read no bytes and fill with zeros. Where cp.async may not serve, the whole
// block tests that and falls back to plain accesses.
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
  void emit(Int condition) const;
  void emitVector(Elements &elements, Bits first, SharedAddresses &addresses,
                  Int predicate) const;
  Int isInside(Elements &elements, Bits first) const;
  Value getBytesInside(Elements &elements, Bits first) const;

  unsigned getVectorBytes() const {
    return plan.access.vectorSize * buffer.view.elementBits / 8;
  }

  Emitter &emitter;
  const CopyPlan &plan;
  const ThreadLayout &threads;
  const GlobalWindow &window;
  const GlobalWindow::Bounds &bounds;
  const Buffer &buffer;
  /// The dimension that vectors run along.
  unsigned dim;
  /// Whether the memref's end is known to cut through no vector.
  bool endsWhole;
};
} // namespace

/// Whether the vector at `first` starts inside the memref.
Int Copy::isInside(Elements &elements, Bits first) const {
  Bits varying = 0;
  for (Bits other : plan.access.firsts)
    varying |= other;
  Int result = bounds.hasLeading;
  for (unsigned axis : llvm::seq(threads.shape.getRank())) {
    // The bounds take long to compute, and pay only if many tests share them.
    Int index = elements.getIndex(axis, first);
    unsigned whole = window.countLeadingDims() + axis;
    result =
        result & (llvm::popcount(varying & threads.shape.getMask(axis)) <= 1
                      ? (window.indices[whole] + index.resize(64))
                            .ult(window.sizes[whole])
                      : (index - bounds.low[axis]).ult(bounds.count[axis]));
  }
  return result;
}

/// How much of such a vector lies inside.
Value Copy::getBytesInside(Elements &elements, Bits first) const {
  Value all = emitter.i32(getVectorBytes());
  if (endsWhole)
    return all;
  // Vectors are aligned in the tile, so the one that is cut keeps the rest.
  unsigned size = plan.access.vectorSize;
  Int end = bounds.low[dim] + bounds.count[dim];
  return emitter.select(
      (elements.getIndex(dim, first) + size).sle(end), all,
      toByteOffset(emitter, end & (size - 1), buffer.view.elementBits));
}

void Copy::emitVector(Elements &elements, Bits first,
                      SharedAddresses &addresses, Int predicate) const {
  Value source = window.getAddress(elements, first);
  Int inside = isInside(elements, first);
  Value bytes =
      emitter.select(inside, getBytesInside(elements, first), emitter.i32(0));
  if (predicate.getConstant() == 1)
    return nameBuffer(emitter.create<NVVM::CpAsyncOp>(
                          addresses.get(first), source, getVectorBytes(),
                          plan.bypassesL1 ? NVVM::LoadCacheModifierKind::CG
                                          : NVVM::LoadCacheModifierKind::CA,
                          bytes),
                      buffer.name);

  // In place of the bytes, a predicate may say to read none of them.
  auto [base, offset] = addresses.getParts(first);
  nameBuffer(
      emitter.emitPTX(
          PtxEffect::WritesMemory, Type(),
          formatv("@$3 cp.async.{0}.shared.global [$0+{1}], [$1], {2}, $2;",
                  plan.bypassesL1 ? "cg" : "ca", offset, getVectorBytes()),
          endsWhole ? "r,l,b,b" : "r,l,r,b",
          {base, source, endsWhole ? Value(inside ^ 1) : bytes, predicate}),
      buffer.name);
}

void Copy::emit(Int condition) const {
  condition = condition & emitter.isActive(plan.access.idleThreadBits);
  Elements elements(emitter, threads.shape, threads.getThreads(),
                    emitter.getThread());
  SharedAddresses addresses(buffer, elements);
  for (Bits first : plan.access.firsts)
    emitVector(elements, first, addresses,
               condition & elements.isElement(first));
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
  Int condition = op.getCondition()
                      ? emitter.wrap(getScalar(operands.getCondition()))
                      : emitter.i1(true);
  auto emitPlain = [&] {
    emitter.emitIf(condition, [&] {
      emitPlainCopyIn(emitter, threads, window, *buffer, fill);
    });
  };
  if (!plan.isAsync) {
    emitPlain();
    return done();
  }

  unsigned size = plan.access.vectorSize;
  auto isWhole = [&](const llvm::KnownBits &elements) {
    return elements.countMinTrailingZeros() >= llvm::Log2_32(size);
  };
  unsigned dim = kernel.analysis.getGlobalView(op).contiguousDim.value_or(0);
  unsigned memrefDim = window.countLeadingDims() + dim;
  bool startsWhole =
      isWhole(kernel.analysis.getKnownBits(op.getIndices()[memrefDim]));
  bool endsWhole =
      startsWhole &&
      isWhole(kernel.analysis.getKnownMemref(op.getMemref()).sizes[memrefDim]);
  GlobalWindow::Bounds bounds = window.getBounds();
  Copy copy{emitter, plan, threads, window, bounds, *buffer, dim, endsWhole};

  // cp.async fills the end of a vector, never its start, and only with zeros.
  Int canFill = isZeroFill(emitter, fill);
  if (!startsWhole)
    canFill = canFill & (bounds.low[dim] & (size - 1)).eq(0);
  // It keeps only whole bytes.
  if (unsigned perByte = 8 / buffer->view.elementBits;
      perByte > 1 && !endsWhole)
    canFill = canFill & (bounds.count[dim] & (perByte - 1)).eq(0);
  Int canServe = canFill | window.isInterior();
  if (plan.access.testsAlignment)
    canServe = canServe & window.isAligned(copy.getVectorBytes());
  emitter.emitIf(canServe, [&] { copy.emit(condition); }, emitPlain);
  return done();
}

void tile::populateCpAsyncPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerCpAsync);
}
