//===- Lookahead.cpp - What a loop can do trips ahead ---------------------===//

#include "Lookahead.h"

#include "../KernelRules.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;
using namespace tile::ordering;

void tile::detail::explainObstacle(Operation *read, const Obstacle &obstacle) {
  InFlightDiagnostic remark = emitRemark(read->getLoc())
                              << "the loop asks for stages, but this "
                              << (isa<LoadOp>(read) ? "load" : "copy")
                              << " is not pipelined";
  if (obstacle.op == read)
    remark << ": " << obstacle.reason;
  else
    remark.attachNote(obstacle.op->getLoc()) << obstacle.reason;
}

LoopSlice tile::detail::getLoopSlice(scf::ForOp loop, ValueRange values) {
  LoopSlice slice;
  DenseSet<Operation *> seen;
  llvm::SetVector<Value> needed(values.begin(), values.end());
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    if (value.getParentBlock() != loop.getBody() ||
        value == loop.getInductionVar())
      continue;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      slice.carried.push_back(argument.getArgNumber() - 1);
      needed.insert(loop.getTiedLoopYieldedValue(argument)->get());
    } else if (Operation *op = value.getDefiningOp(); seen.insert(op).second) {
      slice.ops.push_back(op);
      needed.insert_range(op->getOperands());
      getUsedValuesDefinedAbove(op->getRegions(), needed);
    }
  }
  llvm::sort(slice.carried);
  llvm::sort(slice.ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return slice;
}

bool tile::detail::canSpeculate(Operation *op) {
  // A pure loop ends, but with other bounds it may take years to.
  auto stop = [](LoopLikeOpInterface) { return WalkResult::interrupt(); };
  return isPure(op) && !op->walk(stop).wasInterrupted();
}

/// Whether `op` may end a copy out that started before `scope`.
static bool mayEndEarlierStore(Operation *op, Operation *scope) {
  return isa<AsyncWaitOp>(op) &&
         llvm::any_of(op->getOperands(), [&](Value token) {
           Operation *copy = token.getDefiningOp();
           return !isa_and_present<AsyncCopyOp>(copy) &&
                  !(isa_and_present<AsyncStoreOp>(copy) &&
                    scope->isAncestor(copy));
         });
}

/// The op directly in `scope` that is or holds `op`, if `scope` is a loop.
static Operation *findPlaceInTrip(Operation *scope, Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(scope);
  return loop ? loop.getBody()->findAncestorOpInBlock(*op) : nullptr;
}

GlobalWrites::GlobalWrites(Operation *scope, const KernelAnalysis &analysis)
    : scope(scope),
      kernel(isa<FunctionOpInterface>(scope)
                 ? scope
                 : scope->getParentOfType<FunctionOpInterface>()) {
  bool endsEarlierStores = false;
  scope->walk([&](Operation *op) {
    endsEarlierStores |= mayEndEarlierStore(op, scope);
    for (Value memory : getAccessedMemory(op))
      if (!isa<SharedType>(memory.getType()) && mayWrite(op, memory))
        writes.push_back({op, memory, findPlaceInTrip(scope, op)});
  });
  // A loop's own store may be left over from its last run.
  bool repeats = scope->getParentOfType<LoopLikeOpInterface>() != nullptr;
  if (endsEarlierStores)
    kernel->walk([&](AsyncStoreOp store) {
      if (repeats || !scope->isAncestor(store))
        writes.push_back({store, store.getMemref(), /*place=*/nullptr});
    });
  if (!writes.empty())
    footprints.emplace(kernel, analysis);
}

std::optional<Obstacle> GlobalWrites::findOvertaken(Operation *read) {
  if (writes.empty())
    return std::nullopt;
  Footprint window = footprints->get(read, read->getOperand(0));
  Operation *place = findPlaceInTrip(scope, read);
  for (const Write &write : writes) {
    if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(write.op))
      return Obstacle{write.op,
                      "this may order it after another block's writes"};
    Footprint written = footprints->get(write.op, write.memref);
    auto meets = [&](const Lag &lag) {
      return footprints->mayOverlap(written, window, lag);
    };
    // A loop that updates an array in place writes only behind its reads.
    if (write.place ? meets({scope, 1, /*orMore=*/true}) ||
                          (!place->isBeforeInBlock(write.place) && meets({}))
                    : meets({kernel}))
      return Obstacle{write.op, "this may write what it reads"};
  }
  return std::nullopt;
}

std::optional<Obstacle> Lookahead::checkScalarOp(Operation *op) {
  std::optional<Obstacle> obstacle;
  op->walk([&](Operation *inner) {
    if (involvesTiles(inner))
      obstacle = {inner, "its operands depend on this, which handles tiles"};
    else if (isa<memref::LoadOp>(inner))
      obstacle = writes.findOvertaken(inner);
    else if (!inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
             !isMemoryEffectFree(inner))
      obstacle = {inner, "its operands depend on this, which has effects"};
    return obstacle ? WalkResult::interrupt() : WalkResult::advance();
  });
  // Past the last trip such an op is skipped, and gives zeros.
  if (!obstacle && !canSpeculate(op) &&
      !llvm::all_of(op->getResultTypes(),
                    [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return Obstacle{op, "its operands depend on this, which cannot run early"};
  return obstacle;
}

std::optional<Obstacle> Lookahead::findObstacle(GlobalAccessOp read) {
  if (std::optional<Obstacle> write = writes.findOvertaken(read))
    return write;
  LoopSlice slice = getLoopSlice(loop, read->getOperands());
  for (Operation *op : slice.ops) {
    if (isa<AllocOp>(op) || (isBufferView(op) && !isKept(op)))
      continue;
    if (std::optional<Obstacle> obstacle = checkScalarOp(op))
      return obstacle;
  }
  return std::nullopt;
}
