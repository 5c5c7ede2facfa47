//===- Conflicts.cpp - Which accesses must be ordered ---------------------===//

#include "Conflicts.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/SharedAccess.h"

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

static bool isTma(const Access &access) {
  return isa<TmaLoadOp, TmaStoreOp>(access.op);
}

/// Whether the access is ordered with plain ones only by a proxy fence.
static bool isAsync(const Access &access) {
  return isTma(access) || isa<WgmmaOp>(access.op);
}

static bool mayTouch(const Footprint &footprint,
                     const llvm::SmallDenseSet<Value> &roots) {
  return roots.contains(Value()) ||
         llvm::any_of(footprint.places, [&](const Footprint::Place &place) {
           return place.root ? roots.contains(place.root) : !roots.empty();
         });
}

Conflicts::Conflicts(Operation *kernel, const Target &target)
    : target(target), analysis(kernel), footprints(kernel, analysis),
      perThreadOps(findPerThreadOps(kernel)) {
  kernel->walk([&](Operation *op) {
    if (auto store = dyn_cast<TmaStoreOp>(op); store && store.getOwners())
      for (BufferSource &source : analysis.getSources(store.getBuffer()))
        storedInParts.insert(source.allocation);
    for (Value memory : getAccessedMemory(op)) {
      if (isa<SharedType>(memory.getType()) || !mayWrite(op, memory))
        continue;
      Footprint footprint = footprints.get(op, memory);
      for (const Footprint::Place &place : footprint.places) {
        written.insert(place.root);
        if (isa<TmaStoreOp>(op))
          writtenByTma.insert(place.root);
      }
    }
  });
}

SmallVector<Access, 1> Conflicts::getAccesses(Operation *op) {
  SmallVector<Access, 1> accesses;
  auto add = [&](Operation *user, Value memory) {
    Footprint footprint = footprints.get(user, memory);
    if (isPerThread(op))
      for (Footprint::Place &place : footprint.places)
        place.spans.clear();
    if (footprint.isShared() || mayTouch(footprint, written))
      accesses.push_back({op, std::move(footprint), mayWrite(user, memory),
                          getOwners(op, memory), getWarpgroups(op, memory)});
  };

  // The allocations that a wait lists are only kept alive by it.
  if (auto wait = dyn_cast<MbarrierWaitOp>(op)) {
    add(op, wait.getMbarriers());
  } else if (auto arrival = dyn_cast<MbarrierArriveOp>(op)) {
    add(op, arrival.getMbarriers());
  } else if (isPerThread(op)) {
    op->walk([&](Operation *inner) {
      for (Value memory : getAccessedMemory(inner))
        add(inner, memory);
    });
  } else if (!isa<WaitGroupOp>(op)) {
    for (Value memory : getAccessedMemory(op))
      add(op, memory);
  }
  return accesses;
}

/// The layout that says which threads of `op` touch each element, if one does.
static std::optional<ThreadLayout> getTileLayout(Operation *op) {
  Value tile;
  if (auto masked = dyn_cast<MaskedAccessOp>(op); masked && masked.getRowTile())
    return std::nullopt;
  if (isa<LoadOp, StoreOp, MaskedAccessOp>(op))
    tile = cast<GlobalAccessOp>(op).getLocal();
  else if (isa<LocalLoadOp>(op))
    tile = op->getResult(0);
  else if (auto store = dyn_cast<LocalStoreOp>(op); store && !store.getFrom())
    tile = store.getValue();
  if (!tile || !getLayoutAttr(tile.getType()))
    return std::nullopt;
  ThreadLayout threads = getThreadLayout(tile.getType());
  // A lane with only excess to load reads the first element instead.
  if (isa<LocalLoadOp>(op) && threads.shape.hasExcess())
    return std::nullopt;
  return threads;
}

std::optional<ThreadLayout> Conflicts::getOwners(Operation *op,
                                                 Value memory) const {
  bool isShared = isa<SharedType>(memory.getType());
  auto copy = dyn_cast<CpAsyncOp>(op);
  std::optional<ThreadLayout> threads =
      copy && isShared ? getCopyThreads(copy, analysis) : getTileLayout(op);
  if (!threads || threads->getReplicaThreadBits() ||
      threads->getWarpSize() != kWarpSize)
    return std::nullopt;

  // In ldmatrix and stmatrix, lanes touch each other's elements.
  if (isShared && !copy) {
    auto view = expectedToOptional(analysis.getSharedView(memory));
    Direction direction =
        isa<LocalLoadOp>(op) ? Direction::Load : Direction::Store;
    if (!view || planSharedAccess(*threads, *view, direction, target).kind !=
                     SharedAccessKind::Plain)
      return std::nullopt;
  }
  threads->registers = Subspace(threads->registers).getBasis();
  return threads;
}

BitMatrix Conflicts::getWarpgroups(Operation *op, Value memory) const {
  if (storedInParts.empty() || !isa<SharedType>(memory.getType()))
    return {};
  SmallVector<BufferSource, 1> sources = analysis.getSources(memory);
  if (sources.size() != 1 || !storedInParts.contains(sources[0].allocation))
    return {};
  BitMatrix bits;
  if (auto store = dyn_cast<TmaStoreOp>(op)) {
    if (auto plan = expectedToOptional(planTma(store, analysis)))
      bits = plan->shares;
  } else if (std::optional<ThreadLayout> threads = getTileLayout(op)) {
    bits = getWarpgroupBits(*threads);
  }
  SharedView view = cantFail(analysis.getSharedView(memory));
  if (bits.getSupport() & ~view.getLinearBits())
    return {};
  return bits.map([&](Bits column) { return view.toAllocation(column); });
}

bool ordering::haveSameWarpgroups(const Access &earlier, const Access &later) {
  return !earlier.warpgroups.empty() &&
         earlier.warpgroups == later.warpgroups &&
         earlier.footprint.places[0].root == later.footprint.places[0].root;
}

/// Whether each element that both touch is touched by one thread only.
bool Conflicts::haveSameThreads(const Access &earlier, const Access &later,
                                const Lag &lag) {
  // The first thread stores all scalars that are the same in every thread.
  if (isa<memref::StoreOp>(earlier.op) && isa<memref::StoreOp>(later.op))
    return !isPerThread(earlier.op) && !isPerThread(later.op);
  if (!earlier.owners || earlier.owners != later.owners)
    return false;
  Value first = earlier.footprint.memory, second = later.footprint.memory;
  // Two stages of a ring are either the same or disjoint.
  if (first.getDefiningOp<StageOp>() && second.getDefiningOp<StageOp>()) {
    first = first.getDefiningOp<StageOp>().getSource();
    second = second.getDefiningOp<StageOp>().getSource();
  }
  if (first != second ||
      (lag.changes(first) && !first.getDefiningOp<AllocOp>()))
    return false;
  if (earlier.footprint.isShared())
    return true;
  if (earlier.footprint.places.front().spans.empty())
    return false;
  return llvm::all_of_zip(
      cast<GlobalAccessOp>(earlier.op).getIndices(),
      cast<GlobalAccessOp>(later.op).getIndices(),
      [&](Value a, Value b) { return footprints.isSameIndex(a, b, lag); });
}

Ordering Conflicts::getNeed(const Access &earlier, const Access &later,
                            const Lag &lag) {
  // Every thread sees a TMA load end on its mbarrier, whose set-up the load was
  // itself ordered after.
  if (isa<TmaLoadOp>(earlier.op) || isa<MbarrierWaitOp>(later.op))
    return Ordering::None;
  if ((!earlier.isWrite && !later.isWrite) ||
      (!later.footprint.isShared() && areLikeAtomics(earlier.op, later.op)) ||
      !footprints.mayOverlap(earlier.footprint, later.footprint, lag) ||
      haveSameThreads(earlier, later, lag))
    return Ordering::None;
  // The fallback of a store has its own fences.
  if (isa<TmaStoreOp>(earlier.op) && isa<TmaStoreOp>(later.op))
    return Ordering::Barrier;
  if (!later.footprint.isShared())
    return isTma(earlier) || isTma(later) ? Ordering::GlobalFence
                                          : Ordering::Barrier;
  // A thread that is late for one phase of an mbarrier must not miss it.
  if (isa<MbarrierWaitOp>(earlier.op))
    return Ordering::Barrier;
  return isAsync(later) && !isAsync(earlier) ? Ordering::SharedFence
                                             : Ordering::Barrier;
}

Ordering Conflicts::getMaxNeed(const Access &later) const {
  if (isa<MbarrierWaitOp>(later.op))
    return Ordering::None;
  if (later.footprint.isShared())
    return isAsync(later) ? Ordering::SharedFence : Ordering::Barrier;
  return isTma(later) || mayTouch(later.footprint, writtenByTma)
             ? Ordering::GlobalFence
             : Ordering::Barrier;
}
