//===- TokenFlow.cpp - Where copies are waited for ------------------------===//
//
// A forward analysis of which token may stand for which copy in flight, and of
// the fewest groups committed since. The state at the head of a loop only
// grows, so the waits chosen on the last visit hold on every path.
//
//===----------------------------------------------------------------------===//

#include "TokenFlow.h"

#include "../KernelRules.h"
#include "Footprint.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

/// The hardware counts no more groups than this. A lower count is always safe.
constexpr unsigned kMaxPendingGroups = 63;
/// A store this old has long ended, and a wait for it keeps the state small.
constexpr unsigned kMaxWritingStores = 32;

std::optional<CopyGroup> ordering::getCopyGroup(Operation *copy) {
  if (isa<AsyncStoreOp>(copy))
    return CopyGroup::TmaStore;
  if (tile::detail::usesTma(copy))
    return std::nullopt;
  return CopyGroup::CpAsync;
}

namespace {
/// A copy that may be in flight.
struct Holding {
  /// What may stand for it, or null once that is dropped.
  Value token;
  Operation *copy = nullptr;
  /// Of a store: the outermost loop that has gone round since it started, and
  /// whether it has been waited for, which leaves only its writes in flight.
  Operation *repeated = nullptr;
  bool hasRead = false;

  bool operator==(const Holding &other) const = default;
};
} // namespace

template <>
struct llvm::DenseMapInfo<Holding> {
  using Copies = DenseMapInfo<Operation *>;
  static Holding getEmptyKey() { return {nullptr, Copies::getEmptyKey()}; }
  static Holding getTombstoneKey() {
    return {nullptr, Copies::getTombstoneKey()};
  }
  static unsigned getHashValue(const Holding &key) {
    return hash_combine(key.token, key.copy, key.repeated, key.hasRead);
  }
  static bool isEqual(const Holding &a, const Holding &b) { return a == b; }
};

namespace {
/// The fewest groups of the copy's kind that were committed after its own.
using InFlight = llvm::MapVector<Holding, unsigned>;

class TokenFlow {
public:
  explicit TokenFlow(Operation *kernel)
      : kernel(kernel), analysis(kernel), footprints(kernel, analysis) {}

  WaitPlan run();

private:
  void findDeath(Value token, Block &block);

  void visit(Block &block, InFlight &state);
  void visitRegions(Operation *op, InFlight &state);
  void visitLoop(Operation *loop, InFlight &state);
  void forward(Operation *op, ValueRange from, ValueRange to, InFlight &state);
  void issue(Operation *copy, InFlight &state);
  void drain(Operation *op, InFlight &state);
  void finishWrites(Operation *op, InFlight &state);
  bool mayTouchWindow(Operation *op, const Holding &store);
  void waitBefore(Operation *op, InFlight &state,
                  llvm::function_ref<bool(Value, Operation *)> isWanted,
                  Value unless = {});
  const Footprint &getBuffer(Operation *copy);

  Operation *kernel;
  KernelAnalysis analysis;
  Footprints footprints;
  DominanceInfo dominance;
  DenseMap<Operation *, Footprint> buffers;

  /// The tokens that are used neither by an op nor after it.
  DenseMap<Operation *, SmallVector<Value, 2>> deadBefore;
  /// The tokens whose last use is that an op passes them on.
  DenseSet<std::pair<Value, Operation *>> movedBy;
  /// The ops that have a copy or a wait in them.
  DenseSet<Operation *> holders;
  DenseMap<Operation *, InFlight> loopHeads;
  WaitPlan plan;
};
} // namespace

/// Adds a holding and returns whether that told anything new.
static bool hold(InFlight &state, Holding holding, unsigned age) {
  auto [entry, isNew] = state.try_emplace(holding, age);
  bool isYounger = age < entry->second;
  entry->second = std::min(entry->second, age);
  return isNew || isYounger;
}

static bool join(InFlight &state, const InFlight &other) {
  bool changed = false;
  for (auto [holding, age] : other)
    changed |= hold(state, holding, age);
  return changed;
}

/// Notes that `loop` starts another iteration.
static void repeat(Operation *loop, InFlight &state) {
  InFlight result;
  for (auto [holding, age] : state) {
    if (isa<AsyncStoreOp>(holding.copy) && loop->isAncestor(holding.copy) &&
        (!holding.repeated || loop->isAncestor(holding.repeated)))
      holding.repeated = loop;
    hold(result, holding, age);
  }
  state = std::move(result);
}

WaitPlan TokenFlow::run() {
  kernel->walk([&](Operation *op) {
    if (isa<AsyncCopyOp, AsyncStoreOp, AsyncWaitOp>(op) || holders.contains(op))
      holders.insert(op->getParentOp());
  });
  auto findDeaths = [&](ValueRange values) {
    for (Value value : values)
      if (isToken(value))
        findDeath(value, *value.getParentBlock());
  };
  kernel->walk([&](Block *block) {
    findDeaths(block->getArguments());
    for (Operation &op : *block)
      findDeaths(op.getResults());
  });
  InFlight state;
  visit(kernel->getRegion(0).front(), state);
  return std::move(plan);
}

/// Records where `token`, which is not needed after `block`, dies on each path.
void TokenFlow::findDeath(Value token, Block &block) {
  Operation *last = nullptr;
  for (Operation *user : token.getUsers())
    if (Operation *op = block.findAncestorOpInBlock(*user))
      if (!last || last->isBeforeInBlock(op))
        last = op;
  if (!last) {
    Operation *source = token.getDefiningOp();
    bool isLocal = source && source->getBlock() == &block;
    deadBefore[isLocal ? source->getNextNode() : &block.front()].push_back(
        token);
    return;
  }
  if (isBranch(last)) {
    for (Region &region : last->getRegions())
      findDeath(token, region.front());
    return;
  }
  if (llvm::none_of(token.getUsers(), [&](Operation *user) {
        return last->isProperAncestor(user);
      }))
    movedBy.insert({token, last});
  if (Operation *next = last->getNextNode())
    deadBefore[next].push_back(token);
}

const Footprint &TokenFlow::getBuffer(Operation *copy) {
  auto [entry, isNew] = buffers.try_emplace(copy);
  if (isNew)
    entry->second = footprints.get(copy, cast<GlobalAccessOp>(copy).getLocal());
  return entry->second;
}

void TokenFlow::visit(Block &block, InFlight &state) {
  for (Operation &op : block) {
    plan.waitsBefore.erase(&op);
    if (!state.empty()) {
      drain(&op, state);
      finishWrites(&op, state);
    }

    if (isa<AsyncCopyOp, AsyncStoreOp>(op))
      issue(&op, state);
    else if (isa<AsyncWaitOp>(op))
      waitBefore(&op, state, [&](Value token, Operation *) {
        return llvm::is_contained(op.getOperands(), token);
      });
    else if (auto select = dyn_cast<arith::SelectOp>(op))
      forward(select, {select.getTrueValue(), select.getFalseValue()},
              {select.getResult(), select.getResult()}, state);
    else if (isa<scf::ForOp, scf::WhileOp>(op))
      visitLoop(&op, state);
    else if (isBranch(&op))
      visitRegions(&op, state);
  }
}

void TokenFlow::visitRegions(Operation *op, InFlight &state) {
  InFlight merged;
  for (Region &region : op->getRegions()) {
    InFlight taken = state;
    if (!region.empty()) {
      visit(region.front(), taken);
      Operation *yield = region.front().getTerminator();
      forward(yield, yield->getOperands(), op->getResults(), taken);
    }
    join(merged, taken);
  }
  state = std::move(merged);
}

void TokenFlow::visitLoop(Operation *loop, InFlight &state) {
  // Between the iterations of an scf.for, its results hold the carried tokens.
  auto forOp = dyn_cast<scf::ForOp>(loop);
  auto whileOp = dyn_cast<scf::WhileOp>(loop);
  ValueRange carried = loop->getResults();
  if (whileOp)
    carried = whileOp.getBeforeArguments();
  Block &body = loop->getRegions().back().front();
  ValueRange arguments = body.getArguments().drop_front(forOp ? 1 : 0);
  Operation *yield = body.getTerminator();

  // Starting from the last visit's head keeps nested loops from taking
  // exponential time.
  forward(loop, cast<LoopLikeOpInterface>(loop).getInits(), carried, state);
  join(loopHeads[loop], state);
  InFlight next;
  do {
    state = loopHeads[loop];
    if (whileOp) {
      visit(*whileOp.getBeforeBody(), state);
      scf::ConditionOp condition = whileOp.getConditionOp();
      forward(condition, condition.getArgs(), loop->getResults(), state);
    }
    next = state;
    forward(nullptr, loop->getResults(), arguments, next);
    visit(body, next);
    forward(yield, yield->getOperands(), carried, next);
    repeat(loop, next);
  } while (join(loopHeads[loop], next));
}

/// Lets `to` stand for the copies of `from`. Without an `op` it renames them.
void TokenFlow::forward(Operation *op, ValueRange from, ValueRange to,
                        InFlight &state) {
  if (llvm::none_of(from, isToken))
    return;
  InFlight result;
  for (auto [holding, age] : state) {
    auto [token, copy, repeated, hasRead] = holding;
    bool isPassed = false;
    for (auto [source, target] : llvm::zip_equal(from, to)) {
      if (source == token) {
        hold(result, {target, copy, repeated}, age);
        isPassed = true;
      }
    }
    // A wait for a select's groups covers both arms, but one for its mbarrier
    // covers only the chosen arm.
    bool isMoved = isPassed && (!op || movedBy.contains({token, op}));
    if (!isMoved ||
        (isa_and_present<arith::SelectOp>(op) && !getCopyGroup(copy)))
      hold(result, holding, age);
  }
  state = std::move(result);
}

void TokenFlow::issue(Operation *copy, InFlight &state) {
  std::optional<CopyGroup> group = getCopyGroup(copy);
  llvm::SmallSetVector<Value, 8> loads;
  for (auto &[holding, age] : state) {
    if (getCopyGroup(holding.copy) != group)
      continue;
    if (group)
      age = std::min(age + 1, kMaxPendingGroups);
    else
      loads.insert(holding.token);
  }
  if (!group) {
    unsigned numLoads = loads.size() + 1;
    for (Value oldest : loads) {
      if (numLoads <= kMaxMbarriers)
        break;
      waitBefore(copy, state, [&](Value token, Operation *other) {
        return token == oldest && !getCopyGroup(other);
      });
      --numLoads;
    }
    plan.numMbarriers = std::max(plan.numMbarriers, numLoads);
  }
  hold(state, {copy->getResult(0), copy}, 0);
}

/// Ends the copies that must not, or need not, be in flight when `op` runs.
void TokenFlow::drain(Operation *op, InFlight &state) {
  // Nobody may read what a dropped load brings, so it might as well end here
  // and free its bytes. A dropped store goes on for as long as it can.
  auto select = dyn_cast_if_present<arith::SelectOp>(op->getPrevNode());
  for (Value dead : deadBefore.lookup(op)) {
    bool isArm = select && llvm::is_contained(select->getOperands(), dead);
    waitBefore(
        op, state,
        [&](Value token, Operation *copy) {
          return token == dead && isa<AsyncCopyOp>(copy);
        },
        isArm ? select.getResult() : Value());
    forward(nullptr, dead, Value(), state);
  }

  for (Value memory : getAccessedMemory(op)) {
    if (!isa<SharedType>(memory.getType()) || !mayWrite(op, memory))
      continue;
    Footprint written = footprints.get(op, memory);
    waitBefore(op, state, [&](Value token, Operation *copy) {
      return !token &&
             footprints.mayOverlap(getBuffer(copy), written, Lag{kernel});
    });
  }

  if (op->getNextNode())
    return;
  waitBefore(op, state, [&](Value, Operation *copy) {
    return op->getParentOp() == kernel ||
           llvm::any_of(getBuffer(copy).places, [&](Footprint::Place place) {
             return place.root && place.root.getParentBlock() == op->getBlock();
           });
  });
}

/// Whether program order needs the writes of `store` to end before `op`.
bool TokenFlow::mayTouchWindow(Operation *op, const Holding &store) {
  if (areLikeAtomics(store.copy, op))
    return false;
  return llvm::any_of(getAccessedMemory(op), [&](Value memory) {
    return !isa<SharedType>(memory.getType()) &&
           footprints.mayOverlap(
               footprints.get(store.copy,
                              cast<AsyncStoreOp>(store.copy).getMemref()),
               footprints.get(op, memory),
               store.repeated ? Lag{store.repeated, 1, /*orMore=*/true}
                              : Lag());
  });
}

/// Ends the stores that have been waited for and whose window `op` may touch.
/// No wait can go into an op without copies, which threads may run apart.
void TokenFlow::finishWrites(Operation *op, InFlight &state) {
  if (holders.contains(op))
    return;
  std::optional<unsigned> pending;
  for (const auto &[holding, age] : state) {
    if (!holding.hasRead || (pending && *pending <= age))
      continue;
    auto check = [&](Operation *inner) {
      return mayTouchWindow(inner, holding) ? WalkResult::interrupt()
                                            : WalkResult::advance();
    };
    if ((age >= kMaxWritingStores && isa<AsyncStoreOp>(op)) ||
        op->walk(check).wasInterrupted())
      pending = age;
  }
  if (!pending)
    return;
  // One wait, and one barrier after it, then serves for a whole iteration.
  for (const auto &[holding, age] : state)
    if (holding.hasRead && holding.repeated)
      pending = std::min(*pending, age);
  plan.waitsBefore[op].pendingWrites = pending;
  state.remove_if([&](const std::pair<Holding, unsigned> &entry) {
    return entry.first.hasRead && entry.second >= *pending;
  });
}

/// Plans the least wait that ends the wanted copies, and forgets all it ends.
void TokenFlow::waitBefore(
    Operation *op, InFlight &state,
    llvm::function_ref<bool(Value, Operation *)> isWanted, Value unless) {
  std::optional<unsigned> pending[2];
  llvm::SmallMapVector<Value, Waits::Allocations, 2> loads;
  for (auto [holding, age] : state) {
    if (holding.hasRead || !isWanted(holding.token, holding.copy))
      continue;
    if (std::optional<CopyGroup> group = getCopyGroup(holding.copy)) {
      std::optional<unsigned> &count = pending[unsigned(*group)];
      count = std::min(count.value_or(age), age);
    } else {
      loads.try_emplace(holding.token);
    }
  }

  InFlight writing;
  state.remove_if([&](const std::pair<Holding, unsigned> &entry) {
    auto [token, copy, repeated, hasRead] = entry.first;
    if (hasRead)
      return false;
    Waits::Allocations *allocations = nullptr;
    if (std::optional<CopyGroup> group = getCopyGroup(copy)) {
      std::optional<unsigned> count = pending[unsigned(*group)];
      if (!count || entry.second < *count)
        return false;
      Waits::Groups &wait = plan.waitsBefore[op].groups[unsigned(*group)];
      wait.pending = std::min(wait.pending.value_or(*count), *count);
      allocations = &wait.allocations;
    } else {
      if (!loads.contains(token))
        return false;
      allocations = &loads[token];
    }
    for (const Footprint::Place &place : getBuffer(copy).places)
      if (place.root && dominance.properlyDominates(place.root, op))
        allocations->insert(place.root);
    // Nothing may touch the window of a store whose token was dropped.
    if (token && isa<AsyncStoreOp>(copy))
      hold(writing, {Value(), copy, repeated, /*hasRead=*/true}, entry.second);
    return true;
  });
  join(state, writing);
  for (auto &[token, allocations] : loads)
    plan.waitsBefore[op].loads.push_back({token, unless, allocations});
}

WaitPlan ordering::planWaits(Operation *kernel) {
  return TokenFlow(kernel).run();
}
