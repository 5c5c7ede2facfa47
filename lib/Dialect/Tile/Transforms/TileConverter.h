//===- TileConverter.h - Gives uses the layouts they need -------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_TILECONVERTER_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_TILECONVERTER_H

#include "mlir/IR/Builders.h"
#include "tile/Support/LLVM.h"

namespace tile::detail {

/// Whether `tile` is a constant, a splat or an iota, which is made anew in any
/// layout.
bool isRematerializable(mlir::Value tile);

/// A copy of such an op, right before it, that gives `layout`.
mlir::Value rematerialize(mlir::Operation *op, mlir::Attribute layout);

/// `tile` in `layout`, which takes a conversion unless it has that already.
mlir::Value convertLayout(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::Value tile, mlir::Attribute layout);

/// Makes the op of `result` give `layout`, and converts that for its users.
void produceIn(mlir::OpResult result, mlir::Attribute layout);

/// Inserts conversions, and shares them among uses. It must be asked about the
/// uses in program order.
class TileConverter {
public:
  TileConverter() = default;
  TileConverter(const TileConverter &) = delete;

  /// Erases the rematerialized ops whose copies took all their uses.
  ~TileConverter();

  /// Makes `use` take its tile in `layout`. A conversion stands as late as it
  /// can without entering a loop.
  void convert(mlir::OpOperand &use, mlir::Attribute layout);

  /// Whether `convert` would add no conversion.
  bool isFree(mlir::OpOperand &use, mlir::Attribute layout) const;

private:
  mlir::Value findCopy(mlir::OpOperand &use, mlir::Attribute layout) const;

  /// The copies of each tile, by layout and by the block that holds them.
  llvm::DenseMap<std::tuple<mlir::Value, mlir::Attribute, mlir::Block *>,
                 mlir::Value>
      copies;
  llvm::DenseSet<mlir::Operation *> rematerialized;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_TILECONVERTER_H
