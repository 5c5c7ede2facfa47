//===- WindowAccess.cpp - A tile's accesses to global memory --------------===//

#include "WindowAccess.h"

#include "Atomics.h"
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

Int WindowAccess::isAligned(const GlobalAccessPlan &plan) {
  return plan.testsAlignment
             ? window.isAligned(plan.vectorSize * view.elementBits / 8)
             : emitter.i1(true);
}

Int WindowAccess::hasCleanEdges(const GlobalAccessPlan &plan) {
  if (plan.vectorSize == 1)
    return emitter.i1(true);
  unsigned dim = *view.contiguousDim;
  unsigned memrefDim = window.countLeadingDims() + dim;
  llvm::KnownBits ends =
      analysis.getKnownBits(op.getIndices()[memrefDim]) |
      analysis.getKnownMemref(op.getMemref()).sizes[memrefDim];
  if (ends.countMinTrailingZeros() >= llvm::Log2_32(plan.vectorSize))
    return emitter.i1(true);
  return ((bounds.low[dim] | bounds.count[dim]) & (plan.vectorSize - 1)).eq(0);
}

unsigned WindowAccess::getPartSize(const GlobalAccessPlan &plan) const {
  return view.elementBits < 8 ? std::min(plan.vectorSize, 32 / view.elementBits)
                              : plan.vectorSize;
}

WindowAccess::Places WindowAccess::getPlaces() {
  return getPlaces(threads.getThreads(), emitter.getThread());
}

WindowAccess::Places WindowAccess::getPlaces(const GlobalAccessPlan &plan,
                                             Int part) {
  BitMatrix map = threads.getThreads();
  Int index = emitter.getThread() | (part << map.size());
  for (unsigned step = getPartSize(plan); step < plan.vectorSize; step *= 2)
    map.append(view.shape.pack(*view.contiguousDim, step));
  return getPlaces(map, index);
}

WindowAccess::Places WindowAccess::getPlaces(const BitMatrix &map, Int index) {
  Bits chosen = rows ? view.shape.getMask(0) : 0;
  return {{emitter, view.shape, map, index},
          {emitter, view.shape,
           map.map([&](Bits column) { return column & ~chosen; }), index}};
}

MemoryAccess WindowAccess::getAccess(Places &places, Bits first,
                                     unsigned size) {
  Bits place = rows ? first & ~view.shape.getMask(0) : first;
  Int predicate = bounds.contains(places.placed, place);
  std::optional<Int> distance;
  if (rows) {
    unsigned dim = window.countLeadingDims();
    Int given = emitter.toBits(rows->get(view.shape.unpack(first, 0)));
    Int row = given.extend();
    distance = row * window.strides[dim];
    predicate = predicate & places.held.isElement(first) &
                (window.indices[dim] + row).ult(window.sizes[dim]);
    // The sum of two negative numbers of 64 bits may wrap into the array.
    if (given.getWidth() == 64)
      predicate = predicate & (window.indices[dim] & row).sge(0);
  }
  if (mask)
    predicate = predicate & emitter.wrap(mask->get(first));
  return window.getAccess(places.placed, place, size * view.elementBits,
                          predicate, distance);
}

SmallVector<Bits> WindowAccess::getVector(Bits first, unsigned size) const {
  SmallVector<Bits> registers = {first};
  for (unsigned index = 1; index < size; ++index)
    registers.push_back(first ^ view.shape.pack(*view.contiguousDim, index));
  return registers;
}

void WindowAccess::forEach(const GlobalAccessPlan &plan, Visitor visit) {
  Int isActive = emitter.isActive(plan.idleThreadBits);
  Places places = getPlaces();
  for (Bits first : plan.firsts) {
    MemoryAccess access = getAccess(places, first, plan.vectorSize);
    access.predicate = access.predicate & isActive;
    visit(access, getVector(first, plan.vectorSize));
  }
}

SmallVector<Value> WindowAccess::loadElements(const GlobalAccessPlan &plan,
                                              Bits first, ValueRange stale,
                                              Value fill) {
  SmallVector<Bits> registers = getVector(first, getPartSize(plan));
  // Each part pushes the oldest words out of the vector.
  auto loadPart = [&](Int part, ValueRange before) {
    Fragment fragment(emitter, op.getMemref().getType().getElementType());
    SmallVector<Value> outside = getFillWords(emitter, fill, view.elementBits);
    Places places = getPlaces(plan, part);
    for (Bits offset : registers)
      fragment.setWords(
          offset, emitLoad(emitter, getAccess(places, offset, 1), outside));
    SmallVector<Value> words = fragment.getWords(registers);
    SmallVector<Value> after = before.drop_front(words.size());
    after.append(words);
    return after;
  };
  return emitter.emitLoop(plan.vectorSize / registers.size(), stale, loadPart);
}

SmallVector<Value> WindowAccess::load(Value fill) {
  Type type = op.getLocal().getType();
  GlobalAccessPlan plan = planVectors(Direction::Load);
  Int aligned = isAligned(plan), clean = hasCleanEdges(plan);
  SmallVector<Value> outside =
      getFillWords(emitter, fill, plan.vectorSize * view.elementBits);

  Fragment fragment(emitter, op.getMemref().getType().getElementType());
  SmallVector<Int> wasLoaded;
  Places places = getPlaces();
  forEach(plan, [&](MemoryAccess access, ArrayRef<Bits> registers) {
    access.predicate = access.predicate & aligned;
    if (clean.getConstant() != 1)
      access.predicate =
          access.predicate & getAccess(places, registers.back(), 1).predicate;
    wasLoaded.push_back(access.predicate);
    fragment.setWords(registers, emitLoad(emitter, access, outside));
  });

  // A branch for each vector keeps this cold path from loading all elements at
  // once, which would set the whole kernel's register count.
  auto repair = [&] {
    for (auto [first, isDone] : llvm::zip_equal(plan.firsts, wasLoaded)) {
      SmallVector<Bits> registers = getVector(first, plan.vectorSize);
      SmallVector<Value> words = fragment.getWords(registers);
      fragment.setWords(
          registers,
          emitter.emitChoice(
              isDone, ValueRange(words).getTypes(), [&] { return words; },
              [&] { return loadElements(plan, first, words, fill); }));
    }
    return fragment.pack(type);
  };
  return emitter.emitChoice(
      aligned & clean, Fragment::getPackedTypes(type),
      [&] { return fragment.pack(type); }, repair);
}

void WindowAccess::storeByte(Places &places, ArrayRef<Bits> registers,
                             Int isActive, const Fragment &fragment) {
  SmallVector<MemoryAccess, 4> parts;
  for (Bits offset : registers)
    parts.push_back(getAccess(places, offset, 1));
  Int isWhole = parts.front().bitOffset.eq(0);
  for (const MemoryAccess &part : parts)
    isWhole = isWhole & part.predicate;
  emitStore(emitter, {parts.front().address, 8, isActive & isWhole},
            fragment.getWords(registers));
  for (auto [part, offset] : llvm::zip_equal(parts, registers)) {
    part.predicate = part.predicate & isActive & (isWhole ^ 1);
    emitStore(emitter, part, fragment.getWords(offset));
  }
}

void WindowAccess::storeVectors(const GlobalAccessPlan &plan,
                                const Fragment &fragment) {
  forEach(plan, [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    emitStore(emitter, access, fragment.getWords(registers));
  });
}

void WindowAccess::storePacked(const GlobalAccessPlan &plan,
                               const Fragment &fragment) {
  unsigned perByte = 8 / view.elementBits;
  unsigned partSize = std::max(getPartSize(plan), perByte);
  unsigned size = std::max(plan.vectorSize, perByte);
  Int isActive = emitter.isActive(plan.idleThreadBits);
  emitter.emitLoop(size / partSize, [&](Int part) {
    Places places = getPlaces(plan, part);
    for (Bits first : plan.firsts) {
      if (view.shape.unpack(first, *view.contiguousDim) % size != 0)
        continue;
      SmallVector<Value> words = fragment.getWords(getVector(first, size));
      Value word = words.front();
      for (auto [index, next] : llvm::drop_begin(llvm::enumerate(words)))
        word = emitter.select(part.eq(index), next, word);

      SmallVector<Bits> registers = getVector(first, partSize);
      Fragment chosen(emitter, fragment.getElementType());
      chosen.setWords(registers, word);
      for (unsigned index = 0; index < partSize; index += perByte)
        storeByte(places, ArrayRef(registers).slice(index, perByte), isActive,
                  chosen);
    }
  });
}

void WindowAccess::store(const Fragment &fragment) {
  GlobalAccessPlan plan = planVectors(Direction::Store);
  auto storeAnywhere = [&] {
    if (view.elementBits < 8 && view.contiguousDim &&
        holdsVectors(threads, *view.contiguousDim, 8 / view.elementBits))
      storePacked(plan, fragment);
    else
      storeVectors(planElements(Direction::Store), fragment);
  };
  if (plan.vectorSize == 1)
    return storeAnywhere();
  emitter.emitIf(
      isAligned(plan) & hasCleanEdges(plan),
      [&] { storeVectors(plan, fragment); }, storeAnywhere);
}

void WindowAccess::combine(const Fragment &fragment, StringRef reduction) {
  auto emit = [&](const MemoryAccess &access, ArrayRef<Bits> registers) {
    Value term = fragment.get(registers.front());
    emitter.emitIf(access.predicate, [&] {
      emitAtomic(emitter, reduction, access.address, term);
    });
  };
  forEach(planElements(Direction::Store), emit);
}
