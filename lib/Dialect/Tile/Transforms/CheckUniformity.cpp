//===- CheckUniformity.cpp - Keeps thread ids from tile ops ---------------===//

#include "KernelRules.h"

#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"

using namespace mlir;
using namespace tile;

LogicalResult tile::detail::checkUniformity(FunctionOpInterface kernel) {
  for (auto [op, cause] : findPerThreadOps(kernel)) {
    if (!involvesTiles(op))
      continue;
    bool isDirect = op == cause.user || isa<YieldOp>(cause.user);
    InFlightDiagnostic error = emitError(op->getLoc());
    error << (isDirect ? "an operand of '" : "the control flow around '")
          << op->getName()
          << "' differs between threads, but all threads of a block run it "
             "together; derive it from gpu.block_id and the arguments";
    if (!isDirect)
      error.attachNote(cause.user->getLoc()) << "threads part ways here";
    error.attachNote(cause.origin->getLoc())
        << "the difference comes from '" << cause.origin->getName() << "'";
    return error;
  }
  return success();
}
