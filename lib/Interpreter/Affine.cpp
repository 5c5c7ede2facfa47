//===- Affine.cpp - Affine maps on scalars --------------------------------===//

#include "BlockRunner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

/// Sums and products wrap. A divisor that is not positive counts as 1.
static int64_t evaluateAffine(AffineExpr expression, ArrayRef<int64_t> dims,
                              ArrayRef<int64_t> symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expression))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expression);
  int64_t left = evaluateAffine(binary.getLHS(), dims, symbols);
  int64_t right = evaluateAffine(binary.getRHS(), dims, symbols);
  int64_t divisor = std::max<int64_t>(right, 1);
  switch (binary.getKind()) {
  case AffineExprKind::Add:
    return uint64_t(left) + right;
  case AffineExprKind::Mul:
    return uint64_t(left) * right;
  case AffineExprKind::Mod:
    return llvm::mod(left, divisor);
  case AffineExprKind::FloorDiv:
    return llvm::divideFloorSigned(left, divisor);
  default:
    return llvm::divideCeilSigned(left, divisor);
  }
}

LogicalResult BlockRunner::runAffine(Operation *op, AffineMap map) {
  if (map.getNumResults() == 0)
    return fault(op, "has a map without results; give it at least one");
  if (isa<ReduceOp, ScanOp>(op->getParentOp()))
    return fault(op, "cannot stand in a combiner; use arith ops");
  Indices operands = llvm::map_to_vector<4>(
      op->getOperands(), [&](Value operand) { return getInteger(operand); });
  Indices results =
      llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr expression) {
        return evaluateAffine(expression, operands,
                              ArrayRef(operands).drop_front(map.getNumDims()));
      });
  return define(op->getResult(0),
                makeScalar(isa<affine::AffineMinOp>(op)
                               ? *llvm::min_element(results)
                               : *llvm::max_element(results)));
}
