//===- PerThreadOps.cpp - Code that threads run apart ---------------------===//

#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tile;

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

/// The values that `use` hands its own on to through control flow; none if it
/// does more than that.
static SmallVector<Value, 2> getReceivers(OpOperand &use) {
  Operation *user = use.getOwner(), *parent = user->getParentOp();
  unsigned index = use.getOperandNumber();
  bool isYield = isa<scf::YieldOp>(user);
  if (auto loop = dyn_cast<scf::ForOp>(isYield ? parent : user)) {
    unsigned first = isYield ? 0 : loop.getNumControlOperands();
    if (index < first)
      return {};
    return {loop.getRegionIterArg(index - first),
            loop.getResult(index - first)};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(isYield ? parent : user))
    return {loop.getBeforeArguments()[index]};
  if (isYield && isa<scf::IfOp>(parent))
    return {parent->getResult(index)};
  if (isa<scf::ConditionOp>(user) && index > 0)
    return {cast<scf::WhileOp>(parent).getAfterArguments()[index - 1],
            parent->getResult(index - 1)};
  return {};
}

PerThreadOps tile::findPerThreadOps(Operation *kernel) {
  PerThreadOps found;
  // Each value that differs between threads, with its origin.
  llvm::MapVector<Value, Operation *> divergent;
  auto add = [&](Operation *root, Divergence cause) {
    if (root == kernel)
      return;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      return found.try_emplace(op, cause).second ? WalkResult::advance()
                                                 : WalkResult::skip();
    });
    for (Value result : root->getResults())
      divergent.try_emplace(result, cause.origin);
  };
  kernel->walk([&](Operation *op) {
    if (differsByThread(op))
      add(op, {op, op});
  });

  for (size_t next = 0; next < divergent.size(); ++next) {
    auto [value, origin] = divergent.begin()[next];
    for (OpOperand &use : value.getUses()) {
      SmallVector<Value, 2> receivers = getReceivers(use);
      for (Value receiver : receivers)
        divergent.try_emplace(receiver, origin);
      Operation *user = use.getOwner();
      if (receivers.empty())
        add(user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp()
                                                    : user,
            {origin, user});
    }
  }
  return found;
}
