//===- AccessCost.cpp - What a global access weighs in a choice -----------===//
//
// A tile that is transposed between memory and memory can skip the conversion
// if its warps move only part of each line. On an H100 that is 7% slower than a
// trip through shared memory, which hides behind the time of global memory.
// Elsewhere parts of lines are not charged for: slices ask for them, and next
// to a dot the trip would not hide.
//
//===----------------------------------------------------------------------===//

#include "AccessCost.h"

#include "tile/Hardware/Target.h"

using namespace mlir;
using namespace tile;

static constexpr Cost kPartialLineCost = 4;

/// Whether a transpose takes or made `tile`, a few elementwise steps apart.
static bool meetsTranspose(Value tile, bool looksAtUsers, unsigned depth = 6) {
  auto meets = [&](Operation *op) {
    if (!op || isa<TransposeOp>(op))
      return op != nullptr;
    return depth > 0 &&
           (isa<ConvertLayoutOp>(op) || op->hasTrait<OpTrait::Elementwise>()) &&
           meetsTranspose(looksAtUsers ? op->getResult(0) : op->getOperand(0),
                          looksAtUsers, depth - 1);
  };
  return looksAtUsers ? llvm::any_of(tile.getUsers(), meets)
                      : meets(tile.getDefiningOp());
}

Cost tile::detail::weighAccess(GlobalAccessOp op,
                               const GlobalAccessPlan &plan) {
  int64_t partialLines =
      plan.lines - llvm::divideCeil(plan.sectors, kLineBytes / kSectorBytes);
  if (partialLines == 0 ||
      !meetsTranspose(op.getLocal(), /*looksAtUsers=*/op->getNumResults() > 0))
    return plan.getCost();
  return plan.getCost() + kPartialLineCost * partialLines;
}
