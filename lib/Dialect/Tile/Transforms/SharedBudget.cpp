//===- SharedBudget.cpp - The shared memory that scratch may take ---------===//

#include "SharedBudget.h"

#include "KernelRules.h"

#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// More scratch than this saves little and costs occupancy.
constexpr unsigned kMaxScratchBytes = 32768;

/// What mbarriers and the alignment of swizzled buffers may take besides.
constexpr int64_t kSlackBytes = 1024;

void SharedBudget::number(Operation *op) {
  unsigned first = positions.size();
  positions[op] = {};
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      number(&nested);
  positions[op] = {first, positions.size() - 1};
}

/// The last position at which `user` keeps `allocation` alive.
unsigned SharedBudget::findEnd(AllocOp allocation, Operation *user) const {
  Block *block = allocation->getBlock();
  Operation *ancestor = block->findAncestorOpInBlock(*user);
  return positions.at(ancestor ? ancestor : &block->back()).last;
}

SharedBudget::SharedBudget(Operation *kernel, const KernelAnalysis &analysis,
                           const Target &target) {
  number(kernel);
  DenseMap<Operation *, unsigned> ends;
  kernel->walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (!isa<SharedType>(operand.getType()))
        continue;
      for (BufferSource &source : analysis.getSources(operand)) {
        unsigned &end = ends[source.allocation];
        end = std::max(end, findEnd(source.allocation, op));
        if (isa<AsyncCopyOp, AsyncStoreOp>(op))
          for (Operation *taker : op->getUsers())
            end = std::max(end, findEnd(source.allocation, taker));
      }
    }
  });

  freeBytes.resize(positions.size() + 1);
  freeBytes[0] = target.sharedBytesPerBlock - kSlackBytes;
  for (auto [op, end] : ends) {
    auto allocation = cast<AllocOp>(op);
    int64_t bytes =
        llvm::alignTo(getSharedLayout(allocation.getType()).getSize() *
                          getElementBits(allocation) / 8,
                      kLineBytes);
    freeBytes[positions.at(op).first] -= bytes;
    freeBytes[end + 1] += bytes;
  }
  std::partial_sum(freeBytes.begin(), freeBytes.end(), freeBytes.begin());
}

unsigned SharedBudget::getFreeBytes(Operation *op) const {
  while (!positions.contains(op))
    op = op->getNextNode();
  return std::max<int64_t>(freeBytes[positions.at(op).first], 0);
}

unsigned SharedBudget::getScratchBytes(Operation *op) const {
  return std::min(getFreeBytes(op), kMaxScratchBytes);
}
