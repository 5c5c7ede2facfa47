//===- BuildGraph.cpp - Finds the nodes and edges of a kernel -------------===//

#include "LayoutGraph.h"

#include "../CarriedValues.h"
#include "../Queries.h"
#include "../TileConverter.h"
#include "tile/Dialect/Tile/Analysis/ForeignLayouts.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Whether `op` is elementwise and has wider elements than its `tile`.
static bool isNarrowFor(Operation *op, Value tile) {
  auto isWider = [&](Value other) {
    return isTile(other.getType()) &&
           getElementBits(other) > getElementBits(tile);
  };
  return op && isElementwise(op) &&
         (llvm::any_of(op->getOperands(), isWider) ||
          llvm::any_of(op->getResults(), isWider));
}

namespace {
class GraphBuilder {
public:
  GraphBuilder(LayoutGraph &graph, const RelationContext &context)
      : graph(graph), context(context) {}

  void addBlock(Block &block);
  void mergeGroups();
  void addEdges();

private:
  unsigned addNode(std::unique_ptr<Relation> relation, Value sample,
                   int64_t weight);
  void define(Value tile, unsigned node, bool isComputed = false);
  void addCarriedValues(Operation *op);
  void addForeignOp(ForeignOp op, int64_t weight);
  void addOp(Operation *op, int64_t weight);
  bool mayMerge(OpOperand &use, unsigned producer, unsigned consumer) const;

  LayoutGraph &graph;
  const RelationContext &context;
  DenseMap<Value, unsigned> producers;
  /// The node of each operand that an `scf` op passes on.
  DenseMap<OpOperand *, unsigned> carriers;
};
} // namespace

unsigned GraphBuilder::addNode(std::unique_ptr<Relation> relation, Value sample,
                               int64_t weight) {
  LayoutNode &node = graph.nodes.emplace_back();
  node.relation = std::move(relation);
  node.sample = sample;
  node.weight = weight;
  return graph.nodes.size() - 1;
}

void GraphBuilder::define(Value tile, unsigned node, bool isComputed) {
  producers[tile] = node;
  graph.nodes[node].tiles.push_back(
      {tile, getWeight(tile.getParentBlock()), isComputed});
  if (Attribute layout = getLayoutAttr(tile.getType()))
    graph.nodes[node].written = layout;
}

void GraphBuilder::addCarriedValues(Operation *op) {
  for (const CarriedValue &carried : getCarriedValues(op)) {
    if (!isTile(carried.targets[0].getType()))
      continue;
    unsigned node = addNode(std::make_unique<Relation>(), carried.targets[0],
                            getWeight(&op->getRegion(0).front()));
    for (Value target : carried.targets)
      define(target, node);
    for (OpOperand *source : carried.sources)
      carriers[source] = node;
  }
}

/// Each demand is a node, and so are all the other tiles together.
void GraphBuilder::addForeignOp(ForeignOp op, int64_t weight) {
  auto addNodeFor = [&](Value tile, Attribute layout) {
    unsigned node = addNode(std::make_unique<Relation>(), tile, weight);
    graph.nodes[node].op = op;
    graph.nodes[node].written = layout;
    return node;
  };
  std::optional<unsigned> common;
  for (const ForeignTile &tile : getForeignTiles(op)) {
    if (!tile.isDemanded && !common)
      common = addNodeFor(tile.value, tile.layout);
    unsigned node =
        tile.isDemanded ? addNodeFor(tile.value, tile.layout) : *common;
    Attribute written = getLayoutAttr(tile.value.getType());
    if (tile.use)
      graph.uses.push_back({tile.use, {node, 0}});
    else
      define(tile.value, written && written != tile.layout
                             ? addNodeFor(tile.value, written)
                             : node);
  }
}

void GraphBuilder::addOp(Operation *op, int64_t weight) {
  if (auto foreign = dyn_cast<ForeignOp>(op))
    return addForeignOp(foreign, weight);
  auto isTileValue = [](Value value) { return isTile(value.getType()); };
  SmallVector<Value> tiles(
      llvm::make_filter_range(op->getResults(), isTileValue));
  std::unique_ptr<Relation> relation;
  bool isTileOp = isa_and_present<TileDialect>(op->getDialect());
  if (isTileOp && !isa<IotaOp>(op))
    relation = createRelation(op, context);
  else if (!tiles.empty() && isElementwise(op))
    relation = std::make_unique<Relation>();
  if (!relation)
    return;

  llvm::append_range(tiles,
                     llvm::make_filter_range(op->getOperands(), isTileValue));
  Value sample = tiles.empty() ? cast<GlobalAccessOp>(op).getLocal() : tiles[0];
  unsigned index = addNode(std::move(relation), sample, weight);
  LayoutNode &node = graph.nodes[index];
  node.op = isTileOp ? op : nullptr;
  if (tiles.empty())
    node.written = op->getAttr("layout");
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isTileValue(operand.get()))
      continue;
    graph.uses.push_back({&operand, {index, node.relation->getPort(operand)}});
    if (!node.written && node.relation->isBoundBy(operand))
      node.written = getLayoutAttr(operand.get().getType());
  }
  bool isBound = node.relation->isBoundByResults();
  for (Value result : llvm::make_filter_range(op->getResults(), isTileValue)) {
    if (isBound || !getLayoutAttr(result.getType())) {
      define(result, index, /*isComputed=*/!isTileOp);
      continue;
    }
    unsigned converted = addNode(std::make_unique<Relation>(), result, weight);
    define(result, converted);
    graph.edges.push_back(
        {{index, 0}, {converted, 0}, getElementBits(result), weight});
  }
}

void GraphBuilder::addBlock(Block &block) {
  int64_t weight = getWeight(&block);
  for (Operation &op : block) {
    addCarriedValues(&op);
    addOp(&op, weight);
    for (OpOperand &operand : op.getOpOperands())
      if (auto carrier = carriers.find(&operand); carrier != carriers.end())
        graph.uses.push_back({&operand, {carrier->second, 0}});
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        addBlock(nested);
  }
}

/// A conversion is cheapest on narrow elements and outside loops, so no other
/// place within a run of elementwise ops needs to be tried.
bool GraphBuilder::mayMerge(OpOperand &use, unsigned producer,
                            unsigned consumer) const {
  const LayoutNode &from = graph.nodes[producer], &to = graph.nodes[consumer];
  return !from.op && !to.op && !from.written && !to.written &&
         from.weight == to.weight &&
         from.weight == getWeight(use.get().getParentBlock()) &&
         !isNarrowFor(use.getOwner(), use.get()) &&
         !isNarrowFor(use.get().getDefiningOp(), use.get());
}

void GraphBuilder::mergeGroups() {
  llvm::IntEqClasses groups(graph.nodes.size());
  for (auto [use, port] : graph.uses)
    if (auto producer = producers.find(use->get());
        producer != producers.end() &&
        mayMerge(*use, producer->second, port.node))
      groups.join(producer->second, port.node);
  groups.compress();

  std::vector<LayoutNode> merged(groups.getNumClasses());
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    LayoutNode &group = merged[groups[index]];
    if (group.relation)
      group.tiles.append(node.tiles);
    else
      group = std::move(node);
  }
  graph.nodes = std::move(merged);
  for (auto &[tile, node] : producers)
    node = groups[node];
  for (auto &[use, port] : graph.uses)
    port.node = groups[port.node];
  for (LayoutEdge &edge : graph.edges)
    for (Port *port : {&edge.from, &edge.to})
      port->node = groups[port->node];
}

void GraphBuilder::addEdges() {
  llvm::MapVector<Value, SmallVector<Port, 1>> consumers;
  for (auto [use, port] : graph.uses)
    if (!isRematerializable(use->get()) &&
        port != Port{producers.at(use->get()), 0})
      consumers[use->get()].push_back(port);

  for (auto &[tile, ports] : consumers) {
    llvm::sort(ports);
    ports.erase(llvm::unique(ports), ports.end());
    LayoutEdge edge = {{producers.at(tile), 0},
                       {},
                       getElementBits(tile),
                       getWeight(tile.getParentBlock())};
    // Uses that agree share one conversion. A node between them and the
    // producer lets the search count it once.
    if (ports.size() > 1) {
      edge.to = {addNode(std::make_unique<Relation>(), tile, edge.weight), 0};
      graph.edges.push_back(edge);
      edge.from = edge.to;
    }
    for (Port port : ports) {
      edge.to = port;
      graph.edges.push_back(edge);
    }
  }
}

LayoutGraph::LayoutGraph(Operation *kernel, const RelationContext &context,
                         const Target &target)
    : pool(target), numWarps(context.numWarps) {
  GraphBuilder builder(*this, context);
  builder.addBlock(kernel->getRegion(0).front());
  builder.mergeGroups();
  builder.addEdges();
}
