//===- ThreadLayout.cpp - How a tile is spread over threads ---------------===//

#include "tile/Layout/ThreadLayout.h"

#include "tile/Layout/Subspace.h"

using namespace tile;

bool ThreadLayout::coversShape() const {
  return registers.concat(getThreads()).getRank() == shape.getNumBits();
}

/// Calls `visit` on each live register in order, until it returns false.
static void forEachLiveRegister(const ThreadLayout &layout,
                                function_ref<bool(Bits)> visit) {
  // The least index that any thread gives a register along a dimension is its
  // offset reduced by the span of the threads there.
  const TileShape &shape = layout.shape;
  Subspace threadSpans;
  for (Bits column : layout.getThreads())
    for (unsigned dim = 0; dim < shape.getRank(); ++dim)
      threadSpans.insert(column & shape.getMask(dim));

  BitMatrix distinct = layout.registers.dropRedundantColumns();
  for (Bits index = 0; index < bit(distinct.size()); ++index) {
    Bits offset = distinct.apply(index);
    if (shape.contains(threadSpans.reduce(offset)) && !visit(offset))
      return;
  }
}

SmallVector<Bits> ThreadLayout::getLiveRegisters() const {
  if (!shape.hasExcess())
    return registers.dropRedundantColumns().enumerate();
  SmallVector<Bits> offsets;
  forEachLiveRegister(*this, [&](Bits offset) {
    offsets.push_back(offset);
    return true;
  });
  return offsets;
}

uint64_t ThreadLayout::countLiveRegisters(uint64_t limit) const {
  if (!shape.hasExcess())
    return bit(registers.getRank());
  uint64_t count = 0;
  forEachLiveRegister(*this, [&](Bits) { return ++count <= limit; });
  return count;
}

Bits ThreadLayout::getReplicaThreadBits() const {
  BitMatrix distinct = registers.dropRedundantColumns();
  return distinct.concat(getThreads()).getRedundantColumns() >> distinct.size();
}

ThreadLayout ThreadLayout::permute(ArrayRef<int64_t> order) const {
  TileShape permuted = shape.permute(order);
  auto move = [&](Bits coordinate) {
    Bits result = 0;
    for (auto [dim, source] : llvm::enumerate(order))
      result |= permuted.pack(dim, shape.unpack(coordinate, source));
    return result;
  };
  return {permuted, registers.map(move), lanes.map(move), warps.map(move)};
}
