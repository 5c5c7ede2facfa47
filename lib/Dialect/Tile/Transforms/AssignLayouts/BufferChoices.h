//===- BufferChoices.h - Buffers in the search for layouts ------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_BUFFERCHOICES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_BUFFERCHOICES_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"
#include "tile/Plan/Search.h"

namespace tile::detail {

struct LayoutGraph;

/// The allocations of a kernel, in classes that share a layout. Each class is a
/// variable of the search. Its choices are
///
/// - its written layout; else
/// - the layouts that wgmma can read, if it does; else
/// - the layouts that TMA can serve, if TMA touches it; else
/// - a dense layout for each dimension that could be the contiguous one. These
///   are priced as if free of bank conflicts, because the swizzle is made once
///   the threads of all accesses are known.
class BufferChoices {
public:
  BufferChoices(const KernelAnalysis &analysis, const Target &target)
      : analysis(analysis), target(target) {}

  /// Finds the classes and their choices.
  mlir::LogicalResult gather(mlir::Operation *kernel);

  /// The dimension of the view `buffer` that will likely be contiguous.
  unsigned guessInnerDim(mlir::Value buffer) const;

  /// Adds a variable for each class, and an edge for each access by threads.
  void price(const LayoutGraph &graph, CostGraph &costs);

  /// Gives each allocation its layout.
  void apply(const LayoutGraph &graph, const CostGraph::Solution &solution);

private:
  /// An op that reads or writes a window of an allocation.
  struct Access {
    mlir::Operation *op;
    BufferSource source;
  };

  struct Class {
    SmallVector<AllocOp, 1> allocations;
    SmallVector<Access, 0> accesses;
    /// The windows that wgmma reads, each with the index of its operand.
    SmallVector<std::pair<Access, unsigned>, 0> operands;
    /// What the layout describes: an allocation, or one stage of a ring.
    TileShape shape;
    unsigned elementBits = 0;
    mlir::Attribute written;
    SmallVector<mlir::Attribute> choices;
    /// Whether the choices stand for swizzles that are yet to be made.
    bool isOpen = false;
    std::optional<unsigned> innerDim;
    unsigned variable = 0;
  };

  void formClasses(mlir::Operation *kernel);
  mlir::LogicalResult adoptViewLayout(mlir::Operation *view);
  void findChoices(Class &group) const;
  Cost getWgmmaCost(const Class &group, mlir::Attribute layout) const;
  Cost getTmaCost(const Class &group, mlir::Attribute layout) const;
  mlir::Attribute synthesize(const Class &group, const LayoutGraph &graph,
                             const CostGraph::Solution &solution) const;

  const KernelAnalysis &analysis;
  Target target;
  std::vector<Class> classes;
  llvm::DenseMap<mlir::Operation *, unsigned> classOfAllocation;
  llvm::DenseMap<mlir::Operation *, unsigned> nodeOfAccess;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_BUFFERCHOICES_H
