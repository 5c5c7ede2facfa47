//===- LowerAsync.cpp - Tokens become groups and mbarriers ----------------===//

#include "../KernelPass.h"
#include "Footprint.h"
#include "TokenFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_LOWERASYNCPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

static bool isBranchOrLoop(Operation *op) {
  return isBranch(op) || isa<scf::ForOp, scf::WhileOp>(op);
}

static LogicalResult refuseFlow(Operation *op) {
  InFlightDiagnostic error =
      op->emitError("cannot follow async copies through '")
      << op->getName() << "'";
  error.attachNote() << "copies and their tokens must stay in one function of "
                        "one block; pass them only through scf.for, scf.if, "
                        "scf.while and arith.select";
  return error;
}

/// Collects the ops that make, take or enclose a token.
static LogicalResult findTokenOps(FunctionOpInterface kernel,
                                  DenseSet<Operation *> &tokenOps) {
  if (llvm::any_of(kernel.getArguments(), isToken))
    return refuseFlow(kernel);
  WalkResult result = kernel->walk([&](Operation *op) -> WalkResult {
    if (!tokenOps.contains(op) && !isa<AsyncWaitOp>(op) &&
        llvm::none_of(op->getOperands(), isToken) &&
        llvm::none_of(op->getResults(), isToken))
      return WalkResult::advance();
    bool isKnown =
        op == kernel
            ? kernel.getFunctionBody().hasOneBlock()
            : isBranchOrLoop(op) ||
                  isa<AsyncCopyOp, AsyncStoreOp, AsyncWaitOp, NoTokenOp,
                      arith::SelectOp, scf::YieldOp, scf::ConditionOp>(op);
    if (!isKnown)
      return refuseFlow(op);
    if (auto store = dyn_cast<AsyncStoreOp>(op);
        store && store.getVia().value_or("tma") != "tma")
      return op->emitError("expected a store by TMA, but it has via = \"")
             << *store.getVia() << "\"; run tile-select-copies first";
    tokenOps.insert(op);
    tokenOps.insert(op->getParentOp());
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
/// The state of the mbarriers, as i32s with a bit for each.
struct Masks {
  /// Those that a load will signal, or has, and that are not yet waited for.
  Value busy;
  /// The parity of the phase that each will complete next.
  Value parities;
};

/// Carries out a plan. With TMA loads in the kernel, each token becomes the bit
/// of its mbarrier, or zero. Without, tokens disappear.
class AsyncLowering {
public:
  AsyncLowering(FunctionOpInterface kernel,
                const DenseSet<Operation *> &tokenOps)
      : kernel(kernel), tokenOps(tokenOps), plan(planWaits(kernel)),
        builder(kernel.getLoc(), kernel.getContext()) {}

  void run();

private:
  void retypeTokens();
  void lower(Block &block, Masks &masks);
  void lowerStructured(Operation *op, Masks &masks);
  Value lowerCopy(Operation *op, Masks &masks);
  void emitWaits(const Waits &waits, Masks &masks);
  void emitIf(Value condition, llvm::function_ref<void()> emitBody);

  Value getConstant(int value) {
    return arith::ConstantOp::create(builder, builder.getI32IntegerAttr(value));
  }
  template <typename Op>
  Value emit(Value lhs, Value rhs) {
    return Op::create(builder, lhs, rhs);
  }
  Value emitNot(Value mask) {
    return emit<arith::XOrIOp>(mask, getConstant(-1));
  }
  Value emitIsSet(Value mask) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, mask, zero);
  }

  FunctionOpInterface kernel;
  const DenseSet<Operation *> &tokenOps;
  WaitPlan plan;
  ImplicitLocOpBuilder builder;
  /// Both are null in a kernel without TMA loads.
  Value mbarriers, zero;
  /// The plan names the old values, so they go only at the end.
  SmallVector<std::pair<Operation *, SmallVector<Value>>> replacements;
};
} // namespace

void AsyncLowering::run() {
  Block &entry = kernel.getFunctionBody().front();
  if (plan.numMbarriers) {
    builder.setInsertionPointToStart(&entry);
    zero = getConstant(0);
    mbarriers =
        AllocOp::create(builder, SharedType::get({int64_t(plan.numMbarriers)},
                                                 builder.getI64Type()));
    MbarrierInitOp::create(builder, mbarriers);
  }
  retypeTokens();
  Masks masks{zero, zero};
  lower(entry, masks);

  for (auto &[op, values] : replacements) {
    for (auto [result, value] : llvm::zip(op->getResults(), values))
      if (value)
        result.replaceAllUsesWith(value);
    op->erase();
  }
}

void AsyncLowering::retypeTokens() {
  if (!mbarriers) {
    kernel->walk([](Operation *op) {
      for (unsigned index = op->getNumOperands(); index-- > 0;)
        if (isToken(op->getOperand(index)))
          op->eraseOperand(index);
    });
    kernel->walk([](Block *block) { block->eraseArguments(isToken); });
    return;
  }
  auto retype = [&](ValueRange values) {
    for (Value value : llvm::make_filter_range(values, isToken))
      value.setType(zero.getType());
  };
  kernel->walk([&](Block *block) {
    retype(block->getArguments());
    for (Operation &op : *block)
      retype(op.getResults());
  });
}

void AsyncLowering::lower(Block &block, Masks &masks) {
  for (Operation &op : block) {
    builder.setInsertionPoint(&op);
    builder.setLoc(op.getLoc());
    if (auto waits = plan.waitsBefore.find(&op);
        waits != plan.waitsBefore.end())
      emitWaits(waits->second, masks);
    if (!tokenOps.contains(&op))
      continue;

    if (isBranchOrLoop(&op))
      lowerStructured(&op, masks);
    else if (isa<AsyncCopyOp, AsyncStoreOp>(op))
      replacements.push_back({&op, {lowerCopy(&op, masks)}});
    else if (isa<AsyncWaitOp, NoTokenOp>(op) ||
             (isa<arith::SelectOp>(op) && !mbarriers))
      replacements.push_back({&op, {zero}});
  }
}

/// Rebuilds `op` without token results, and with the masks passed through it.
void AsyncLowering::lowerStructured(Operation *op, Masks &masks) {
  bool isLoop = !isBranch(op);
  SmallVector<Value> operands(op->getOperands());
  SmallVector<Type> types(op->getResultTypes());
  llvm::erase_if(types, llvm::IsaPred<TokenType>);
  if (mbarriers) {
    types.append(2, zero.getType());
    if (isLoop)
      operands.append({masks.busy, masks.parities});
  }
  Operation *rebuilt = builder.insert(Operation::create(
      op->getLoc(), op->getName(), types, operands, op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), /*successors=*/{}, op->getNumRegions()));

  for (auto [region, old] :
       llvm::zip_equal(rebuilt->getRegions(), op->getRegions())) {
    region.takeBody(old);
    Block &block = region.front();
    Masks inner = masks;
    if (mbarriers && isLoop)
      inner = {block.addArgument(zero.getType(), op->getLoc()),
               block.addArgument(zero.getType(), op->getLoc())};
    lower(block, inner);
    Operation *yield = block.getTerminator();
    if (mbarriers)
      yield->insertOperands(yield->getNumOperands(),
                            {inner.busy, inner.parities});
  }

  SmallVector<Value> results;
  unsigned next = 0;
  for (Value result : op->getResults())
    results.push_back(isToken(result) ? Value() : rebuilt->getResult(next++));
  replacements.push_back({op, results});
  if (mbarriers)
    masks = {rebuilt->getResult(next), rebuilt->getResult(next + 1)};
}

void AsyncLowering::emitIf(Value condition,
                           llvm::function_ref<void()> emitBody) {
  OpBuilder::InsertionGuard guard(builder);
  if (condition)
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, condition, /*withElseRegion=*/false)
            .thenBlock());
  emitBody();
}

/// The layout in which warpgroups write their own parts of `buffer`, or null.
static Attribute findOwners(Value buffer) {
  for (Operation *user : buffer.getUsers()) {
    auto store = dyn_cast<LocalStoreOp>(user);
    if (!store || store.getFrom())
      continue;
    Type tile = store.getValue().getType();
    if (getLayoutAttr(tile) && !getWarpgroupBits(getThreadLayout(tile)).empty())
      return getLayoutAttr(tile);
    break;
  }
  return {};
}

/// Returns what the token becomes.
Value AsyncLowering::lowerCopy(Operation *op, Masks &masks) {
  std::optional<CopyGroup> group = getCopyGroup(op);
  Value slot;
  if (!group)
    slot = math::CountTrailingZerosOp::create(builder, emitNot(masks.busy));

  auto load = dyn_cast<AsyncCopyOp>(op);
  auto store = dyn_cast<AsyncStoreOp>(op);
  Value condition = load ? load.getCondition() : store.getCondition();
  emitIf(group == CopyGroup::CpAsync ? Value() : condition, [&] {
    Operation *issue = nullptr;
    if (store)
      issue = TmaStoreOp::create(builder, store.getBuffer(), store.getMemref(),
                                 store.getIndices(), store.getReduceAttr(),
                                 findOwners(store.getBuffer()));
    else if (group)
      issue = CpAsyncOp::create(builder, load.getMemref(), load.getIndices(),
                                load.getBuffer(), load.getFill(), condition,
                                load.getCacheAttr(), load.getLayoutAttr());
    else
      issue =
          TmaLoadOp::create(builder, load.getMemref(), load.getIndices(),
                            load.getBuffer(), mbarriers, slot, load.getFill());
    issue->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  });

  // A skipped copy commits too, so that counts do not depend on the path.
  if (group) {
    CommitGroupOp::create(builder, *group);
    return zero;
  }
  Value bit = emit<arith::ShLIOp>(getConstant(1), slot);
  if (condition)
    bit = arith::SelectOp::create(builder, condition, bit, zero);
  masks.busy = emit<arith::OrIOp>(masks.busy, bit);
  return bit;
}

void AsyncLowering::emitWaits(const Waits &waits, Masks &masks) {
  for (auto [kind, groups] : llvm::enumerate(waits.groups))
    if (groups.pending)
      WaitGroupOp::create(builder, CopyGroup(kind), *groups.pending,
                          groups.allocations.getArrayRef(),
                          /*read=*/CopyGroup(kind) == CopyGroup::TmaStore);
  if (waits.pendingWrites)
    WaitGroupOp::create(builder, CopyGroup::TmaStore, *waits.pendingWrites,
                        ValueRange());

  for (const Waits::Load &load : waits.loads) {
    // The copy may have been drained, or waited for under another name. If its
    // mbarrier has served another load since, that one merely ends early.
    Value bit = emit<arith::AndIOp>(load.token, masks.busy);
    if (load.unless)
      bit = emit<arith::AndIOp>(bit, emitNot(load.unless));
    emitIf(emitIsSet(bit), [&] {
      Value slot = math::CountTrailingZerosOp::create(builder, bit);
      Value parity = emitIsSet(emit<arith::AndIOp>(masks.parities, bit));
      MbarrierWaitOp::create(builder, mbarriers, slot, parity,
                             load.allocations.getArrayRef());
    });
    masks = {emit<arith::XOrIOp>(masks.busy, bit),
             emit<arith::XOrIOp>(masks.parities, bit)};
  }
}

static LogicalResult lowerAsync(FunctionOpInterface kernel, const Target &) {
  DenseSet<Operation *> tokenOps;
  if (failed(findTokenOps(kernel, tokenOps)))
    return failure();
  if (tokenOps.empty())
    return success();
  // The path around an scf.if needs a place for its drains and masks.
  OpBuilder builder(kernel.getContext());
  kernel->walk([&](scf::IfOp op) {
    if (tokenOps.contains(op))
      scf::IfOp::ensureTerminator(op.getElseRegion(), builder, op.getLoc());
  });
  AsyncLowering(kernel, tokenOps).run();
  return success();
}

namespace {
struct LowerAsyncPass : tile::impl::LowerAsyncPassBase<LowerAsyncPass> {
  void runOnOperation() override {
    if (failed(tile::detail::rewriteKernels(getOperation(), lowerAsync)))
      signalPassFailure();
  }
};
} // namespace
