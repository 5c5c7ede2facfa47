//===- BitMatrix.h - Linear maps over GF(2) ---------------------*- C++ -*-===//
//
// Every layout is a matrix of bits. Column i says what bit i of an index adds
// to the result, and adding is XOR. With the columns {0b01, 0b11}:
//
//   index    00  01  10  11
//   result   00  01  11  10
//
// A zero column is a bit that changes nothing: replication.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_BITMATRIX_H
#define TILE_LAYOUT_BITMATRIX_H

#include "tile/Support/LLVM.h"

#include <cstdint>
#include <optional>

namespace tile {

/// A vector over GF(2), one component a bit.
using Bits = uint64_t;

/// The vector with only component `index` set.
constexpr Bits bit(unsigned index) { return Bits(1) << index; }

/// The vector with the lowest `count` components set.
constexpr Bits lowBits(unsigned count) {
  return count >= 64 ? ~Bits(0) : bit(count) - 1;
}

/// A matrix over GF(2) with at most 64 rows and 64 columns.
class BitMatrix {
public:
  BitMatrix() = default;
  BitMatrix(std::initializer_list<Bits> columns) : columns(columns) {}
  explicit BitMatrix(ArrayRef<Bits> columns) : columns(columns) {}

  static BitMatrix identity(unsigned size);

  /// The number of columns, which is the number of index bits.
  unsigned size() const { return columns.size(); }
  bool empty() const { return columns.empty(); }
  Bits operator[](unsigned index) const { return columns[index]; }
  Bits &operator[](unsigned index) { return columns[index]; }
  const Bits *begin() const { return columns.begin(); }
  const Bits *end() const { return columns.end(); }
  ArrayRef<Bits> getColumns() const { return columns; }
  void append(Bits column) { columns.push_back(column); }
  bool operator==(const BitMatrix &other) const = default;

  /// The XOR of the columns that `index` selects. Excess bits are ignored.
  Bits apply(Bits index) const;

  /// `apply` of every index, in order.
  SmallVector<Bits> enumerate() const;

  /// The OR of all columns: the bits that some result has set.
  Bits getSupport() const;

  /// The map `x -> apply(inner.apply(x))`.
  BitMatrix compose(const BitMatrix &inner) const;

  /// `function` of each column. It must be linear for the result to mean much.
  BitMatrix map(function_ref<Bits(Bits)> function) const;

  /// These columns followed by those of `high`.
  BitMatrix concat(const BitMatrix &high) const;

  /// `count` columns from `first` on, or as many as there are.
  BitMatrix slice(unsigned first, unsigned count = 64) const;

  /// The block-diagonal product: `high` takes the index bits above this
  /// matrix's, and gives the result bits from `numRows` up.
  BitMatrix product(const BitMatrix &high, unsigned numRows) const;

  /// The matrix `q` with `divisor.product(q, numRows) == *this`, if any.
  std::optional<BitMatrix> divideLeft(const BitMatrix &divisor,
                                      unsigned numRows) const;

  /// The matrix whose column i is column `order[i]` of this one.
  BitMatrix permute(ArrayRef<unsigned> order) const;

  unsigned getRank() const;

  /// A mask of the columns that lie in the span of earlier ones. The indices
  /// with none of these bits set reach each result exactly once.
  Bits getRedundantColumns() const;

  /// This matrix without its redundant columns.
  BitMatrix dropRedundantColumns() const;

  /// A basis of the indices that map to zero.
  BitMatrix getKernel() const;

  /// The index without redundant bits that maps to `result`, if any does.
  std::optional<Bits> solve(Bits result) const;

  /// The matrix `x` with `compose(x) == results`, if any.
  std::optional<BitMatrix> solve(const BitMatrix &results) const;

private:
  SmallVector<Bits, 8> columns;
};

} // namespace tile

#endif // TILE_LAYOUT_BITMATRIX_H
