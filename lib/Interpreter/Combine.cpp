//===- Combine.cpp - Reductions and scans, and their errors ---------------===//
//
// All lines along the dimension advance together, so the combiner runs on tiles
// that hold one element of each.
//
//===----------------------------------------------------------------------===//

#include "Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

/// Whether `op` may round its result, so that the order of combining shows.
static bool rounds(Operation *op) {
  return op && op->getNumResults() == 1 &&
         isa<FloatType>(op->getResult(0).getType()) &&
         !isa<arith::ConstantOp, arith::SelectOp, arith::MaximumFOp,
              arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp>(op);
}

namespace {
/// Bounds what another order of combining does to one result of the lines.
class Reassociation {
public:
  Reassociation(Value yielded, size_t numLines)
      : format(yielded.getType()), last(yielded.getDefiningOp()),
        sums(numLines), quanta(numLines, INFINITY) {
    if (rounds(last))
      for (Operation &op : *last->getBlock())
        numRoundings += rounds(&op);
  }

  void note(const Tile &elements) {
    ++numElements;
    for (size_t line = 0; numRoundings && line < sums.size(); ++line) {
      double value = format.toDouble(elements.bits[line]);
      sums[line] += std::abs(value) + elements.getError(line);
      quanta[line] = elements.getError(line) == 0
                         ? std::min(quanta[line], getQuantum(value))
                         : 0;
    }
  }

  /// A unit for each rounding: of the result in a product, and otherwise of the
  /// greatest partial sum.
  double getError(size_t line, uint64_t bits) const {
    if (numRoundings == 0 || numElements == 1)
      return 0;
    double scale = std::abs(format.toDouble(bits));
    if (!isa<arith::MulFOp>(last))
      scale = std::max(scale, sums[line]);
    double ulp = format.getUlp(scale);
    if (numRoundings == 1 && isa<arith::AddFOp>(last) && ulp <= quanta[line])
      return 0;
    return (numElements - 1) * numRoundings * ulp;
  }

private:
  Format format;
  Operation *last;
  int64_t numRoundings = 0;
  int64_t numElements = 0;
  /// Of each line: the sum of magnitudes, and a power of two that divides all.
  std::vector<double> sums, quanta;
};
} // namespace

FailureOr<SmallVector<Tile>>
interpreter::evaluateCombination(Operation *op, unsigned dim,
                                 ArrayRef<const Tile *> sources,
                                 Combiner combine, bool tracksErrors) {
  auto type = cast<ShapedType>(op->getOperand(0).getType());
  size_t length = type.getDimSize(dim);
  size_t numLines = type.getNumElements() / length;
  size_t stride =
      ShapedType::getNumElements(type.getShape().drop_front(dim + 1));
  auto getIndex = [&](size_t line, size_t step) {
    return (line / stride * length + step) * stride + line % stride;
  };

  bool isScan = isa<ScanOp>(op);
  SmallVector<Tile> results(sources.size(),
                            Tile(numLines * (isScan ? length : 1)));
  SmallVector<Reassociation, 2> orders;
  for (Value yielded : op->getRegion(0).front().getTerminator()->getOperands())
    orders.emplace_back(yielded, numLines);

  // The totals so far, then the next elements.
  SmallVector<Tile> values;
  for (size_t step = 0; step < length; ++step) {
    for (auto [source, order] : llvm::zip_equal(sources, orders)) {
      Tile &elements = values.emplace_back(numLines);
      for (size_t line = 0; line < numLines; ++line)
        elements.copyElement(line, *source, getIndex(line, step));
      if (tracksErrors)
        order.note(elements);
    }
    if (step > 0 && failed(combine(values)))
      return failure();
    if (!isScan && step + 1 < length)
      continue;
    for (auto [result, total, order] :
         llvm::zip_equal(results, values, orders)) {
      for (size_t line = 0; line < numLines; ++line) {
        size_t index = isScan ? getIndex(line, step) : line;
        // A combiner that yields a constant gives one element for all.
        result.copyElement(index, total, total.bits.size() == 1 ? 0 : line);
        if (tracksErrors)
          result.setError(index, result.getError(index) +
                                     order.getError(line, result.bits[index]));
      }
    }
  }
  return results;
}
