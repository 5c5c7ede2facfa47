//===- LayoutGraph.h - A kernel's tiles as a graph of choices ---*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_LAYOUTGRAPH_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_LAYOUTGRAPH_H

#include "Relation.h"

#include "tile/Plan/Search.h"

#include <deque>
#include <map>

namespace tile::detail {

/// Numbers thread layouts. Those that differ only in the order of their
/// registers are one.
class LayoutPool {
public:
  using Id = unsigned;
  static constexpr Id kAny = ~0u;

  explicit LayoutPool(const Target &target) : target(target) {}

  /// The first `attribute` given for a layout stays its name.
  Id intern(const ThreadLayout &layout, mlir::Attribute attribute = {});
  const ThreadLayout &operator[](Id id) const { return entries[id].layout; }
  uint64_t countElements(Id id) const { return entries[id].numElements; }
  mlir::Attribute getAttr(Id id, mlir::MLIRContext *context);
  Cost getConversionCost(Id from, Id to, unsigned elementBits);

private:
  struct Entry {
    ThreadLayout layout;
    mlir::Attribute attribute;
    uint64_t numElements;
  };

  Target target;
  std::deque<Entry> entries;
  std::map<SmallVector<Bits, 32>, Id> ids;
  llvm::DenseMap<std::tuple<Id, Id, unsigned>, Cost> conversionCosts;
};

struct Port {
  unsigned node = 0;
  unsigned index = 0;

  auto operator<=>(const Port &other) const = default;
};

/// One variable of the search: an op, or a group of elementwise ops and of
/// values that `scf` ops carry.
struct LayoutNode {
  /// A layout for each port.
  using Choice = SmallVector<LayoutPool::Id, 3>;

  /// A tile that port 0 defines.
  struct Tile {
    mlir::Value value;
    int64_t weight;
    bool isComputed;
  };

  std::unique_ptr<Relation> relation;
  /// Null for a group.
  mlir::Operation *op = nullptr;
  /// A tile or a buffer with the shape of port 0.
  mlir::Value sample;
  /// The written layout of port 0, if any.
  mlir::Attribute written;
  int64_t weight = 1;
  SmallVector<Tile, 1> tiles;
  SmallVector<Choice, 0> choices;
};

/// A place where a conversion may stand.
struct LayoutEdge {
  Port from;
  Port to;
  unsigned elementBits;
  int64_t weight;
};

struct LayoutGraph {
  /// The graph of `kernel`, without choices so far.
  LayoutGraph(mlir::Operation *kernel, const RelationContext &context,
              const Target &target);

  /// Gives each node at least one choice.
  void gatherChoices();

  /// Adds a variable for each node, which has the node's number.
  void price(CostGraph &costs);

  LayoutPool pool;
  unsigned numWarps;
  std::vector<LayoutNode> nodes;
  std::vector<LayoutEdge> edges;
  /// Each use of a tile, in program order.
  std::vector<std::pair<mlir::OpOperand *, Port>> uses;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_LAYOUTGRAPH_H
