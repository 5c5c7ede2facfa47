//===- LayoutGraph.cpp - The choices of each node and their costs ---------===//

#include "LayoutGraph.h"

#include "../Queries.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Conversion.h"

#include <queue>

using namespace mlir;
using namespace tile;
using namespace tile::detail;

using Id = LayoutPool::Id;

/// The cost of a layout that the kernel would be refused for. It stays below
/// `kForbiddenCost`, so that the fewest such layouts are chosen.
constexpr Cost kOversizeCost = Cost(1) << 30;

/// What any conversion between threads adds in address arithmetic and latency,
/// however little it moves.
constexpr Cost kCrossingCost = 16;

Id LayoutPool::intern(const ThreadLayout &layout, Attribute attribute) {
  SmallVector<Bits, 32> key = {layout.shape.getRank()};
  llvm::append_range(key, layout.shape.getExtents());
  llvm::append_range(key, layout.getThreads());
  llvm::append_range(key, Subspace(layout.registers).getBasis());
  auto [entry, isNew] = ids.try_emplace(std::move(key), entries.size());
  if (isNew)
    entries.push_back(
        {layout, attribute, layout.countLiveRegisters(kMaxElementsPerThread)});
  return entry->second;
}

Attribute LayoutPool::getAttr(Id id, MLIRContext *context) {
  Entry &entry = entries[id];
  if (!entry.attribute)
    entry.attribute = getLayoutAttr(context, entry.layout);
  return entry.attribute;
}

Cost LayoutPool::getConversionCost(Id from, Id to, unsigned elementBits) {
  if (from == to || to == kAny)
    return 0;
  if (std::max(countElements(from), countElements(to)) > kMaxElementsPerThread)
    return kOversizeCost;
  auto [entry, isNew] = conversionCosts.try_emplace({from, to, elementBits});
  if (isNew) {
    ConversionPlan plan =
        planConversion((*this)[from], (*this)[to], elementBits, target);
    bool crossesThreads = plan.strategy == ConversionStrategy::Shuffle ||
                          plan.strategy == ConversionStrategy::Shared;
    entry->second = plan.cost + (crossesThreads ? kCrossingCost : 0);
  }
  return entry->second;
}

namespace {
/// Spreads layouts breadth first, so that a node with too many offers keeps the
/// nearest.
class Propagation {
public:
  explicit Propagation(LayoutGraph &graph);
  void run();

private:
  /// A node takes no more from its neighbours.
  static constexpr unsigned kMaxChoices = 12;

  void add(Port port, const ThreadLayout &layout);
  void spread();

  LayoutGraph &graph;
  /// For each node: its port, and the port at the other end of the edge.
  std::vector<SmallVector<std::pair<unsigned, Port>, 2>> links;
  std::vector<Id> written;
  DenseSet<std::tuple<unsigned, unsigned, Id>> offers;
  /// Nodes and their choices that the neighbours have yet to hear of.
  std::queue<std::pair<unsigned, unsigned>> fresh;
};
} // namespace

Propagation::Propagation(LayoutGraph &graph)
    : graph(graph), links(graph.nodes.size()) {
  for (const LayoutEdge &edge : graph.edges) {
    links[edge.from.node].push_back({edge.from.index, edge.to});
    links[edge.to.node].push_back({edge.to.index, edge.from});
  }
  for (const LayoutNode &node : graph.nodes)
    written.push_back(
        !node.written
            ? LayoutPool::kAny
            : graph.pool.intern(
                  cantFail(getThreadLayout(
                      node.written, getTileShape(node.sample).getExtents())),
                  node.written));
}

void Propagation::add(Port port, const ThreadLayout &layout) {
  LayoutNode &node = graph.nodes[port.node];
  for (const PortLayouts &layouts :
       node.relation->propose(port.index, layout)) {
    LayoutNode::Choice choice;
    for (const std::optional<ThreadLayout> &entry : layouts)
      choice.push_back(entry ? graph.pool.intern(*entry) : LayoutPool::kAny);
    if ((node.written && choice[0] != written[port.node]) ||
        llvm::is_contained(node.choices, choice))
      continue;
    fresh.push({port.node, node.choices.size()});
    node.choices.push_back(std::move(choice));
  }
}

void Propagation::spread() {
  for (; !fresh.empty(); fresh.pop()) {
    auto [node, choice] = fresh.front();
    for (auto [index, other] : links[node]) {
      Id id = graph.nodes[node].choices[choice][index];
      const LayoutNode &neighbour = graph.nodes[other.node];
      unsigned port = neighbour.relation->getFirstAlike(other.index);
      if (id != LayoutPool::kAny &&
          graph.pool.countElements(id) <= kMaxElementsPerThread &&
          neighbour.choices.size() < kMaxChoices &&
          offers.insert({other.node, port, id}).second)
        add(other, graph.pool[id]);
    }
  }
}

void Propagation::run() {
  auto indices = llvm::seq<unsigned>(graph.nodes.size());
  for (unsigned index : indices) {
    if (graph.nodes[index].written)
      add({index, 0}, graph.pool[written[index]]);
    else
      for (const ThreadLayout &layout :
           graph.nodes[index].relation->getFavourites())
        add({index, 0}, layout);
  }
  spread();

  for (unsigned index : indices) {
    LayoutNode &node = graph.nodes[index];
    if (!node.choices.empty())
      continue;
    add({index, 0},
        getDefaultLayout(getTileShape(node.sample), getElementBits(node.sample),
                         graph.numWarps));
    spread();
  }
}

void LayoutGraph::gatherChoices() { Propagation(*this).run(); }

/// The cost of computing `tile` and of holding it in registers.
static Cost getTileCost(const LayoutNode::Tile &tile, uint64_t numElements,
                        unsigned numWarps) {
  // A spill is a store and a load. Addresses and other tiles need registers
  // too.
  constexpr Cost kSpillCost = 8;
  int64_t available = std::min(kMaxRegistersPerThread,
                               kRegistersPerBlock / (numWarps * kWarpSize)) *
                      3 / 4;
  if (numElements > kMaxElementsPerThread)
    return kOversizeCost;
  int64_t numWords =
      llvm::divideCeil(numElements * getElementBits(tile.value), 32);
  return (tile.isComputed ? numElements : 0) +
         kSpillCost * std::max<int64_t>(numWords - available, 0);
}

void LayoutGraph::price(CostGraph &costs) {
  for (const LayoutNode &node : nodes) {
    SmallVector<Cost> choiceCosts;
    for (const LayoutNode::Choice &choice : node.choices) {
      PortLayouts layouts;
      for (Id id : choice)
        layouts.push_back(id == LayoutPool::kAny ? std::nullopt
                                                 : std::optional(pool[id]));
      Cost cost = scaleCost(node.relation->getCost(layouts), node.weight);
      uint64_t numElements = pool.countElements(choice[0]);
      for (const LayoutNode::Tile &tile : node.tiles)
        cost =
            addCosts(cost, scaleCost(getTileCost(tile, numElements, numWarps),
                                     tile.weight));
      choiceCosts.push_back(cost);
    }
    costs.addVariable(choiceCosts);
  }

  for (const LayoutEdge &edge : edges)
    costs.addEdge(edge.from.node, edge.to.node, [&](unsigned i, unsigned j) {
      Id from = nodes[edge.from.node].choices[i][edge.from.index];
      Id to = nodes[edge.to.node].choices[j][edge.to.index];
      return scaleCost(pool.getConversionCost(from, to, edge.elementBits),
                       edge.weight);
    });
}
