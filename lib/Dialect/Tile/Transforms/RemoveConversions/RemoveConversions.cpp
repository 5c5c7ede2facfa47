//===- RemoveConversions.cpp - Pushes conversions away --------------------===//

#include "../KernelPass.h"
#include "../Queries.h"
#include "../TileConverter.h"
#include "BorderCosts.h"
#include "Links.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Plan/Dot.h"

namespace tile {
#define GEN_PASS_DEF_REMOVECONVERSIONSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// The most groups that one offer spreads to, and the most times that each
/// conversion makes its offers. These keep the search linear.
constexpr unsigned kMaxSpread = 128;
constexpr unsigned kMaxSweeps = 8;

/// Each layout spreads only once a sweep to a group with more borders than
/// this.
constexpr unsigned kManyBorders = 32;

/// An offer stops spreading after this many groups in a row without a gain.
constexpr unsigned kPatience = 24;

namespace {
/// A layout for a group.
struct Offer {
  unsigned group;
  Attribute layout;
};

/// Offers to take in order, and what they add to the cost.
struct Move {
  SmallVector<Offer> offers;
  Cost change = 0;
};

/// Lowers the total cost by changing the layouts of groups, but not the IR.
class LayoutDescent {
public:
  LayoutDescent(TileGroups &graph, BorderCosts &costs)
      : graph(graph), costs(costs) {}

  void run();

private:
  Cost take(Offer offer);
  Move explore(Offer first);
  void spread(unsigned from, Attribute previous, const Border &border,
              llvm::function_ref<void(Offer)> offer);
  Attribute getName(const ThreadLayout &matrix, const TileGroup &group,
                    Attribute neighbour);

  TileGroups &graph;
  BorderCosts &costs;
  /// The offers that this sweep has spread to groups with many borders.
  DenseSet<std::pair<unsigned, Attribute>> costlyOffers;
};
} // namespace

/// Takes `offer`, and gives the change in cost.
Cost LayoutDescent::take(Offer offer) {
  TileGroup &group = graph.groups[offer.group];
  auto getTotal = [&] {
    Cost total = costs.getCost(group);
    for (unsigned border : group.borders)
      total += costs.adapt(graph.borders[border]).cost;
    return total;
  };
  Cost before = getTotal();
  group.layout = offer.layout;
  return getTotal() - before;
}

/// An attribute for `matrix`; one that the program has already, if it fits.
Attribute LayoutDescent::getName(const ThreadLayout &matrix,
                                 const TileGroup &group, Attribute neighbour) {
  for (Attribute name : {group.layout, neighbour, group.getOriginal()}) {
    auto named =
        llvm::expectedToOptional(getThreadLayout(name, group.type.getShape()));
    if (named && haveSameRegisters(*named, matrix))
      return name;
  }
  return getLayoutAttr(neighbour.getContext(), matrix);
}

/// Offers the groups across `border` the layouts that keep it free, now that
/// the group `from` has left the layout `previous`.
void LayoutDescent::spread(unsigned from, Attribute previous,
                           const Border &border,
                           llvm::function_ref<void(Offer)> offer) {
  const TileGroup &group = graph.groups[from];
  if (isRemovableConversion(border.op)) {
    for (const Border::Port &port : border.ports)
      if (graph.getGroup(port).layout == previous)
        offer({port.group, group.layout});
    return;
  }
  std::optional<unsigned> main = getMainPort(border);
  if (!main)
    return;

  ThreadLayout known = getThreadLayout(withLayout(group.type, group.layout));
  bool isMain = border.ports[*main].group == from;
  for (auto [index, port] : llvm::enumerate(border.ports)) {
    // From the main tile to each of the others, or from one of those to it.
    unsigned to = isMain ? port.group : border.ports[*main].group;
    if (isMain == (port.group == from) || graph.groups[to].isFixed)
      continue;
    std::optional<ThreadLayout> matrix =
        isMain ? follow(border, index, known) : precede(border, index, known);
    if (matrix && !isTooLarge(*matrix))
      offer({to, getName(*matrix, graph.groups[to], group.layout)});
  }
}

/// Spreads `first` breadth first, finds the best point to stop at, and takes it
/// all back.
Move LayoutDescent::explore(Offer first) {
  SmallVector<Offer> offers, undo;
  llvm::SmallDenseSet<unsigned> reached;
  auto add = [&](Offer offer) {
    const TileGroup &group = graph.groups[offer.group];
    if (offers.size() < kMaxSpread && !group.isFixed &&
        group.layout != offer.layout && reached.insert(offer.group).second &&
        (offers.empty() || group.borders.size() <= kManyBorders ||
         costlyOffers.insert({offer.group, offer.layout}).second))
      offers.push_back(offer);
  };
  add(first);

  Cost change = 0, bestChange = 0;
  unsigned bestCount = 0;
  for (unsigned next = 0; next < offers.size() && next < bestCount + kPatience;
       ++next) {
    Offer offer = offers[next];
    undo.push_back({offer.group, graph.groups[offer.group].layout});
    change += take(offer);
    if (change < bestChange) {
      bestChange = change;
      bestCount = next + 1;
    }
    for (unsigned border : graph.groups[offer.group].borders)
      spread(offer.group, undo.back().layout, graph.borders[border], add);
  }
  for (auto [group, layout] : undo)
    graph.groups[group].layout = layout;
  offers.truncate(bestCount);
  return {offers, bestChange};
}

void LayoutDescent::run() {
  bool isFalling = true;
  for (unsigned sweep = 0;
       sweep < kMaxSweeps && std::exchange(isFalling, false); ++sweep) {
    costlyOffers.clear();
    DenseSet<std::pair<unsigned, Attribute>> tried;
    auto tryOnce = [&](const Border::Port &to, const Border::Port &from) {
      const TileGroup &giver = graph.getGroup(from);
      if (!giver.layout || giver.isOpaque ||
          !tried.insert({to.group, giver.layout}).second)
        return Move();
      return explore({to.group, giver.layout});
    };
    for (const Border &border : graph.borders) {
      if (!isRemovableConversion(border.op))
        continue;
      Move up = tryOnce(border.ports[1], border.ports[0]);
      Move down = tryOnce(border.ports[0], border.ports[1]);
      for (auto [group, layout] :
           (up.change <= down.change ? up : down).offers) {
        graph.groups[group].layout = layout;
        isFalling = true;
      }
    }
  }
}

/// Says what becomes of the conversion `border`.
static void explainConversion(const Border &border, Adaptation::Kind kind,
                              const TileGroups &graph) {
  const TileGroup &result = graph.getGroup(border.ports[0]);
  const TileGroup &source = graph.getGroup(border.ports[1]);
  Location loc = border.op->getLoc();
  if (kind == Adaptation::Reload)
    emitRemark(loc, "removed a conversion: the buffer is read again instead");
  else if (source.layout == result.layout &&
           source.getOriginal() != result.getOriginal())
    emitRemark(loc, "removed a conversion: ")
        << (result.layout == result.getOriginal()   ? "its producers"
            : source.layout == source.getOriginal() ? "its users"
                                                    : "its producers and users")
        << " now work in " << result.layout;
}

/// Gives every tile and every use the layout that the descent chose.
static void retype(Operation *kernel, TileGroups &graph,
                   const DenseSet<Operation *> &unchanged) {
  SmallVector<std::pair<Value, Attribute>> tiles;
  SmallVector<std::pair<OpOperand *, Attribute>> uses;
  auto addTile = [&](Value tile) {
    if (isa<RankedTensorType>(tile.getType()) && !isRematerializable(tile))
      if (const TileGroup &group = graph.getGroup(tile); !group.isFixed)
        tiles.emplace_back(tile, group.layout);
  };
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool staysAsItIs = unchanged.contains(op);
    if (!staysAsItIs)
      llvm::for_each(op->getResults(), addTile);
    for (Region &region : op->getRegions())
      llvm::for_each(region.getArguments(), addTile);
    for (OpOperand &use : op->getOpOperands())
      if (isa<RankedTensorType>(use.get().getType()))
        if (const TileGroup &group = graph.getGroup(use); !group.isFixed)
          uses.emplace_back(&use,
                            staysAsItIs ? group.getOriginal() : group.layout);
  });

  for (auto [tile, layout] : tiles)
    tile.setType(withLayout(tile.getType(), layout));
  TileConverter converter;
  for (auto [use, layout] : uses) {
    // A conversion takes its source in any layout.
    if (!isRemovableConversion(use->getOwner()) ||
        isRematerializable(use->get()))
      converter.convert(*use, layout);
  }
}

static void rewrite(Operation *kernel, TileGroups &graph, BorderCosts &costs) {
  DenseSet<Operation *> unchanged, reloads;
  for (const Border &border : graph.borders) {
    Adaptation::Kind kind = costs.adapt(border).kind;
    if (isRemovableConversion(border.op))
      explainConversion(border, kind, graph);
    if (kind == Adaptation::Reload)
      reloads.insert(border.op);
    if (kind != Adaptation::Convert)
      continue;
    unchanged.insert(border.op);
    emitRemark(border.op->getLoc(),
               "moved a conversion next to this op, where it costs less");
  }
  retype(kernel, graph, unchanged);

  kernel->walk([&](ConvertLayoutOp op) {
    if (!isRemovableConversion(op))
      return;
    Value source = op.getSource();
    if (source.getType() == op.getType()) {
      op.replaceAllUsesWith(source);
      return op.erase();
    }
    if (!reloads.contains(op))
      return;
    Operation *load = source.getDefiningOp();
    Value reload = OpBuilder(load).clone(*load)->getResult(0);
    reload.setType(op.getType());
    op.replaceAllUsesWith(reload);
    op.erase();
    if (load->use_empty())
      load->erase();
  });
}

/// Whether `kernel` has a conversion to remove, and only structured control
/// flow.
static bool isWorthSearching(Operation *kernel) {
  bool hasConversion = false, hasBranch = false;
  kernel->walk([&](Operation *op) {
    hasConversion |= isRemovableConversion(op);
    hasBranch |= llvm::any_of(op->getRegions(), [](Region &region) {
      return llvm::hasNItemsOrMore(region, 2);
    });
  });
  return hasConversion && !hasBranch;
}

static LogicalResult removeConversions(FunctionOpInterface kernel,
                                       const Target &target) {
  if (!isWorthSearching(kernel))
    return success();
  TileGroups graph(kernel);
  BorderCosts costs(kernel, graph, target);
  LayoutDescent(graph, costs).run();
  rewrite(kernel, graph, costs);
  return success();
}

namespace {
struct RemoveConversionsPass
    : tile::impl::RemoveConversionsPassBase<RemoveConversionsPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), removeConversions)))
      signalPassFailure();
  }
};
} // namespace
