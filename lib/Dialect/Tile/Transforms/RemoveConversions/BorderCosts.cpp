//===- BorderCosts.cpp - What ops cost in other layouts -------------------===//

#include "BorderCosts.h"

#include "../AccessCost.h"
#include "../Queries.h"
#include "../TileConverter.h"
#include "Links.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/Conversion.h"
#include "tile/Plan/SharedAccess.h"
#include "tile/Plan/Slice.h"
#include "tile/Plan/SplitWarps.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What a conversion costs beside its plan, so that even a free one goes.
constexpr Cost kConversionOverhead = 1;

bool tile::detail::isRemovableConversion(Operation *op) {
  auto conversion = dyn_cast<ConvertLayoutOp>(op);
  return conversion && !isKept(op) && !conversion.getScratch();
}

/// The matrix of `tile` in `layout`, with the 32 lanes that it will run on.
static ThreadLayout getThreads(Value tile, Attribute layout) {
  return toNvidiaWarps(getThreadLayout(withLayout(tile.getType(), layout)));
}

BorderCosts::BorderCosts(Operation *kernel, const TileGroups &graph,
                         const Target &target)
    : graph(graph), target(target), analysis(kernel) {
  kernel->walk([&](ConvertLayoutOp op) {
    if (!op->use_empty() &&
        llvm::all_of(op->getUsers(), llvm::IsaPred<ExtractSliceOp>))
      repairs.insert({getLayoutAttr(op.getSource().getType()),
                      getLayoutAttr(op.getType())});
  });
}

Cost BorderCosts::getConversionCost(Value tile, Attribute from, Attribute to) {
  if (!from || !to || from == to)
    return 0;
  auto [entry, isNew] = conversionCosts.try_emplace(
      {withLayout(tile.getType(), from), withLayout(tile.getType(), to)});
  if (isNew)
    entry->second = kConversionOverhead +
                    planConversion(getThreads(tile, from), getThreads(tile, to),
                                   getElementBits(tile), target)
                        .cost;
  return entry->second;
}

std::pair<Cost, size_t>
BorderCosts::planAccess(Operation *op, const ThreadLayout &threads) const {
  Direction direction =
      op->getNumResults() ? Direction::Load : Direction::Store;
  if (auto global = dyn_cast<GlobalAccessOp>(op)) {
    GlobalAccessPlan plan =
        planGlobalAccess(threads, analysis.getGlobalView(global), direction);
    return {weighAccess(global, plan), plan.firsts.size()};
  }

  Value buffer = op->getOperands().back();
  auto view = llvm::expectedToOptional(analysis.getSharedView(buffer));
  if (view &&
      llvm::all_of(analysis.getSources(buffer), [](BufferSource source) {
        return source.allocation.getType().getLayout();
      })) {
    SharedAccessPlan plan = planSharedAccess(threads, *view, direction, target);
    return {plan.getCost(), plan.firsts.size()};
  }
  // A buffer without a layout will get one that suits the access.
  constexpr Cost kWavefrontsPerVector = kMaxVectorBits / 8 / kBankBytes;
  size_t numVectors = llvm::divideCeil(
      threads.countLiveRegisters() * getElementBits(buffer), kMaxVectorBits);
  return {numVectors * (kWavefrontsPerVector + 1), numVectors};
}

std::optional<Cost> BorderCosts::getAccessCost(Operation *op, Value tile,
                                               Attribute layout) {
  Attribute original = getLayoutAttr(tile.getType());
  ThreadLayout before = getThreads(tile, original);
  ThreadLayout after = getThreads(tile, layout);
  if (isa<LoadOp, MaskedLoadOp, GatherOp>(op) &&
      countReplicaBits(after) > countReplicaBits(before))
    return std::nullopt;
  auto [cost, numInstructions] = planAccess(op, after);
  if (!repairs.contains({original, layout}))
    return cost;
  // The thread reads or writes the rest of each line with the next slice.
  auto [oldCost, oldInstructions] = planAccess(op, before);
  return numInstructions <= oldInstructions ? std::min(cost, oldCost) : cost;
}

Cost BorderCosts::getTransposeCost(TransposeOp op, Layouts layouts) {
  if (!layouts[0] || !layouts[1])
    return 0;
  ThreadLayout given =
      getThreadLayout(withLayout(op.getSource().getType(), layouts[1]))
          .permute(op.getPermutation());
  if (haveSameRegisters(given,
                        getThreadLayout(withLayout(op.getType(), layouts[0]))))
    return 0;
  return getConversionCost(op, getLayoutAttr(op.getContext(), given),
                           layouts[0]);
}

/// An operand that the dot must convert in any case may as well come in the
/// layout of a repaired slice.
bool BorderCosts::canRetype(DotOp op, const Border &border,
                            Layouts layouts) const {
  for (auto [port, layout] : llvm::zip_equal(border.ports, layouts)) {
    Attribute original = getLayoutAttr(port.tile.getType());
    if (layout == original)
      continue;
    if (port.tile == op.getResult() || port.tile == op.getC() ||
        !repairs.contains({original, layout}))
      return false;
    if (!getLayoutAttr(op.getType()))
      continue;
    DotPlan plan = planDot(op);
    if (haveSameRegisters(getThreadLayout(port.tile.getType()),
                          port.tile == op.getA() ? plan.a : plan.b))
      return false;
  }
  return true;
}

static SmallVector<Attribute> getOriginalLayouts(const Border &border) {
  return llvm::map_to_vector(border.ports, [](const Border::Port &port) {
    return getLayoutAttr(port.tile.getType());
  });
}

static bool isAccess(Operation *op) {
  if (auto store = dyn_cast<LocalStoreOp>(op))
    return !store.getFrom();
  return isa<LoadOp, StoreOp, LocalLoadOp, MaskedLoadOp, MaskedStoreOp,
             GatherOp, ScatterOp>(op);
}

static std::optional<Cost> freeIf(bool condition) {
  return condition ? std::optional<Cost>(0) : std::nullopt;
}

std::optional<Cost> BorderCosts::priceOp(const Border &border,
                                         Layouts layouts) {
  Operation *op = border.op;
  SmallVector<Attribute> originals = getOriginalLayouts(border);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return getTransposeCost(transpose, layouts);
  if (auto dot = dyn_cast<DotOp>(op))
    return freeIf(canRetype(dot, border, layouts));

  bool isUnchanged = llvm::equal(layouts, originals);
  bool isLink = getMainPort(border).has_value();
  // Shared memory serves a slice that was not free, whatever its layouts.
  if (isLink && !isUnchanged && !fits(border, layouts))
    return freeIf(isa<ExtractSliceOp, ConcatOp>(op) &&
                  !fits(border, originals));
  if (isAccess(op) && layouts[0])
    return getAccessCost(op, border.ports.front().tile, layouts[0]);
  return freeIf(isLink || isUnchanged);
}

std::optional<Cost> BorderCosts::getOpCost(const Border &border,
                                           Layouts layouts) {
  Operation *op = border.op;
  Value tile = border.ports.front().tile;
  if (isKept(op) || llvm::any_of(border.ports, [&](const Border::Port &port) {
        return graph.getGroup(port).isOpaque;
      }))
    return freeIf(llvm::equal(layouts, getOriginalLayouts(border)));
  if (isRemovableConversion(op))
    return getConversionCost(tile, layouts[1], layouts[0]);

  UnitAttr none = UnitAttr::get(op->getContext());
  auto key = ArrayAttr::get(op->getContext(),
                            llvm::map_to_vector(layouts, [&](Attribute layout) {
                              return layout ? layout : none;
                            }));
  if (auto known = opCosts.find({op, key}); known != opCosts.end())
    return known->second;
  return opCosts[{op, key}] = priceOp(border, layouts);
}

Adaptation BorderCosts::adapt(const Border &border) {
  Operation *op = border.op;
  Cost runs = getWeight(op->getBlock());
  SmallVector<Attribute> originals = getOriginalLayouts(border), layouts;
  for (auto [port, original] : llvm::zip_equal(border.ports, originals)) {
    const TileGroup &group = graph.getGroup(port);
    layouts.push_back(group.isFixed ? original : group.layout);
  }

  std::optional<Cost> retyped = getOpCost(border, layouts);
  if (isRemovableConversion(op) && retyped) {
    auto load = op->getOperand(0).getDefiningOp<LocalLoadOp>();
    if (*retyped && load && !isKept(load) &&
        load->getBlock() == op->getBlock()) {
      Border reload = {load, {border.ports[1]}};
      if (auto cost = getOpCost(reload, layouts[0]); cost && cost < retyped)
        return {Adaptation::Reload, runs * *cost};
    }
    return {Adaptation::Retype, runs * *retyped};
  }

  // A conversion of an operand stands outside the loops that do not define it.
  Cost converted = runs * *getOpCost(border, originals);
  for (auto [port, layout, original] :
       llvm::zip_equal(border.ports, layouts, originals)) {
    if (isRematerializable(port.tile))
      continue;
    bool isResult = port.tile.getDefiningOp() == op;
    converted += getWeight(Value(port.tile).getParentBlock()) *
                 (isResult ? getConversionCost(port.tile, original, layout)
                           : getConversionCost(port.tile, layout, original));
  }
  if (retyped && runs * *retyped <= converted)
    return {Adaptation::Retype, runs * *retyped};
  return {Adaptation::Convert, converted};
}

Cost BorderCosts::getCost(const TileGroup &group) {
  if (!group.numSteps)
    return 0;
  return group.numSteps * getThreadLayout(withLayout(group.type, group.layout))
                              .countLiveRegisters();
}
