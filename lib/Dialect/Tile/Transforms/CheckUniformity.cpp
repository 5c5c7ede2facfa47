//===- CheckUniformity.cpp - Keeps thread ids from tile ops ---------------===//

#include "KernelRules.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Whether `op` gives threads different results from equal operands.
static bool differsByThread(Operation *op) {
  if (isa<gpu::ThreadIdOp, gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::GlobalIdOp,
          memref::AllocOp, memref::AllocaOp, memref::AtomicRMWOp,
          memref::GenericAtomicRMWOp>(op))
    return true;
  // By name, as this library does not depend on the NVVM dialect.
  StringRef name = op->getName().getStringRef();
  return name == "nvvm.elect.sync" ||
         (name.consume_front("nvvm.read.ptx.sreg.") &&
          (name.starts_with("tid") || name.starts_with("lane") ||
           name == "warpid" || name.starts_with("clock")));
}

namespace {
/// Follows the values that depend on one op.
class Divergence {
public:
  /// Fails if a result of `origin` reaches a tile op or its control flow.
  LogicalResult follow(Operation *origin);

private:
  void mark(ValueRange values) {
    for (Value value : values)
      if (divergent.insert(value).second)
        worklist.push_back(value);
  }
  bool markCarried(OpOperand &use);
  Operation *visit(OpOperand &use);

  DenseSet<Value> divergent;
  DenseSet<Operation *> visited;
  SmallVector<Value> worklist;
};
} // namespace

/// If `use` only hands its value on through control flow, marks the receivers.
bool Divergence::markCarried(OpOperand &use) {
  Operation *user = use.getOwner(), *parent = user->getParentOp();
  unsigned index = use.getOperandNumber();
  bool isYield = isa<scf::YieldOp>(user);
  if (auto loop = dyn_cast<scf::ForOp>(isYield ? parent : user)) {
    unsigned first = isYield ? 0 : loop.getNumControlOperands();
    if (index < first)
      return false;
    mark({loop.getRegionIterArg(index - first), loop.getResult(index - first)});
  } else if (auto loop = dyn_cast<scf::WhileOp>(isYield ? parent : user)) {
    mark(loop.getBeforeArguments()[index]);
  } else if (isYield && isa<scf::IfOp>(parent)) {
    mark(parent->getResult(index));
  } else if (isa<scf::ConditionOp>(user) && index > 0) {
    mark({cast<scf::WhileOp>(parent).getAfterArguments()[index - 1],
          parent->getResult(index - 1)});
  } else {
    return false;
  }
  return true;
}

/// Returns a tile op that `use` affects, if there is one.
Operation *Divergence::visit(OpOperand &use) {
  if (markCarried(use))
    return nullptr;
  Operation *op = use.getOwner();
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  if (isa<FunctionOpInterface>(op) || !visited.insert(op).second)
    return nullptr;

  mark(op->getResults());
  Operation *affected = nullptr;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    if (!involvesTiles(nested))
      return WalkResult::advance();
    affected = nested;
    return WalkResult::interrupt();
  });
  return affected;
}

LogicalResult Divergence::follow(Operation *origin) {
  mark(origin->getResults());
  while (!worklist.empty()) {
    for (OpOperand &use : worklist.pop_back_val().getUses()) {
      Operation *affected = visit(use);
      if (!affected)
        continue;
      bool isDirect =
          affected == use.getOwner() || isa<YieldOp>(use.getOwner());
      InFlightDiagnostic error = emitError(affected->getLoc());
      error << (isDirect ? "an operand of '" : "the control flow around '")
            << affected->getName()
            << "' differs between threads, but all threads of a block run it "
               "together; derive it from gpu.block_id and the arguments";
      if (!isDirect)
        error.attachNote(use.getOwner()->getLoc()) << "threads part ways here";
      error.attachNote(origin->getLoc())
          << "the difference comes from '" << origin->getName() << "'";
      return error;
    }
  }
  return success();
}

LogicalResult tile::detail::checkUniformity(FunctionOpInterface kernel) {
  Divergence divergence;
  WalkResult result = kernel.walk([&](Operation *op) {
    return differsByThread(op) ? WalkResult(divergence.follow(op))
                               : WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
