//===- Relation.h - What an op asks of its tiles' layouts -------*- C++ -*-===//
//
// A relation has a *port* for each layout that it can choose apart from the
// others. Port 0 is that of the op's results, or of its only tile. An op joins
// layout assignment by a subclass here and a case in `createRelation`.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_RELATION_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_RELATION_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

class BufferChoices;

/// A layout for each port. An operand's port may be empty, which takes any.
using PortLayouts = SmallVector<std::optional<ThreadLayout>, 3>;
using Proposals = std::vector<PortLayouts>;

/// The base class ties all tiles of an op to one layout, at no cost.
class Relation {
public:
  virtual ~Relation() = default;

  /// The port of an operand that is a tile.
  virtual unsigned getPort(mlir::OpOperand &operand) const { return 0; }

  /// Whether a layout written on `operand` binds port 0. If not, the op may
  /// take a conversion of it.
  virtual bool isBoundBy(mlir::OpOperand &operand) const {
    return getPort(operand) == 0;
  }

  /// Whether a layout written on a result binds port 0. If not, the op may give
  /// another, which is then converted.
  virtual bool isBoundByResults() const { return true; }

  /// The layouts that the op itself would like at port 0.
  virtual SmallVector<ThreadLayout, 3> getFavourites() const { return {}; }

  /// The choices that are worth trying when a neighbour likes `layout` at
  /// `port`. Port 0's written layout, or a favourite, must give at least one.
  virtual Proposals propose(unsigned port, const ThreadLayout &layout) const {
    return {{layout}};
  }

  /// The first port that gives the same proposals as `port`.
  virtual unsigned getFirstAlike(unsigned port) const { return port; }

  /// The cost of one execution, without accesses to the op's buffer.
  virtual Cost getCost(const PortLayouts &layouts) const { return 0; }
};

struct RelationContext {
  const KernelAnalysis &analysis;
  const BufferChoices &buffers;
  unsigned numWarps;
};

/// The relation of an op of the tile dialect. Null if it has no tile, and is no
/// copy by threads.
std::unique_ptr<Relation> createRelation(mlir::Operation *op,
                                         const RelationContext &context);

/// The part of `createRelation` for ops that rearrange or combine elements.
std::unique_ptr<Relation> createShapeRelation(mlir::Operation *op,
                                              unsigned numWarps);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_RELATION_H
