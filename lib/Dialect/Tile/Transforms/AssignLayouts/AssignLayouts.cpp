//===- AssignLayouts.cpp - Chooses every layout that is left out ----------===//

#include "../KernelPass.h"
#include "../KernelRules.h"
#include "../TileConverter.h"
#include "BufferChoices.h"
#include "LayoutGraph.h"

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Plan/Candidates.h"

namespace tile {
#define GEN_PASS_DEF_ASSIGNLAYOUTSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

namespace {
/// Writes a solution into the kernel. A written layout that differs from what
/// its user needs is left to `tile-expand-conversions`.
class Rewrite {
public:
  Rewrite(Operation *kernel, LayoutGraph &graph,
          const CostGraph::Solution &solution)
      : kernel(kernel), graph(graph), solution(solution) {}

  void run() {
    llvm::erase_if(graph.uses, [](const auto &use) {
      return getLayoutAttr(use.first->get().getType());
    });
    setTypes();
    convertUses();
    cleanUp();
  }

private:
  Attribute getLayout(Port port);
  Attribute getDefault(Value tile);
  void setTypes();
  void convertUses();
  void cleanUp();

  Operation *kernel;
  LayoutGraph &graph;
  const CostGraph::Solution &solution;
};
} // namespace

/// Null if `port` takes any layout.
Attribute Rewrite::getLayout(Port port) {
  const LayoutNode &node = graph.nodes[port.node];
  if (port.index == 0 && node.written)
    return node.written;
  LayoutPool::Id id = node.choices[solution[port.node]][port.index];
  return id == LayoutPool::kAny ? Attribute()
                                : graph.pool.getAttr(id, kernel->getContext());
}

Attribute Rewrite::getDefault(Value tile) {
  return getLayoutAttr(tile.getContext(),
                       getDefaultLayout(getTileShape(tile),
                                        getElementBits(tile), graph.numWarps));
}

void Rewrite::setTypes() {
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    Port port = {unsigned(index), 0};
    for (LayoutNode::Tile &tile : node.tiles)
      if (!getLayoutAttr(tile.value.getType()))
        tile.value.setType(withLayout(tile.value.getType(), getLayout(port)));
    if (isa_and_present<AsyncCopyOp, CpAsyncOp>(node.op))
      node.op->setAttr("layout", getLayout(port));
  }
}

void Rewrite::convertUses() {
  TileConverter converter;
  for (auto [use, port] : graph.uses) {
    Attribute layout = getLayout(port);
    if (isRematerializable(use->get()))
      converter.convert(*use, layout ? layout : getDefault(use->get()));
    else if (layout && !isa<ConvertLayoutOp>(use->getOwner()))
      converter.convert(*use, layout);
  }
}

void Rewrite::cleanUp() {
  kernel->walk([&](Operation *op) {
    auto conversion = dyn_cast<ConvertLayoutOp>(op);
    if (conversion && !isKept(op) &&
        conversion.getType() == conversion.getSource().getType()) {
      conversion.replaceAllUsesWith(conversion.getSource());
      op->erase();
    } else if (op->getNumResults() == 1 && isTile(op->getResultTypes()[0]) &&
               !getLayoutAttr(op->getResultTypes()[0])) {
      // Only a constant, a splat or an iota that nothing uses can still lack a
      // layout.
      rematerialize(op, getDefault(op->getResult(0)));
      op->erase();
    }
  });
}

namespace {
struct AssignLayouts : tile::impl::AssignLayoutsPassBase<AssignLayouts> {
  using Base::Base;

  void runOnOperation() override {
    auto rewrite = [&](FunctionOpInterface kernel, const Target &target) {
      return assign(kernel, target);
    };
    if (failed(rewriteKernels(getOperation(), rewrite)))
      signalPassFailure();
  }

  LogicalResult assign(FunctionOpInterface kernel, const Target &target);
};
} // namespace

LogicalResult AssignLayouts::assign(FunctionOpInterface kernel,
                                    const Target &target) {
  if (failed(checkCanPlan(kernel)))
    return failure();
  KernelAnalysis analysis(kernel);
  BufferChoices buffers(analysis, target);
  if (failed(buffers.gather(kernel)))
    return failure();
  LayoutGraph graph(kernel, {analysis, buffers, getNumWarps(kernel)}, target);
  graph.gatherChoices();

  CostGraph costs;
  graph.price(costs);
  buffers.price(graph, costs);
  std::optional<CostGraph::Solution> solution =
      exhaustive ? costs.solveExhaustively() : costs.solve();
  if (!solution)
    return emitError(kernel.getLoc())
           << "the kernel has too many joint choices to try them all; leave "
              "the option 'exhaustive' out";
  if (reportCost)
    emitRemark(kernel.getLoc()) << "the layouts of '" << kernel.getName()
                                << "' cost " << costs.getCost(*solution);

  buffers.apply(graph, *solution);
  Rewrite(kernel, graph, *solution).run();
  return success();
}
