//===- AccessGraph.h - The paths between accesses ---------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ACCESSGRAPH_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ACCESSGRAPH_H

#include "Conflicts.h"
#include "llvm/ADT/SetVector.h"

namespace tile::ordering {

/// A proxy fence and then a barrier, either of which may be absent.
struct Sync {
  Ordering fence = Ordering::None;
  bool hasBarrier = false;
  /// Whether it has a barrier for each warpgroup instead.
  bool hasWarpgroupBarrier = false;

  bool operator==(const Sync &other) const = default;
};

/// A kernel's control flow, reduced to what bears on the order of its accesses.
class AccessGraph {
public:
  struct Node {
    /// Null where nothing can be inserted: at a join, at the end of an
    /// iteration, or within an op.
    mlir::Operation *op = nullptr;
    SmallVector<Node *, 2> predecessors;
    /// The loop that starts its next iteration here.
    mlir::Operation *repeats = nullptr;
    SmallVector<Access, 1> accesses;
    /// What the op is, and what is to be inserted before it.
    Sync own, inserted;
  };

  /// A loop or the kernel, with the nodes in it that have accesses.
  struct Scope {
    mlir::Operation *op;
    SmallVector<Node *> nodes;
  };

  /// An earlier access that is not yet ordered before a later one.
  struct Hazard {
    Ordering need;
    /// The barrier between the two that is nearest to the earlier, of those
    /// that run once in an iteration of the scope. May be null.
    Node *barrier;
    /// Whether a barrier for each warpgroup is enough.
    bool isInWarpgroups = false;
  };

  AccessGraph(mlir::Operation *kernel, const Target &target);

  /// Inner scopes come before those around them.
  ArrayRef<Scope> getScopes() const { return scopes; }

  /// The node of an access, a loop or a branch.
  Node *getNode(mlir::Operation *op) const { return nodeOfOp.lookup(op); }

  /// Searches back from `node`, as far as the start of `scope`, and calls
  /// `reliesOn` with each node whose insertions it passes.
  std::optional<Hazard> findHazard(Node *node, mlir::Operation *scope,
                                   function_ref<void(Node *)> reliesOn);

private:
  Node *addNode(mlir::Operation *op, ArrayRef<Node *> predecessors);
  Node *addBlock(mlir::Block &block, Node *last);
  Node *addLoop(mlir::Operation *op, Node *last);
  Node *addLeaf(mlir::Operation *op, Node *last);

  Conflicts conflicts;
  llvm::SpecificBumpPtrAllocator<Node> allocator;
  llvm::DenseMap<mlir::Operation *, Node *> nodeOfOp;
  SmallVector<Node *> accessNodes;
  SmallVector<Scope, 0> scopes;
};

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_ACCESSGRAPH_H
