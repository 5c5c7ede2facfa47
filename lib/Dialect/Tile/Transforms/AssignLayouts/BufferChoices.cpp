//===- BufferChoices.cpp - Buffers in the search for layouts --------------===//

#include "BufferChoices.h"

#include "../Queries.h"
#include "LayoutGraph.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Hardware/Wavefronts.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/SharedAccess.h"
#include "tile/Plan/Swizzle.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// The cost of a choice that would get a forced `via` refused.
constexpr Cost kDisobedienceCost = Cost(1) << 32;

/// The buffer that `op` moves elements to or from, if any.
static Value getAccessedBuffer(Operation *op) {
  if (auto load = dyn_cast<LocalLoadOp>(op))
    return load.getBuffer();
  if (auto store = dyn_cast<LocalStoreOp>(op))
    return store.getBuffer();
  auto copy = dyn_cast<GlobalAccessOp>(op);
  return copy && isa<SharedType>(copy.getLocal().getType()) ? copy.getLocal()
                                                            : Value();
}

/// `window` as seen by a layout of `rank`, which may describe just one stage.
static Window dropStage(Window window, unsigned rank) {
  if (window.origin.size() == rank)
    return window;
  window.origin.erase(window.origin.begin());
  for (unsigned &dim : window.dims)
    --dim;
  return window;
}

static SharedView getView(BufferSource source, Attribute layout) {
  return {getSharedLayout(cast<SharedType>(
              withLayout(source.allocation.getType(), layout))),
          getElementBits(source.allocation), source.window};
}

void BufferChoices::formClasses(Operation *kernel) {
  std::vector<Class> singles;
  DenseMap<Operation *, unsigned> numbers;
  SmallVector<Operation *> accesses;
  SmallVector<Value> buffers;
  SmallVector<OpOperand *> operands;
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto allocation = dyn_cast<AllocOp>(op)) {
      numbers[op] = singles.size();
      singles.push_back({{allocation}});
    } else if (getAccessedBuffer(op)) {
      accesses.push_back(op);
      buffers.push_back(getAccessedBuffer(op));
    } else if (usesWgmma(op)) {
      for (OpOperand &operand : op->getOpOperands())
        if (isa<SharedType>(operand.get().getType()))
          operands.push_back(&operand);
    }
  });
  for (OpOperand *operand : operands) {
    buffers.push_back(operand->get());
    for (const BufferSource &source : analysis.getSources(operand->get()))
      singles[numbers.at(source.allocation)].operands.push_back(
          {{operand->getOwner(), source}, operand->getOperandNumber()});
  }
  for (Operation *op : accesses)
    for (const BufferSource &source :
         analysis.getSources(getAccessedBuffer(op)))
      singles[numbers.at(source.allocation)].accesses.push_back({op, source});

  for (Class &single : singles) {
    SharedType type = single.allocations[0].getType();
    auto spansStages = [](const Access &access) {
      return llvm::is_contained(access.source.window.dims, 0u);
    };
    bool isRing =
        single.accesses.size() + single.operands.size() > 0 &&
        llvm::none_of(single.accesses, spansStages) &&
        llvm::none_of(llvm::make_first_range(single.operands), spansStages);
    single.shape = TileShape(type.getShape().drop_front(isRing));
    single.elementBits = getStorageBits(type.getElementType());
  }

  llvm::IntEqClasses groups(singles.size());
  for (Value buffer : buffers) {
    auto sources = analysis.getSources(buffer);
    for (const BufferSource &source : sources) {
      unsigned first = numbers.at(sources[0].allocation);
      unsigned other = numbers.at(source.allocation);
      if (singles[first].shape == singles[other].shape)
        groups.join(first, other);
    }
  }
  groups.compress();

  classes.resize(groups.getNumClasses());
  for (auto [index, single] : llvm::enumerate(singles)) {
    Class &group = classes[groups[index]];
    AllocOp allocation = single.allocations[0];
    classOfAllocation[allocation] = groups[index];
    group.allocations.push_back(allocation);
    group.accesses.append(single.accesses);
    group.operands.append(single.operands);
    group.shape = single.shape;
    group.elementBits = single.elementBits;
    if (!group.written)
      group.written = allocation.getType().getLayout();
  }
}

/// The layout that `attribute` gives `allocation`, if it fits.
static std::optional<SharedLayout> tryLayout(AllocOp allocation,
                                             Attribute attribute) {
  return llvm::expectedToOptional(getSharedLayout(
      attribute, allocation.getType().getShape(), getElementBits(allocation)));
}

LogicalResult BufferChoices::adoptViewLayout(Operation *view) {
  Attribute layout = getLayoutAttr(view->getResultTypes()[0]);
  if (!layout || getLayoutAttr(view->getOperand(0).getType()))
    return success();
  for (BufferSource &source : analysis.getSources(view->getResult(0))) {
    if (source.allocation.getType().getLayout())
      continue;
    Class &group = classes[classOfAllocation.at(source.allocation)];
    if (llvm::is_sorted(source.window.dims) &&
        (!group.written || group.written == layout) &&
        tryLayout(source.allocation, layout)) {
      group.written = layout;
      continue;
    }
    InFlightDiagnostic error =
        emitError(view->getLoc())
        << "the addresses of a view follow its allocation, which cannot take "
           "this view's layout; write the layout on the tile.alloc only";
    error.attachNote(source.allocation.getLoc()) << "the allocation is here";
    return error;
  }
  return success();
}

/// The dimension along which the first offsets of `layout` run.
static std::optional<unsigned> findInnerDim(const SharedLayout &layout) {
  const TileShape &shape = layout.getShape();
  for (unsigned dim = 0; dim < shape.getRank(); ++dim)
    if (shape[dim] > 1 && layout.getOffset(shape.pack(dim, 1)) == 1)
      return dim;
  return std::nullopt;
}

void BufferChoices::findChoices(Class &group) const {
  unsigned rank = group.shape.getRank();
  if (group.written) {
    for (AllocOp allocation : group.allocations) {
      std::optional<SharedLayout> layout = tryLayout(allocation, group.written);
      if (!layout) {
        // A ring's own layout does not fit a plain buffer of its class.
        group.written = {};
        return findChoices(group);
      }
      unsigned stages = layout->getShape().getRank() - rank;
      if (auto dim = findInnerDim(*layout); dim && *dim >= stages)
        group.innerDim = *dim - stages;
    }
    group.choices = {group.written};
    return;
  }

  MLIRContext *context = group.allocations[0].getContext();
  auto add = [&](const SharedLayout &layout) {
    Attribute attribute = getLayoutAttr(context, layout, group.elementBits);
    if (!llvm::is_contained(group.choices, attribute))
      group.choices.push_back(attribute);
  };
  for (const Access &access : group.accesses) {
    auto copy = dyn_cast<GlobalAccessOp>(access.op);
    std::optional<unsigned> dim =
        copy ? analysis.getGlobalView(copy).contiguousDim : std::nullopt;
    if (!dim)
      continue;
    group.innerDim = dropStage(access.source.window, rank).dims[*dim];
    if (usesTma(copy) && group.choices.empty())
      llvm::for_each(
          getTmaLayouts(group.shape, group.elementBits, *group.innerDim), add);
  }
  for (const auto &[access, index] : group.operands) {
    // Without a copy to follow, either of the matrix's dimensions may do.
    Window window = dropStage(access.source.window, rank);
    for (unsigned dim : ArrayRef(window.dims).take_back(2))
      if (group.innerDim.value_or(dim) == dim && group.elementBits >= 8)
        llvm::for_each(getWgmmaLayouts(group.shape, group.elementBits, dim),
                       add);
  }
  group.isOpen = group.choices.empty();
  if (!group.isOpen)
    return;
  for (int64_t dim : getRowMajorOrder(rank))
    add(SharedLayout::getDense(group.shape, getOrderFrom(rank, dim)));
}

LogicalResult BufferChoices::gather(Operation *kernel) {
  formClasses(kernel);
  WalkResult result = kernel->walk([&](Operation *op) {
    return isBufferView(op) ? WalkResult(adoptViewLayout(op))
                            : WalkResult::advance();
  });
  if (result.wasInterrupted())
    return failure();
  for (Class &group : classes)
    findChoices(group);
  return success();
}

unsigned BufferChoices::guessInnerDim(Value buffer) const {
  for (const BufferSource &source : analysis.getSources(buffer)) {
    const Class &group = classes[classOfAllocation.at(source.allocation)];
    unsigned rank = group.shape.getRank();
    Window window = dropStage(source.window, rank);
    auto *dim = llvm::find(window.dims, group.innerDim.value_or(rank - 1));
    if (dim != window.dims.end())
      return dim - window.dims.begin();
  }
  return getTileShape(buffer).getRank() - 1;
}

/// What `view` costs as operand `index` of wgmma, beyond the best layout.
static Cost getOperandCost(const SharedView &view, unsigned index) {
  const TileShape &shape = view.window.shape;
  std::optional<WgmmaDescriptor> descriptor =
      llvm::expectedToOptional(describeWgmmaOperand(view, index));
  // What wgmma cannot read is copied, at worst an element at a time.
  if (!descriptor)
    return shape.getNumElements();
  if (index == 0)
    return 0;
  // Each further instruction along N reads its rows of A again.
  int64_t columns = shape.getExtents().back();
  int64_t further = llvm::divideCeil(columns, descriptor->maxLines) -
                    llvm::divideCeil(columns, kMaxWgmmaColumns);
  int64_t termBytes = shape.getNumElements() / columns * view.elementBits / 8;
  return further * kWgmmaRows * termBytes / kLineBytes;
}

Cost BufferChoices::getWgmmaCost(const Class &group, Attribute layout) const {
  Cost cost = 0;
  for (const auto &[access, index] : group.operands) {
    if (group.elementBits < 8 || group.elementBits > 32)
      break;
    Cost once = getOperandCost(getView(access.source, layout), index);
    cost = addCosts(cost, scaleCost(once, getWeight(access.op->getBlock())));
  }
  return cost;
}

Cost BufferChoices::getTmaCost(const Class &group, Attribute layout) const {
  Cost cost = 0;
  for (const Access &access : group.accesses) {
    if (!usesTma(access.op))
      continue;
    std::optional<TmaPlan> plan = llvm::expectedToOptional(
        planTma(cast<GlobalAccessOp>(access.op), getView(access.source, layout),
                analysis));
    cost = addCosts(cost, scaleCost(plan ? plan->cost : kDisobedienceCost,
                                    getWeight(access.op->getBlock())));
  }
  return cost;
}

/// The threads of `node` on the window that it accesses, which a
/// `tile.local_store` with `from` makes smaller than its tile.
static ThreadLayout getThreads(const LayoutGraph &graph, unsigned node,
                               unsigned choice, const Window &window) {
  const ThreadLayout &layout = graph.pool[graph.nodes[node].choices[choice][0]];
  return layout.shape == window.shape ? layout
                                      : restrictLayout(layout, window.shape);
}

static Direction getDirection(Operation *access) {
  return isa<LocalLoadOp>(access) ? Direction::Load : Direction::Store;
}

static Cost getCopyCost(Operation *op, const ThreadLayout &threads,
                        const GlobalView &source, const SharedView &view,
                        bool ignoresConflicts) {
  auto cache = op->getAttrOfType<StringAttr>("cache");
  CopyPlan plan = planCopy(threads, source, view, cache && cache == "ca");
  if (ignoresConflicts)
    plan.wavefronts = plan.idealWavefronts;
  bool disobeys = requiresCpAsync(op) &&
                  !(cache && cache == "cg" ? plan.bypassesL1 : plan.isAsync);
  // The plan is for a warp that has work, and others may have none.
  int idleBits = llvm::popcount(plan.access.idleThreadBits >> kLaneBits);
  return (plan.getCost() >> idleBits) + (disobeys ? kDisobedienceCost : 0);
}

void BufferChoices::price(const LayoutGraph &graph, CostGraph &costs) {
  for (auto [index, node] : llvm::enumerate(graph.nodes))
    if (node.op)
      nodeOfAccess[node.op] = index;

  for (Class &group : classes) {
    group.variable = costs.addVariable(
        llvm::map_to_vector(group.choices, [&](Attribute layout) {
          return addCosts(getTmaCost(group, layout),
                          getWgmmaCost(group, layout));
        }));
    for (const Access &access : group.accesses) {
      auto node = nodeOfAccess.find(access.op);
      if (node == nodeOfAccess.end())
        continue;
      auto views = llvm::map_to_vector<2>(group.choices, [&](Attribute layout) {
        return getView(access.source, layout);
      });
      std::optional<GlobalView> source;
      if (auto copy = dyn_cast<GlobalAccessOp>(access.op))
        source = analysis.getGlobalView(copy);
      auto getCost = [&](const ThreadLayout &threads, const SharedView &view) {
        if (source)
          return getCopyCost(access.op, threads, *source, view, group.isOpen);
        SharedAccessPlan plan =
            planSharedAccess(threads, view, getDirection(access.op), target);
        if (group.isOpen)
          plan.wavefronts = plan.idealWavefronts;
        return plan.getCost();
      };
      costs.addEdge(node->second, group.variable, [&](unsigned i, unsigned j) {
        ThreadLayout threads =
            getThreads(graph, node->second, i, access.source.window);
        return scaleCost(isTooLarge(threads) ? kDisobedienceCost
                                             : getCost(threads, views[j]),
                         graph.nodes[node->second].weight);
      });
    }
  }
}

/// Keeps each use once, and only the heaviest, which bounds the synthesis.
static void addUse(SmallVectorImpl<BufferUse> &uses, BufferUse use) {
  constexpr unsigned kMaxUses = 32;
  auto getKey = [](const BufferUse &of) {
    return std::tie(of.direction, of.copyDim, of.threads, of.window);
  };
  for (BufferUse &known : uses) {
    if (getKey(known) == getKey(use)) {
      known.weight += use.weight;
      return;
    }
  }
  uses.push_back(std::move(use));
  if (uses.size() > kMaxUses)
    uses.erase(llvm::min_element(
        uses, [](const BufferUse &left, const BufferUse &right) {
          return left.weight < right.weight;
        }));
}

Attribute BufferChoices::synthesize(const Class &group,
                                    const LayoutGraph &graph,
                                    const CostGraph::Solution &solution) const {
  SmallVector<BufferUse, 0> uses;
  for (const Access &access : group.accesses) {
    auto node = nodeOfAccess.find(access.op);
    if (node == nodeOfAccess.end())
      continue;
    const Window &window = access.source.window;
    BufferUse use = {
        getThreads(graph, node->second, solution[node->second], window),
        dropStage(window, group.shape.getRank()), getDirection(access.op),
        std::nullopt, graph.nodes[node->second].weight};
    if (auto copy = dyn_cast<GlobalAccessOp>(access.op))
      use.copyDim = analysis.getGlobalView(copy).contiguousDim;
    if (!isTooLarge(use.threads))
      addUse(uses, std::move(use));
  }
  if (uses.empty())
    return group.choices.front();
  Attribute swizzle = getLayoutAttr(
      group.choices.front().getContext(),
      synthesizeSwizzle(group.shape, group.elementBits, uses, target),
      group.elementBits);

  // A swizzle may trade a copy's width for its other uses, but not a forced
  // copy's. The search has found a dense layout that serves those.
  auto isDisobeyed = [&](const Access &access) {
    auto node = nodeOfAccess.find(access.op);
    if (node == nodeOfAccess.end() || !requiresCpAsync(access.op))
      return false;
    ThreadLayout threads = getThreads(
        graph, node->second, solution[node->second], access.source.window);
    return !isTooLarge(threads) &&
           getCopyCost(access.op, threads,
                       analysis.getGlobalView(cast<GlobalAccessOp>(access.op)),
                       getView(access.source, swizzle),
                       /*ignoresConflicts=*/true) >= kDisobedienceCost;
  };
  return llvm::any_of(group.accesses, isDisobeyed)
             ? group.choices[solution[group.variable]]
             : swizzle;
}

/// Ops of other dialects tie the type of a buffer to those of other values, so
/// they get a view with the old type.
static void setLayout(AllocOp allocation, Attribute layout) {
  SharedType oldType = allocation.getType();
  allocation.getResult().setType(cast<SharedType>(withLayout(oldType, layout)));
  Value view;
  for (OpOperand &use : llvm::make_early_inc_range(allocation->getUses())) {
    if (isa_and_present<TileDialect>(use.getOwner()->getDialect()))
      continue;
    if (!view) {
      OpBuilder builder(allocation->getNextNode());
      view =
          SubviewOp::create(builder, allocation.getLoc(), oldType, allocation,
                            SmallVector<int64_t>(oldType.getRank()));
    }
    use.set(view);
  }
}

void BufferChoices::apply(const LayoutGraph &graph,
                          const CostGraph::Solution &solution) {
  auto isOpen = [](AllocOp allocation) {
    // Scratch is mere bytes.
    return !allocation.getType().getLayout() &&
           llvm::none_of(allocation->getUsers(), llvm::IsaPred<ScratchOp>);
  };
  for (const Class &group : classes) {
    Attribute layout = group.isOpen ? synthesize(group, graph, solution)
                                    : group.choices[solution[group.variable]];
    for (AllocOp allocation : group.allocations)
      if (isOpen(allocation))
        setLayout(allocation, layout);
  }
}
