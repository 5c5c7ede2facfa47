//===- Queries.cpp - What passes ask of values and ops --------------------===//

#include "Queries.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

int64_t tile::detail::getWeight(Block *block) {
  constexpr int64_t kTypicalTrips = 32, kMaxTrips = 1024, kMaxWeight = 1 << 24;
  int64_t weight = 1;
  for (Operation *op = block->getParentOp(); op; op = op->getParentOp()) {
    if (!isa<scf::ForOp, scf::WhileOp>(op))
      continue;
    int64_t trips = kTypicalTrips;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      if (std::optional<APInt> count = loop.getStaticTripCount())
        trips = std::max<int64_t>(count->getLimitedValue(kMaxTrips), 1);
    weight = std::min(weight * trips, kMaxWeight);
  }
  return weight;
}

bool tile::detail::belongsToBlock(Type type) {
  return isa<TensorType, SharedType, TokenType>(type);
}

bool tile::detail::isElementwise(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->hasTrait<OpTrait::Elementwise>();
}

bool tile::detail::involvesTiles(Operation *op) {
  return isa_and_present<TileDialect>(op->getDialect()) ||
         llvm::any_of(op->getOperandTypes(), belongsToBlock) ||
         llvm::any_of(op->getResultTypes(), belongsToBlock);
}

bool tile::detail::isStructured(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op);
}

bool tile::detail::usesTma(Operation *op) {
  if (auto copy = dyn_cast<AsyncCopyOp>(op))
    return copy.getVia() == "tma";
  if (auto store = dyn_cast<AsyncStoreOp>(op))
    return store.getVia() == "tma";
  return isa<TmaLoadOp, TmaStoreOp>(op);
}

bool tile::detail::requiresCpAsync(Operation *op) {
  auto copy = dyn_cast<AsyncCopyOp>(op);
  return copy && !usesTma(op) && (copy.getVia() || copy.getCache()) &&
         !op->hasAttr(kMayFallBackAttrName);
}
