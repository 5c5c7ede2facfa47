//===- WindowAccess.cpp - A tile's accesses to global memory --------------===//

#include "WindowAccess.h"

#include "Patterns.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Reshape.h"

using namespace mlir;
using namespace tile;

LogicalResult WindowAccess::check(GlobalAccessOp op) {
  auto masked = dyn_cast<MaskedAccessOp>(*op);
  if (!masked)
    return success();
  auto suits = [](Value tile, const ThreadLayout &layout) {
    return !tile || haveSameRegisters(getThreadLayout(tile.getType()), layout);
  };
  ThreadLayout threads = getThreadLayout(op.getLocal().getType());
  if (suits(masked.getRowTile(), getRowsLayout(threads)) &&
      suits(masked.getMaskTile(), threads))
    return success();
  return reportUnprepared(op, "its rows or mask lie in other threads",
                          "tile-expand-conversions");
}

/// What the operand `value` of `op` was lowered to.
static ValueRange findLowered(Operation *op, ArrayRef<ValueRange> operands,
                              Value value) {
  return operands[llvm::find(op->getOperands(), value) - op->operand_begin()];
}

WindowAccess::WindowAccess(GlobalAccessOp op, ArrayRef<ValueRange> operands,
                           Emitter &emitter, const KernelAnalysis &analysis)
    : op(op), emitter(emitter), analysis(analysis),
      threads(getThreadLayout(op.getLocal().getType())),
      view(analysis.getGlobalView(op)),
      window(emitter, findLowered(op, operands, op.getMemref()).front(),
             getScalars(operands.slice(op.getIndices().getBeginOperandIndex(),
                                       op.getIndices().size())),
             view.shape),
      bounds(window.getBounds()) {
  auto masked = dyn_cast<MaskedAccessOp>(*op);
  if (!masked)
    return;
  auto unpack = [&](Value tile) {
    return Fragment::unpack(emitter, tile.getType(),
                            findLowered(op, operands, tile));
  };
  if (Value tile = masked.getMaskTile())
    mask = unpack(tile);
  if (Value tile = masked.getRowTile()) {
    // Each chosen row is tested by itself.
    rows = unpack(tile);
    bounds.low.front() = emitter.i32(0);
    bounds.count.front() = emitter.i32(1);
  }
}

GlobalAccessPlan WindowAccess::planVectors(Direction direction) const {
  GlobalAccessPlan plan = planGlobalAccess(threads, view, direction);
  // A vector has one predicate, so its mask must be one value.
  for (unsigned size = 1; mask && size < plan.vectorSize; size *= 2) {
    Bits step = view.shape.pack(*view.contiguousDim, size);
    if (llvm::any_of(threads.getLiveRegisters(), [&](Bits offset) {
          return mask->get(offset) != mask->get(offset ^ step);
        }))
      return planGlobalAccess(threads, view, direction, size);
  }
  return plan;
}

Int WindowAccess::testVectors(const GlobalAccessPlan &plan) {
  Int result = emitter.i1(true);
  if (plan.vectorSize == 1)
    return result;
  if (plan.testsAlignment)
    result = window.isAligned(plan.vectorSize * view.elementBits / 8);

  unsigned dim = *view.contiguousDim;
  unsigned memrefDim = window.countLeadingDims() + dim;
  llvm::KnownBits ends =
      analysis.getKnownBits(op.getIndices()[memrefDim]) |
      analysis.getKnownMemref(op.getMemref()).sizes[memrefDim];
  if (ends.countMinTrailingZeros() >= llvm::Log2_32(plan.vectorSize))
    return result;
  return result &
         ((bounds.low[dim] | bounds.count[dim]) & (plan.vectorSize - 1)).eq(0);
}

void WindowAccess::forEach(const GlobalAccessPlan &plan, Visitor visit) {
  BitMatrix vector;
  for (unsigned step = 1; step < plan.vectorSize; step *= 2)
    vector.append(view.shape.pack(*view.contiguousDim, step));
  Int isActive = emitter.isActive(plan.idleThreadBits);

  // Where rows are chosen, the window gives the place within a row.
  Bits kept = rows ? ~view.shape.getMask(0) : ~Bits(0);
  Elements held(emitter, view.shape, threads.getThreads(), emitter.getThread());
  Elements placed(emitter, view.shape,
                  held.map.map([&](Bits column) { return column & kept; }),
                  held.index);
  for (Bits first : plan.firsts) {
    MemoryAccess access{window.getAddress(placed, first & kept),
                        plan.vectorSize * view.elementBits,
                        isActive & bounds.contains(placed, first & kept)};
    if (rows) {
      unsigned dim = window.countLeadingDims();
      Int row = emitter.toBits(rows->get(view.shape.unpack(first, 0))).extend();
      access.address = emitter.advance(
          access.address, row * (window.strides[dim] * (view.elementBits / 8)));
      access.predicate = access.predicate & held.isElement(first) &
                         (window.indices[dim] + row).ult(window.sizes[dim]);
    }
    if (mask)
      access.predicate = access.predicate & emitter.wrap(mask->get(first));
    visit(access, getRegisters(first, vector));
  }
}

SmallVector<Value> WindowAccess::load(Value fill) {
  auto type = cast<ShapedType>(op.getLocal().getType());
  auto emit = [&](const GlobalAccessPlan &plan) {
    Fragment fragment(emitter, type.getElementType());
    SmallVector<Value> outside =
        getFillWords(emitter, fill, plan.vectorSize * view.elementBits);
    forEach(plan, [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
      fragment.setWords(registers, emitLoad(emitter, access, outside));
    });
    return fragment.pack(type);
  };
  GlobalAccessPlan plan = planVectors(Direction::Load);
  return emitter.emitChoice(
      testVectors(plan), Fragment::getPackedTypes(type),
      [&] { return emit(plan); },
      [&] { return emit(planElements(Direction::Load)); });
}

void WindowAccess::store(const Fragment &fragment) {
  auto emit = [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    emitStore(emitter, access, fragment.getWords(registers));
  };
  GlobalAccessPlan plan = planVectors(Direction::Store);
  emitter.emitIf(
      testVectors(plan), [&] { forEach(plan, emit); },
      [&] { forEach(planElements(Direction::Store), emit); });
}

void WindowAccess::add(const Fragment &fragment) {
  bool isFloat = isa<FloatType>(fragment.getElementType());
  auto emit = [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    Value term = fragment.get(registers.front());
    emitter.emitIf(access.predicate, [&] {
      emitter.create<LLVM::AtomicRMWOp>(
          isFloat ? LLVM::AtomicBinOp::fadd : LLVM::AtomicBinOp::add,
          access.address, isFloat ? term : Value(emitter.toBits(term)),
          LLVM::AtomicOrdering::monotonic, /*syncscope=*/"device");
    });
  };
  forEach(planElements(Direction::Store), emit);
}
