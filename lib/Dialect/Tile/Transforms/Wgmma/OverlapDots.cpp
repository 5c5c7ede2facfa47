//===- OverlapDots.cpp - Waits for wgmmas as late as can be ---------------===//

#include "../KernelPass.h"
#include "../Pipelining/Loops.h"
#include "../Synchronisation/Footprint.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

namespace tile {
#define GEN_PASS_DEF_OVERLAPDOTSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;
using namespace tile::ordering;

/// More groups in flight gain nothing, and this keeps the pass linear.
constexpr unsigned kMaxGroups = 16;

/// A ring needs this many stages to spare one for a release that is a trip
/// late.
constexpr int64_t kStagesToReleaseLate = 3;

namespace {
/// A wgmma in flight.
struct Flight {
  WgmmaOp op;
  SmallVector<WgmmaPlan::Patch> patches;
  /// Null once a later wgmma has taken it as its accumulator.
  Value result;
  SmallVector<Footprint, 2> reads;
  /// The arrivals that give its buffers back, and so must follow its wait.
  SmallVector<MbarrierArriveOp, 1> releases;
};

/// The oldest first.
using Flights = SmallVector<Flight, 2>;

/// Releases that a loop makes one trip late.
struct LateReleases {
  scf::ForOp loop;
  WaitGroupOp waitInLoop, waitAfterLoop;
  SmallVector<MbarrierArriveOp, 1> releases;
};

class DotOverlap {
public:
  explicit DotOverlap(Operation *kernel)
      : analysis(kernel), footprints(kernel, analysis) {}

  LogicalResult issue(DotOp dot);
  void placeWaits(Block &block);
  void finish();

private:
  bool readsAny(const Flight &flight, Operation *op, Value buffer,
                const Lag &lag);
  bool mustEndBefore(const Flight &flight, Operation *op, const Lag &lag);
  void holdBack(MbarrierArriveOp release, Flights &flights);
  WaitGroupOp emitWait(OpBuilder &builder, ArrayRef<Flight> ended,
                       unsigned pending);
  void end(Flights &flights, size_t count, Operation *before);
  bool carry(scf::ForOp loop, const Flights &flights);

  KernelAnalysis analysis;
  Footprints footprints;
  DenseMap<Operation *, Flight> issued;
  SmallVector<LateReleases> late;
};
} // namespace

/// Replaces `dot` by a group of one wgmma.
LogicalResult DotOverlap::issue(DotOp dot) {
  if (!isa<SharedType>(dot.getB().getType()) || !dot.getType().getEncoding())
    return emitError(dot.getLoc(),
                     "expected a dot by wgmma to have its layouts, and B in a "
                     "buffer; run tile-expand-conversions first");
  Expected<WgmmaPlan> plan = planWgmma(dot, analysis);
  if (!plan)
    return emitError(dot.getLoc(), "cannot use wgmma: ")
           << toString(plan.takeError());
  ImplicitLocOpBuilder builder(dot.getLoc(), dot);
  auto op = WgmmaOp::create(builder, dot.getA(), dot.getB(), dot.getC(),
                            dot.getUnsignedA(), dot.getUnsignedB());
  CommitGroupOp::create(builder, CopyGroup::Wgmma);
  dot.replaceAllUsesWith(op.getResult());
  dot.erase();
  Flight &flight = issued[op] = {op, plan->patches, op};
  for (Value buffer : getAccessedMemory(op))
    flight.reads.push_back(footprints.get(op, buffer));
  return success();
}

bool DotOverlap::readsAny(const Flight &flight, Operation *op, Value buffer,
                          const Lag &lag) {
  if (!isa<SharedType>(buffer.getType()))
    return false;
  Footprint touched = footprints.get(op, buffer);
  return llvm::any_of(flight.reads, [&](const Footprint &read) {
    return footprints.mayOverlap(read, touched, lag);
  });
}

/// Whether holding the releases of `flight` back beyond `op` could starve the
/// producer, which needs a stage again once it has filled the ring's others.
static bool isReleaseDue(const Flight &flight, Operation *op) {
  return llvm::any_of(flight.releases, [&](MbarrierArriveOp release) {
    if (auto next = dyn_cast<MbarrierArriveOp>(op);
        next && next.getMbarriers() == release.getMbarriers())
      return true;
    if (isa<MbarrierWaitOp>(op) &&
        release.getMbarriers().getType().getNumElements() == 1)
      return true;
    // Nor should it wait longer than it takes to start the next dot.
    auto commit = dyn_cast_if_present<CommitGroupOp>(op->getPrevNode());
    return commit && commit.getKind() == CopyGroup::Wgmma;
  });
}

/// Whether `op`, or an op in it, cannot run beside `flight`.
bool DotOverlap::mustEndBefore(const Flight &flight, Operation *op,
                               const Lag &lag) {
  auto conflicts = [&](Operation *inner) {
    if (isa<LoopLikeOpInterface>(inner) ||
        (usesWgmma(inner) && (inner != op || !issued.contains(op))))
      return true;
    if (isReleaseDue(flight, inner))
      return true;
    if (auto next = issued.find(inner);
        next != issued.end() && next->second.op.getC() == flight.result)
      return !flight.result.hasOneUse() ||
             next->second.patches != flight.patches;
    if (llvm::is_contained(inner->getOperands(), flight.result))
      return true;
    return llvm::any_of(getAccessedMemory(inner), [&](Value memory) {
      return (isa<MbarrierArriveOp>(inner) || mayWrite(inner, memory)) &&
             readsAny(flight, inner, memory, lag);
    });
  };
  return op
      ->walk([&](Operation *inner) {
        return conflicts(inner) ? WalkResult::interrupt()
                                : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Makes `release` follow the last wgmma that reads what it gives back, if any.
void DotOverlap::holdBack(MbarrierArriveOp release, Flights &flights) {
  for (Flight &flight : llvm::reverse(flights)) {
    if (llvm::none_of(release.getBuffers(), [&](Value buffer) {
          return readsAny(flight, release, buffer, {});
        }))
      continue;
    flight.releases.push_back(release);
    return;
  }
}

WaitGroupOp DotOverlap::emitWait(OpBuilder &builder, ArrayRef<Flight> ended,
                                 unsigned pending) {
  llvm::SmallSetVector<Value, 4> allocations;
  for (const Flight &flight : ended)
    for (const Footprint &read : flight.reads)
      for (const Footprint::Place &place : read.places)
        if (place.root && Value(place.root)
                              .getParentRegion()
                              ->isAncestor(builder.getBlock()->getParent()))
          allocations.insert(place.root);
  return WaitGroupOp::create(builder, ended.back().op->getLoc(),
                             CopyGroup::Wgmma, pending,
                             allocations.getArrayRef());
}

static void settle(OpBuilder &builder, Value result) {
  auto settled = WgmmaResultOp::create(builder, result.getLoc(), result);
  result.replaceAllUsesExcept(settled, settled);
}

/// Waits for the `count` oldest flights.
void DotOverlap::end(Flights &flights, size_t count, Operation *before) {
  if (count == 0)
    return;
  OpBuilder builder(before);
  ArrayRef<Flight> ended = ArrayRef(flights).take_front(count);
  emitWait(builder, ended, flights.size() - count);
  for (const Flight &flight : ended) {
    if (flight.result)
      settle(builder, flight.result);
    for (MbarrierArriveOp release : flight.releases)
      release->moveBefore(before);
  }
  flights.erase(flights.begin(), flights.begin() + count);
}

/// Leaves `flights` running into the next trip of `loop`, if they can last
/// until it has started another wgmma.
bool DotOverlap::carry(scf::ForOp loop, const Flights &flights) {
  Operation *yield = loop.getBody()->getTerminator();
  Flights carried = flights;
  LateReleases deferred{loop};
  for (Flight &flight : carried) {
    // The next trip would overwrite the registers of A.
    if (!isa<SharedType>(flight.op.getA().getType()))
      return false;
    for (const Footprint &read : flight.reads)
      for (const Footprint::Place &place : read.places)
        if (!place.root || !loop.isDefinedOutsideOfLoop(place.root))
          return false;
    for (MbarrierArriveOp release : flight.releases)
      if (!loop.isDefinedOutsideOfLoop(release.getMbarriers()) ||
          release.getMbarriers().getType().getNumElements() <
              kStagesToReleaseLate)
        return false;
    deferred.releases.append(flight.releases);
    if (!flight.result)
      continue;
    if (!flight.result.hasOneUse() || *flight.result.user_begin() != yield)
      return false;
    flight.result =
        loop.getRegionIterArg(flight.result.use_begin()->getOperandNumber());
    if (!flight.result.hasOneUse() ||
        !issued.contains(*flight.result.user_begin()))
      return false;
  }

  unsigned pending = 0;
  Operation *stop = &loop.getBody()->front();
  for (; stop != yield; stop = stop->getNextNode()) {
    if (isa<WgmmaResultOp>(stop) ||
        llvm::any_of(carried, [&](const Flight &flight) {
          return mustEndBefore(flight, stop, {loop, 1});
        }))
      break;
    pending += issued.contains(stop);
  }
  if (pending == 0 || llvm::any_of(carried, [&](const Flight &flight) {
        return flight.result &&
               !loop.getBody()
                    ->findAncestorOpInBlock(**flight.result.user_begin())
                    ->isBeforeInBlock(stop);
      }))
    return false;

  OpBuilder builder(stop);
  deferred.waitInLoop = emitWait(builder, carried, pending);
  builder.setInsertionPointAfter(loop);
  deferred.waitAfterLoop = emitWait(builder, carried, 0);
  for (const Flight &flight : carried)
    if (flight.result)
      settle(builder,
             loop.getTiedLoopResult(cast<BlockArgument>(flight.result)));
  late.push_back(std::move(deferred));
  return true;
}

void DotOverlap::placeWaits(Block &block) {
  Flights flights;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto loop = dyn_cast<scf::ForOp>(block.getParentOp());
    if (op.hasTrait<OpTrait::IsTerminator>()) {
      if (!flights.empty() && !(loop && carry(loop, flights)))
        end(flights, flights.size(), &op);
      return;
    }
    // A release may end older flights, and otherwise waits for its own.
    auto release = dyn_cast<MbarrierArriveOp>(op);
    size_t count = flights.size() == kMaxGroups && issued.contains(&op);
    for (auto [index, flight] : llvm::enumerate(flights))
      if (release ? isReleaseDue(flight, &op)
                  : !isa<CommitGroupOp>(op) && mustEndBefore(flight, &op, {}))
        count = index + 1;
    end(flights, count, &op);
    if (release)
      holdBack(release, flights);

    if (auto next = issued.find(&op); next != issued.end()) {
      for (Flight &flight : flights)
        if (flight.result == next->second.op.getC())
          flight.result = {};
      flights.push_back(next->second);
    }
  }
}

/// Rebuilding a loop invalidates the analyses, so that comes last.
void DotOverlap::finish() {
  for (auto &[loop, waitInLoop, waitAfterLoop, releases] : late) {
    for (MbarrierArriveOp release : releases) {
      OpBuilder builder(loop);
      Location location = release.getLoc();
      Value none = arith::ConstantIntOp::create(builder, location, -1, 32);
      loop = addCarriedValues(loop, none);
      setLastYields(loop, Value(release.getSlot()));
      for (auto [wait, slot] :
           {std::pair(waitInLoop, Value(loop.getRegionIterArgs().back())),
            std::pair(waitAfterLoop, Value(loop.getResults().back()))}) {
        builder.setInsertionPointAfter(wait);
        Value isHeld = arith::CmpIOp::create(
            builder, location, arith::CmpIPredicate::ne, slot, none);
        builder.setInsertionPointToStart(
            scf::IfOp::create(builder, location, isHeld,
                              /*withElseRegion=*/false)
                .thenBlock());
        MbarrierArriveOp::create(builder, location, release.getMbarriers(),
                                 slot, release.getCluster(), wait.getBuffers());
      }
      release.erase();
    }
  }
}

static LogicalResult overlapDots(Operation *kernel, const Target &) {
  SmallVector<DotOp> dots;
  llvm::SetVector<Block *> blocks;
  kernel->walk([&](DotOp dot) {
    if (usesWgmma(dot)) {
      dots.push_back(dot);
      blocks.insert(dot->getBlock());
    }
  });
  if (dots.empty())
    return success();
  DotOverlap overlap(kernel);
  for (DotOp dot : dots)
    if (failed(overlap.issue(dot)))
      return failure();
  for (Block *block : blocks)
    overlap.placeWaits(*block);
  overlap.finish();
  return success();
}

namespace {
struct OverlapDotsPass : tile::impl::OverlapDotsPassBase<OverlapDotsPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), overlapDots)))
      signalPassFailure();
  }
};
} // namespace
