//===- Loops.cpp - Small edits to loops -----------------------------------===//

#include "Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tile;

Value tile::detail::emitHasTrips(ImplicitLocOpBuilder &builder,
                                 scf::ForOp loop) {
  return builder.createOrFold<arith::CmpIOp>(
      loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                            : arith::CmpIPredicate::slt,
      loop.getLowerBound(), loop.getUpperBound());
}

scf::ForOp tile::detail::addCarriedValues(scf::ForOp loop, ValueRange inits) {
  IRRewriter rewriter(loop);
  return cast<scf::ForOp>(
      loop.replaceWithAdditionalIterOperands(
              rewriter, inits, /*replaceInitOperandUsesInLoop=*/false)
          ->getOperation());
}

void tile::detail::setLastYields(scf::ForOp loop, ValueRange values) {
  Operation *yield = loop.getBody()->getTerminator();
  yield->setOperands(yield->getNumOperands() - values.size(), values.size(),
                     values);
}
