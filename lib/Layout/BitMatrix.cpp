//===- BitMatrix.cpp - Linear maps over GF(2) -----------------------------===//

#include "tile/Layout/BitMatrix.h"

#include "llvm/ADT/bit.h"

using namespace tile;

namespace {
/// Gaussian elimination that remembers which columns make up each pivot.
class Elimination {
public:
  struct Combination {
    Bits result;
    Bits index;
  };

  explicit Elimination(const BitMatrix &matrix) {
    for (auto [position, column] : llvm::enumerate(matrix)) {
      Combination rest = reduce({column, bit(position)});
      if (rest.result) {
        pivots.push_back(rest);
        continue;
      }
      kernel.append(rest.index);
      redundant |= bit(position);
    }
  }

  Combination reduce(Combination value) const {
    for (const Combination &pivot : pivots) {
      if ((value.result ^ pivot.result) < value.result) {
        value.result ^= pivot.result;
        value.index ^= pivot.index;
      }
    }
    return value;
  }

  BitMatrix kernel;
  Bits redundant = 0;

private:
  SmallVector<Combination, 32> pivots;
};
} // namespace

BitMatrix BitMatrix::identity(unsigned size) {
  BitMatrix result;
  for (unsigned index = 0; index < size; ++index)
    result.append(bit(index));
  return result;
}

Bits BitMatrix::apply(Bits index) const {
  Bits result = 0;
  for (index &= lowBits(size()); index; index &= index - 1)
    result ^= columns[llvm::countr_zero(index)];
  return result;
}

SmallVector<Bits> BitMatrix::enumerate() const {
  SmallVector<Bits> results = {0};
  for (Bits column : columns)
    for (size_t index = 0, count = results.size(); index < count; ++index)
      results.push_back(results[index] ^ column);
  return results;
}

Bits BitMatrix::getSupport() const {
  Bits support = 0;
  for (Bits column : columns)
    support |= column;
  return support;
}

BitMatrix BitMatrix::compose(const BitMatrix &inner) const {
  return inner.map([&](Bits column) { return apply(column); });
}

BitMatrix BitMatrix::map(function_ref<Bits(Bits)> function) const {
  BitMatrix result;
  for (Bits column : columns)
    result.append(function(column));
  return result;
}

BitMatrix BitMatrix::concat(const BitMatrix &high) const {
  BitMatrix result = *this;
  llvm::append_range(result.columns, high.columns);
  return result;
}

BitMatrix BitMatrix::slice(unsigned first, unsigned count) const {
  return BitMatrix(
      getColumns().drop_front(std::min(first, size())).take_front(count));
}

BitMatrix BitMatrix::product(const BitMatrix &high, unsigned numRows) const {
  assert(getSupport() <= lowBits(numRows) && "the blocks would overlap");
  return concat(high.map([&](Bits column) { return column << numRows; }));
}

std::optional<BitMatrix> BitMatrix::divideLeft(const BitMatrix &divisor,
                                               unsigned numRows) const {
  BitMatrix rest = slice(divisor.size());
  if (slice(0, divisor.size()) != divisor ||
      (rest.getSupport() & lowBits(numRows)))
    return std::nullopt;
  return rest.map([&](Bits column) { return column >> numRows; });
}

BitMatrix BitMatrix::permute(ArrayRef<unsigned> order) const {
  BitMatrix result;
  for (unsigned index : order)
    result.append(columns[index]);
  return result;
}

unsigned BitMatrix::getRank() const {
  return size() - llvm::popcount(getRedundantColumns());
}

Bits BitMatrix::getRedundantColumns() const {
  return Elimination(*this).redundant;
}

BitMatrix BitMatrix::dropRedundantColumns() const {
  Bits redundant = getRedundantColumns();
  BitMatrix result;
  for (auto [index, column] : llvm::enumerate(columns))
    if (!(redundant & bit(index)))
      result.append(column);
  return result;
}

BitMatrix BitMatrix::getKernel() const { return Elimination(*this).kernel; }

std::optional<Bits> BitMatrix::solve(Bits result) const {
  if (std::optional<BitMatrix> indices = solve(BitMatrix{result}))
    return (*indices)[0];
  return std::nullopt;
}

std::optional<BitMatrix> BitMatrix::solve(const BitMatrix &results) const {
  Elimination elimination(*this);
  BitMatrix indices;
  for (Bits result : results) {
    auto [rest, index] = elimination.reduce({result, 0});
    if (rest)
      return std::nullopt;
    indices.append(index);
  }
  return indices;
}
