//===- Reduce.cpp - Shrinks a failing case --------------------------------===//

#include "tile/Fuzz/Check.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/IR/TileOps.h"

using namespace mlir;
using namespace tile;

/// Removes `op` if its results are unused, or if an operand or a zero can stand
/// for each.
static bool remove(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>() ||
      (op->hasTrait<OpTrait::ConstantLike>() && !op->use_empty()))
    return false;
  OpBuilder builder(op);
  for (OpResult result : op->getResults()) {
    if (result.use_empty())
      continue;
    mlir::Type type = result.getType();
    auto operands = llvm::reverse(op->getOperands());
    auto operand = llvm::find_if(
        operands, [&](Value value) { return value.getType() == type; });
    if (isa<TokenType>(type) && !isa<NoTokenOp>(op))
      result.replaceAllUsesWith(NoTokenOp::create(builder, op->getLoc()));
    else if (operand != operands.end())
      result.replaceAllUsesWith(*operand);
    else if (TypedAttr zero = builder.getZeroAttr(type))
      result.replaceAllUsesWith(
          arith::ConstantOp::create(builder, op->getLoc(), zero));
    else
      return false;
  }
  op->erase();
  return true;
}

static SmallVector<Operation *> getOps(FunctionOpInterface kernel) {
  SmallVector<Operation *> ops;
  kernel.getFunctionBody().walk([&](Operation *op) { ops.push_back(op); });
  return ops;
}

static void removeDeadOps(FunctionOpInterface kernel) {
  SmallVector<Operation *> ops = getOps(kernel);
  for (Operation *op : llvm::reverse(ops))
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
}

namespace {
class Reducer {
public:
  Reducer(FuzzCase &best, llvm::function_ref<bool(const FuzzCase &)> stillFails)
      : best(best), stillFails(stillFails) {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
  }

  /// Keeps what `change` makes of the best case so far, if that still fails.
  bool
  attempt(llvm::function_ref<bool(FunctionOpInterface, FuzzCase &)> change) {
    auto module = parseSourceString<ModuleOp>(best.source, &context);
    FuzzCase candidate = best;
    if (!module || !change(*findKernel(*module, ""), candidate) ||
        failed(verify(*module)))
      return false;
    candidate.source.clear();
    llvm::raw_string_ostream(candidate.source) << *module << '\n';
    if (!stillFails(candidate))
      return false;
    best = std::move(candidate);
    return true;
  }

private:
  FuzzCase &best;
  llvm::function_ref<bool(const FuzzCase &)> stillFails;
  MLIRContext context{MLIRContext::Threading::DISABLED};
};
} // namespace

FuzzCase
tile::reduceCase(FuzzCase fuzzCase,
                 llvm::function_ref<bool(const FuzzCase &)> stillFails) {
  Reducer reducer(fuzzCase, stillFails);
  // Ops are counted from the end, since removing one frees those before it.
  bool hasMore = true;
  for (size_t numKept = 0; hasMore;) {
    hasMore = false;
    numKept += !reducer.attempt([&](FunctionOpInterface kernel, FuzzCase &) {
      SmallVector<Operation *> ops = getOps(kernel);
      hasMore = numKept < ops.size();
      if (!hasMore || !remove(ops[ops.size() - 1 - numKept]))
        return false;
      removeDeadOps(kernel);
      return true;
    });
  }
  reducer.attempt([](FunctionOpInterface kernel, FuzzCase &candidate) {
    for (unsigned index = kernel.getNumArguments(); index-- > 0;)
      if (kernel.getArgument(index).use_empty() &&
          succeeded(kernel.eraseArgument(index)))
        candidate.arguments.erase(candidate.arguments.begin() + index);
    return true;
  });
  return fuzzCase;
}
