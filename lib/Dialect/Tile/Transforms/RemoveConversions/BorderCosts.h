//===- BorderCosts.h - What ops cost in other layouts -----------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_BORDERCOSTS_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_BORDERCOSTS_H

#include "TileGroups.h"
#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

/// Whether `op` is a conversion that may be removed.
bool isRemovableConversion(mlir::Operation *op);

/// How a border deals with the layouts that its groups are to have.
struct Adaptation {
  enum Kind {
    /// The op takes them.
    Retype,
    /// The op keeps its own, with conversions around it.
    Convert,
    /// The op is a conversion, and a second `tile.local_load` replaces it.
    Reload,
  };
  Kind kind;
  Cost cost;
};

/// Prices the borders of a kernel that has not been rewritten.
class BorderCosts {
public:
  BorderCosts(mlir::Operation *kernel, const TileGroups &graph,
              const Target &target);

  /// The cheapest adaptation of `border`, for all its runs.
  Adaptation adapt(const Border &border);

  /// The cost of the elementwise ops on `group`.
  Cost getCost(const TileGroup &group);

private:
  using Layouts = ArrayRef<mlir::Attribute>;

  /// For one run. These give nothing where the op cannot take the layouts.
  std::optional<Cost> getOpCost(const Border &border, Layouts layouts);
  std::optional<Cost> priceOp(const Border &border, Layouts layouts);
  std::optional<Cost> getAccessCost(mlir::Operation *op, mlir::Value tile,
                                    mlir::Attribute layout);
  Cost getConversionCost(mlir::Value tile, mlir::Attribute from,
                         mlir::Attribute to);
  Cost getTransposeCost(TransposeOp op, Layouts layouts);
  bool canRetype(DotOp op, const Border &border, Layouts layouts) const;

  /// The cost of an access, and the instructions that it takes.
  std::pair<Cost, size_t> planAccess(mlir::Operation *op,
                                     const ThreadLayout &threads) const;

  const TileGroups &graph;
  const Target &target;
  KernelAnalysis analysis;
  /// The changes of layout that stand before slices.
  llvm::DenseSet<std::pair<mlir::Attribute, mlir::Attribute>> repairs;
  llvm::DenseMap<std::pair<mlir::Type, mlir::Type>, Cost> conversionCosts;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>,
                 std::optional<Cost>>
      opCosts;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_REMOVECONVERSIONS_BORDERCOSTS_H
