//===- IndexForm.h - Indices as linear forms --------------------*- C++ -*-===//
//
// Tells ring stages and the windows of successive iterations apart. In
//
//   scf.for %i = %c4 to %n step %c2 { ... arith.remsi %i, %c3 ... }
//
// the remainder is `4 + 2t` modulo 3, where `t` counts the loop's iterations.
// Sums of 32 bits and all arithmetic of 64 are taken not to overflow.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_INDEXFORM_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_INDEXFORM_H

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile::ordering {

/// An integer that is congruent to `constant + the sum of terms`.
struct IndexForm {
  struct Term {
    /// An integer that is not understood, or a loop for its iteration count.
    llvm::PointerUnion<mlir::Value, mlir::Operation *> symbol;
    int64_t factor;
  };

  int64_t constant = 0;
  /// Zero where the form is exact.
  int64_t modulus = 0;
  SmallVector<Term, 2> terms;

  bool isConstant() const { return !modulus && terms.empty(); }

  /// Adds `factor * other`. Returns false, and leaves a form that says nothing,
  /// if a number or the list of terms grows too large.
  bool add(const IndexForm &other, int64_t factor = 1);
};

/// How much later one op runs than another.
struct Lag {
  /// The outermost op around the later one that started a new iteration in
  /// between, if any did.
  mlir::Operation *loop = nullptr;
  unsigned iterations = 0;
  bool orMore = false;

  /// Whether the two ops may see different values for `value`.
  bool changes(mlir::Value value) const;
};

/// The values that the difference of two indices may take.
struct Distance {
  /// `later - earlier`.
  static Distance get(const IndexForm &earlier, const IndexForm &later,
                      const Lag &lag);

  bool isZero() const { return !constant && !step; }
  bool mayLieIn(int64_t min, int64_t max) const;

  /// It is `constant` plus a multiple of `step`, of the signs that are allowed.
  int64_t constant = 0;
  int64_t step = 0;
  bool mayBeMore = false;
  bool mayBeLess = false;
};

/// Finds the forms of a kernel's integers.
class IndexForms {
public:
  explicit IndexForms(const KernelAnalysis &analysis) : analysis(analysis) {}

  IndexForm get(mlir::OpFoldResult index);

private:
  std::optional<IndexForm> getOfArgument(mlir::BlockArgument argument);
  std::optional<IndexForm> getOfFollower(mlir::BlockArgument argument,
                                         mlir::Value first, mlir::Value next);
  std::optional<IndexForm> getOfResult(mlir::Operation *op);
  std::optional<IndexForm> getOfSelect(mlir::Operation *op);
  std::optional<IndexForm> getWithConstant(mlir::Operation *op, int64_t rhs);
  bool isWrappingProduct(mlir::Operation *op) const;
  bool isWrappingCast(mlir::Operation *op);
  bool isNonNegative(mlir::Value value);

  const KernelAnalysis &analysis;
  /// Set while finding what one iteration adds to a carried value. Carried
  /// values are then symbols, so each setting has a cache of its own.
  bool isInOneIteration = false;
  llvm::DenseMap<mlir::Value, IndexForm> caches[2];
  unsigned depth = 0;
};

} // namespace tile::ordering

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SYNCHRONISATION_INDEXFORM_H
