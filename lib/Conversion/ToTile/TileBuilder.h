//===- TileBuilder.h - Tile ops from labelled dimensions --------*- C++ -*-===//
//
// Upstream ops relate their operands through affine maps. Here a map is a list
// of labels, one for each dimension of a tile: in `A[m, k] * B[n, k]`, with the
// loops m, n and k numbered 0, 1 and 2, A has the labels [0, 2] and B [1, 2].
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_TOTILE_TILEBUILDER_H
#define TILE_LIB_CONVERSION_TOTILE_TILEBUILDER_H

#include "mlir/IR/Builders.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Support/LLVM.h"

namespace tile::upstream {

using Labels = SmallVector<int64_t>;

/// The label of a dimension that matches no other.
constexpr int64_t kNoLabel = -1;

/// A tile, or a scalar if there are no labels.
struct Labelled {
  mlir::Value value;
  Labels labels;
};

/// The labels 0 to `rank` - 1.
Labels countLabels(int64_t rank);

/// A label for each result of `map`, which is `kNoLabel` for the constant 0.
/// Nothing if a result is anything else but a dimension, or if one repeats.
std::optional<Labels> getLabels(mlir::AffineMap map);

/// Empty for a scalar, and for null.
ArrayRef<int64_t> getShape(mlir::Value value);

/// The tile type, without a layout, of a vector or tensor; any other stays.
mlir::Type getTileType(mlir::Type type);

/// Builds the replacement of one op, right before it.
class TileBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Combines two scalars, or two tiles of one type.
  using Combiner = llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)>;

  explicit TileBuilder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op), op(op) {}

  /// Starts an error, which goes on with the cause and a remedy.
  mlir::InFlightDiagnostic refuse();

  /// An operand as a value of its `getTileType`.
  mlir::Value getTile(mlir::Value operand);

  /// Replaces the op's results and erases it. Until their users are converted
  /// too, vectors stay as casts of the tiles.
  mlir::LogicalResult replace(mlir::ValueRange tiles);

  /// A copy of the elementwise op `model` on other operands.
  mlir::ValueRange cloneOn(mlir::Operation *model, mlir::ValueRange operands);

  mlir::Value getZeros(mlir::Type type);
  mlir::Value reshape(mlir::Value tile, ArrayRef<int64_t> shape);
  mlir::Value slice(mlir::Value tile, ArrayRef<int64_t> offsets,
                    ArrayRef<int64_t> shape, ArrayRef<int64_t> steps = {});

  /// `source` with the dimensions `labels`, of extents `shape`. It repeats
  /// along those that it lacks. Those that `labels` lacks must have the
  /// extent 1.
  mlir::Value arrange(const Labelled &source, ArrayRef<int64_t> labels,
                      ArrayRef<int64_t> shape);

  /// Combines `source` along the dimensions that `start` lacks, and then with
  /// `start`.
  mlir::Value reduce(Labelled source, const Labelled &start, Combiner combine);

  /// `sum + a * b`, summed along the dimensions that `sum` lacks. Null if a
  /// label occurs in only one of the three, or if no dot has their types.
  mlir::Value contract(Labelled a, Labelled b, const Labelled &sum);

private:
  mlir::Value transpose(mlir::Value tile, ArrayRef<int64_t> order);
  mlir::Value reduce(mlir::Value tile, int64_t dim, Combiner combine);
  mlir::Value convert(mlir::Value value, mlir::Type type);

  mlir::Operation *op;
};

} // namespace tile::upstream

#endif // TILE_LIB_CONVERSION_TOTILE_TILEBUILDER_H
