//===- Dot.cpp - Matrix products, and how far they may be off -------------===//

#include "Values.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

namespace {
struct Sizes {
  int64_t batch, m, n, k;
};

/// What bounds the error of a sum of products with one row of A, or with one
/// column of B.
struct Line {
  /// Euclidean norms, of the elements and of their errors.
  double norm = 0;
  double errorNorm = 0;
  /// The greatest power of two that divides every element.
  double quantum = INFINITY;
};
} // namespace

/// Adds `a * b` to `c`.
template <typename T>
static void multiply(Sizes sizes, const T *__restrict a, const T *__restrict b,
                     T *__restrict c) {
  for (int64_t row = 0; row < sizes.batch * sizes.m; ++row) {
    const T *matrix = b + row / sizes.m * sizes.k * sizes.n;
    for (int64_t k = 0; k < sizes.k; ++k)
      for (int64_t n = 0; n < sizes.n; ++n)
        c[row * sizes.n + n] += a[row * sizes.k + k] * matrix[k * sizes.n + n];
  }
}

static Tile evaluateIntegerDot(DotOp op, Sizes sizes, Tile a, Tile b, Tile c) {
  auto extend = [](Tile &tile, Format format, bool isUnsigned) {
    if (!isUnsigned)
      for (uint64_t &bits : tile.bits)
        bits = format.toSigned(bits);
  };
  extend(a, Format(op.getA().getType()), op.getUnsignedA());
  extend(b, Format(op.getB().getType()), op.getUnsignedB());
  multiply(sizes, a.bits.data(), b.bits.data(), c.bits.data());
  Format format(op.getType());
  for (uint64_t &bits : c.bits)
    bits = format.truncate(bits);
  if (!a.errors.empty() || !b.errors.empty())
    c.errors.assign(c.bits.size(), INFINITY);
  return c;
}

/// The bits of an f32's fraction that tf32 lacks, and that are dropped.
constexpr uint64_t kBeyondTf32 = 0x1fff;

/// The bits of an f32's fraction that wgmma may lose in a sum of fp8 products.
constexpr int kBitsLostInFp8Sums = 10;

static std::vector<double> toDoubles(const Tile &tile, Type type, bool isTf32,
                                     bool isUnsigned = false) {
  Format format(type);
  // The narrow operand of a mixed dot has no such bits.
  uint64_t dropped = isTf32 && format.getWidth() == 32 ? kBeyondTf32 : 0;
  std::vector<double> values(tile.bits.size());
  for (size_t i = 0; i < values.size(); ++i) {
    uint64_t bits = tile.bits[i] & ~dropped;
    values[i] = format.isFloat() ? format.toDouble(bits)
                : isUnsigned     ? double(bits)
                                 : double(format.toSigned(bits));
  }
  return values;
}

/// Summarises each line of `k` elements that lie `stride` apart.
static std::vector<Line> getLines(const Tile &tile, ArrayRef<double> values,
                                  int64_t k, int64_t stride, bool isTf32) {
  std::vector<Line> lines(values.size() / k);
  for (auto [index, line] : llvm::enumerate(lines)) {
    int64_t first = index / stride * k * stride + index % stride;
    for (int64_t i = first; i < first + k * stride; i += stride) {
      double error = tile.getError(i);
      // An operand that is a little off may round the other way.
      if (isTf32 && error != 0)
        error += std::abs(values[i]) * 0x1p-10;
      line.norm += values[i] * values[i];
      line.errorNorm += error * error;
      line.quantum = std::min(line.quantum, getQuantum(values[i]));
    }
    line.norm = std::sqrt(line.norm);
    line.errorNorm = std::sqrt(line.errorNorm);
  }
  return lines;
}

/// Bounds the error of `start` plus the `k` products of two lines, summed in
/// any order. Sums of magnitudes are bounded by products of norms.
static double getError(const Line &row, const Line &column, double start,
                       double startError, int64_t k, Format format,
                       int bitsLost) {
  double inherited = startError;
  if (row.errorNorm != 0 || column.errorNorm != 0)
    inherited += row.errorNorm * (column.norm + column.errorNorm) +
                 row.norm * column.errorNorm;
  double greatestSum = std::abs(start) + row.norm * column.norm + inherited;
  double ulp = std::ldexp(format.getUlp(greatestSum), bitsLost);
  bool mayOverflow = std::ilogb(greatestSum) >=
                     APFloat::semanticsMaxExponent(format.getSemantics());
  if (mayOverflow)
    return INFINITY;

  // If every partial sum fits the format, only a zero's sign can differ.
  double quantum = std::min(row.quantum * column.quantum, getQuantum(start));
  if (inherited == 0 && ulp <= quantum)
    return start == 0 && std::signbit(start) ? format.getUlp(0) : 0;
  // A whole unit for each step, because tensor cores truncate.
  return inherited + (k + 1) * ulp;
}

static Tile evaluateFloatDot(DotOp op, Sizes sizes, const Tile &a,
                             const Tile &b, const Tile &c, bool tracksErrors) {
  bool isTf32 = op.getPrecision() == "tf32";
  std::vector<double> left =
      toDoubles(a, op.getA().getType(), isTf32, op.getUnsignedA());
  std::vector<double> right =
      toDoubles(b, op.getB().getType(), isTf32, op.getUnsignedB());
  std::vector<double> sums = toDoubles(c, op.getType(), /*isTf32=*/false);
  multiply(sizes, left.data(), right.data(), sums.data());

  Format format(op.getType());
  Tile result(sums.size());
  for (size_t i = 0; i < sums.size(); ++i)
    result.bits[i] = format.fromDouble(sums[i]);
  if (!tracksErrors)
    return result;

  bool isCoarse =
      op.getVia() == "wgmma" && op.getA().getType().getElementType().isFloat(8);
  int bitsLost = isCoarse && op.getType().getElementType().isF32()
                     ? kBitsLostInFp8Sums
                     : 0;
  std::vector<Line> rows = getLines(a, left, sizes.k, 1, isTf32);
  std::vector<Line> columns = getLines(b, right, sizes.k, sizes.n, isTf32);
  for (auto [index, row] : llvm::enumerate(rows)) {
    const Line *column = &columns[index / sizes.m * sizes.n];
    for (size_t i = index * sizes.n; i < (index + 1) * sizes.n; ++i, ++column)
      result.setError(i, getError(row, *column, format.toDouble(c.bits[i]),
                                  c.getError(i), sizes.k, format, bitsLost));
  }
  return result;
}

Tile interpreter::evaluateDot(DotOp op, const Tile &a, const Tile &b,
                              const Tile &c, bool tracksErrors) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  Sizes sizes{ShapedType::getNumElements(shape.drop_back(2)), shape.end()[-2],
              shape.back(), op.getA().getType().getShape().back()};
  if (Format(op.getType()).isFloat())
    return evaluateFloatDot(op, sizes, a, b, c, tracksErrors);
  return evaluateIntegerDot(op, sizes, a, b, c);
}
