//===- CheckLifetimes.cpp - Misuse of buffers and tokens ------------------===//
//
// Only what is sure to go wrong is refused here. The interpreter and the
// simulator find the rest.
//
//===----------------------------------------------------------------------===//

#include "KernelRules.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static LogicalResult checkStaysInRegion(Operation *terminator,
                                        const KernelAnalysis &analysis) {
  for (Value operand : terminator->getOperands()) {
    if (!isa<SharedType>(operand.getType()))
      continue;
    for (BufferSource &source : analysis.getSources(operand)) {
      if (source.allocation->getParentRegion() != terminator->getParentRegion())
        continue;
      InFlightDiagnostic error =
          emitError(terminator->getLoc())
          << "a buffer may not leave the region that allocates it; move its "
             "tile.alloc before the '"
          << terminator->getParentOp()->getName() << "'";
      error.attachNote(source.allocation.getLoc()) << "it is allocated here";
      return error;
    }
  }
  return success();
}

/// A loop that is sure to run `wait` twice on `token`, if there is one.
static scf::ForOp findRepeatingLoop(Operation *wait, Value token) {
  for (auto loop = dyn_cast<scf::ForOp>(wait->getParentOp());
       loop && loop.isDefinedOutsideOfLoop(token);
       loop = dyn_cast<scf::ForOp>(loop->getParentOp())) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    if (!trips || trips->isZero())
      break;
    if (!trips->isOne())
      return loop;
  }
  return {};
}

static LogicalResult checkWaitedOnce(GlobalAccessOp copy,
                                     const DominanceInfo &dominance) {
  Value token = copy->getResult(0);
  auto waits =
      llvm::filter_to_vector(token.getUsers(), llvm::IsaPred<AsyncWaitOp>);
  for (Operation *wait : waits) {
    if (scf::ForOp loop = findRepeatingLoop(wait, token)) {
      InFlightDiagnostic error =
          emitError(wait->getLoc())
          << "a token is waited on at most once, but each trip of a loop waits "
             "on this one; wait before the loop, or pass the token in "
             "iter_args";
      error.attachNote(loop.getLoc()) << "the loop is here";
      return error;
    }
    for (Operation *earlier : waits) {
      if (!dominance.properlyDominates(earlier, wait))
        continue;
      InFlightDiagnostic error =
          emitError(wait->getLoc())
          << "a token is waited on at most once, but this is its second wait; "
             "remove one of them";
      error.attachNote(earlier->getLoc()) << "the first wait is here";
      return error;
    }
  }
  return success();
}

namespace {
/// The indices that a window takes along one dimension of its allocation.
struct Reach {
  std::optional<int64_t> first;
  int64_t count = 1;
  int64_t step = 1;
};
} // namespace

static Reach getReach(const Window &window, unsigned dim) {
  Reach reach;
  if (window.origin[dim].isConstant())
    reach.first = window.origin[dim].getConstant().getSExtValue();
  for (auto [viewDim, viewed] : llvm::enumerate(window.dims))
    if (viewed == dim)
      reach = {reach.first, window.shape[viewDim], window.steps[viewDim]};
  return reach;
}

static bool mustOverlap(const Reach &left, const Reach &right, int64_t extent) {
  if (left.count == extent || right.count == extent)
    return true;
  if (!left.first || !right.first)
    return false;
  if (left.step != 1 || right.step != 1)
    return left.first == right.first;
  return *left.first < *right.first + right.count &&
         *right.first < *left.first + left.count;
}

static bool mustOverlap(Value left, Value right,
                        const KernelAnalysis &analysis) {
  if (left == right)
    return true;
  auto lefts = analysis.getSources(left), rights = analysis.getSources(right);
  if (lefts.size() != 1 || rights.size() != 1 ||
      lefts[0].allocation != rights[0].allocation)
    return false;
  SharedType type = lefts[0].allocation.getType();
  return llvm::all_of(llvm::seq(type.getRank()), [&](unsigned dim) {
    return mustOverlap(getReach(lefts[0].window, dim),
                       getReach(rights[0].window, dim), type.getDimSize(dim));
  });
}

/// The buffer that `op` is sure to access, and whether it writes it.
static std::pair<Value, bool> getSureAccess(Operation *op) {
  if (auto copy = dyn_cast<AsyncCopyOp>(op); copy && !copy.getCondition())
    return {copy.getBuffer(), true};
  if (auto copy = dyn_cast<AsyncStoreOp>(op); copy && !copy.getCondition())
    return {copy.getBuffer(), false};
  if (auto store = dyn_cast<LocalStoreOp>(op))
    return {store.getBuffer(), true};
  return {};
}

static SmallVector<std::pair<Value, bool>, 2> getSureAccesses(Operation *op) {
  if (std::pair<Value, bool> access = getSureAccess(op); access.first)
    return {access};
  SmallVector<std::pair<Value, bool>, 2> reads;
  if (isa<LocalLoadOp, DotOp, PrintOp>(op))
    for (Value operand : op->getOperands())
      if (isa<SharedType>(operand.getType()))
        reads.push_back({operand, false});
  return reads;
}

/// Checks the ops after `copy` in its block, up to the first that takes the
/// token.
static LogicalResult checkUntouchedInFlight(GlobalAccessOp copy,
                                            const KernelAnalysis &analysis) {
  // Each copy looks only so far, which keeps the check linear.
  constexpr unsigned kMaxAccesses = 64, kMaxOps = 1024;
  auto [buffer, isCopyIn] = getSureAccess(copy);
  if (!buffer)
    return success();
  SmallPtrSet<Operation *, 2> takers;
  for (Operation *user : copy->getUsers())
    takers.insert(copy->getBlock()->findAncestorOpInBlock(*user));

  unsigned numOps = 0, numAccesses = 0;
  for (Operation *op = copy->getNextNode();
       op && !takers.contains(op) && ++numOps < kMaxOps &&
       numAccesses < kMaxAccesses;
       op = op->getNextNode()) {
    for (auto [other, writes] : getSureAccesses(op)) {
      ++numAccesses;
      if (!(writes || isCopyIn) || !mustOverlap(buffer, other, analysis))
        continue;
      InFlightDiagnostic error =
          emitError(op->getLoc())
          << "'" << op->getName() << (writes ? "' writes" : "' reads")
          << " a buffer that a copy is still "
          << (isCopyIn ? "writing" : "reading")
          << "; put a tile.async_wait on the copy's token before it";
      error.attachNote(copy.getLoc()) << "the copy starts here";
      return error;
    }
  }
  return success();
}

LogicalResult tile::detail::checkLifetimes(FunctionOpInterface kernel,
                                           const KernelAnalysis &analysis) {
  DominanceInfo dominance(kernel);
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::IsTerminator>())
      return checkStaysInRegion(op, analysis);
    if (!isa<AsyncCopyOp, AsyncStoreOp>(op))
      return success();
    auto copy = cast<GlobalAccessOp>(op);
    return success(succeeded(checkWaitedOnce(copy, dominance)) &&
                   succeeded(checkUntouchedInFlight(copy, analysis)));
  });
  return failure(result.wasInterrupted());
}
