//===- Masks.cpp - Where a mask is the same for neighbours ----------------===//
//
// A mask such as `start + iota < size` changes only between vectors, if the
// start and the size are multiples of the vector.
//
//===----------------------------------------------------------------------===//

#include "Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tile;

namespace {
/// What holds along one dimension of a tile. Each is the logarithm of a number,
/// and a run is aligned to its length.
struct Runs {
  static constexpr unsigned kLongest = 7;

  /// The length of the runs that hold one value.
  unsigned repeats = 0;
  /// The length of those that count up from a multiple of it.
  unsigned counts = 0;
  /// A factor of every element.
  unsigned zeros = 0;
};

class RunFinder {
public:
  explicit RunFinder(const KernelAnalysis &analysis) : analysis(analysis) {}

  Runs find(Value tile, unsigned dim);

private:
  Runs findElementwise(Operation *op, unsigned dim);

  const KernelAnalysis &analysis;
  /// Shared values could make the search exponential.
  int stepsLeft = 100;
};
} // namespace

static ArrayRef<int64_t> getShape(Value tile) {
  return cast<ShapedType>(tile.getType()).getShape();
}

/// The dimension of the source of `op` that has the same indices as `dim`.
static std::optional<unsigned> findSourceDim(ReshapeOp op, unsigned dim) {
  ArrayRef<int64_t> from = getShape(op.getSource()), to = getShape(op);
  for (unsigned other : llvm::seq(from.size()))
    if (from[other] == to[dim] && llvm::product_of(from.drop_front(other)) ==
                                      llvm::product_of(to.drop_front(dim)))
      return other;
  return std::nullopt;
}

Runs RunFinder::findElementwise(Operation *op, unsigned dim) {
  SmallVector<Runs, 3> operands;
  Runs result{Runs::kLongest};
  for (Value operand : op->getOperands()) {
    operands.push_back(find(operand, dim));
    result.repeats = std::min(result.repeats, operands.back().repeats);
  }
  // How far `left` keeps its way of counting against the steps of `right`.
  auto countAgainst = [](const Runs &left, const Runs &right) {
    return std::min({left.counts, right.repeats, right.zeros});
  };

  if (isa<arith::AddIOp>(op))
    result.counts = std::max(countAgainst(operands[0], operands[1]),
                             countAgainst(operands[1], operands[0]));
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    using Is = arith::CmpIPredicate;
    if (llvm::is_contained({Is::slt, Is::ult, Is::sge, Is::uge},
                           compare.getPredicate()))
      result.repeats =
          std::max(result.repeats, countAgainst(operands[0], operands[1]));
  }
  return result;
}

Runs RunFinder::find(Value tile, unsigned dim) {
  if (!isa<ShapedType>(tile.getType()) || getShape(tile)[dim] == 1)
    return {Runs::kLongest};
  Operation *op = tile.getDefiningOp();
  if (!op || --stepsLeft < 0)
    return {};

  APInt constant;
  if (matchPattern(tile, m_ConstantInt(&constant)))
    return {Runs::kLongest, 0, constant.countr_zero()};
  if (auto splat = dyn_cast<tensor::SplatOp>(op))
    return {
        Runs::kLongest, 0,
        splat.getInput().getType().isIntOrIndex()
            ? analysis.getKnownBits(splat.getInput()).countMinTrailingZeros()
            : 0};
  if (auto iota = dyn_cast<IotaOp>(op)) {
    if (iota.getDim() != dim)
      return {Runs::kLongest};
    // A narrow integer turns negative at its highest bit.
    Type element = iota.getType().getElementType();
    return {0, element.isIndex() ? Runs::kLongest
                                 : std::min(element.getIntOrFloatBitWidth() - 1,
                                            Runs::kLongest)};
  }
  if (isa<BroadcastOp, ConvertLayoutOp>(op))
    return find(op->getOperand(0), dim);
  if (auto reshape = dyn_cast<ReshapeOp>(op)) {
    std::optional<unsigned> from = findSourceDim(reshape, dim);
    return from ? find(reshape.getSource(), *from) : Runs();
  }
  return OpTrait::hasElementwiseMappableTraits(op) ? findElementwise(op, dim)
                                                   : Runs();
}

unsigned tile::getRepeatLength(Value tile, unsigned dim,
                               const KernelAnalysis &analysis) {
  return 1u << RunFinder(analysis).find(tile, dim).repeats;
}
