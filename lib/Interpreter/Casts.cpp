//===- Casts.cpp - tile.bitcast and tile.dequantize -----------------------===//

#include "Values.h"

#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

Tile interpreter::evaluateBitcast(BitcastOp op, const Tile &source) {
  RankedTensorType type = op.getType();
  Format from(op.getSource().getType()), to(type);
  // Neighbours along the dimension lie this far apart in both tiles.
  size_t stride =
      ShapedType::getNumElements(type.getShape().drop_front(op.getDim() + 1));
  unsigned step = std::min(from.getWidth(), to.getWidth());

  Tile result(type.getNumElements());
  for (auto [index, bits] : llvm::enumerate(result.bits)) {
    for (unsigned place = 0; place < to.getWidth(); place += step) {
      size_t first = index / stride * to.getWidth() + place;
      size_t part = first / from.getWidth() * stride + index % stride;
      bits |= to.truncate(source.bits[part] >> first % from.getWidth())
              << place;
      if (source.getError(part) != 0)
        result.setError(index, INFINITY);
    }
  }
  return result;
}

/// The element of `groups` that serves element `index` of a tile of `shape`.
static size_t findGroup(ArrayRef<int64_t> shape, size_t index,
                        ArrayRef<int64_t> groups) {
  size_t group = 0, stride = 1;
  for (auto [extent, count] :
       llvm::zip_equal(llvm::reverse(shape), llvm::reverse(groups))) {
    group += index % extent / (extent / count) * stride;
    index /= extent;
    stride *= count;
  }
  return group;
}

namespace {
/// A float, and how far a correct device may be from it.
struct Bounded {
  double value = 0;
  double error = 0;
};
} // namespace

Tile interpreter::evaluateDequantize(DequantizeOp op,
                                     ArrayRef<const Tile *> operands) {
  Format format(op.getType());
  auto round = [&](double value, double error) -> Bounded {
    value = format.toDouble(format.fromDouble(value));
    return {value, error == 0 ? 0 : error + format.getUlp(value + error)};
  };
  SmallVector<std::vector<Bounded>, 3> numbers;
  for (auto [value, tile] : llvm::zip_equal(op->getOperands(), operands)) {
    Format from(value.getType());
    numbers.emplace_back();
    for (auto [index, bits] : llvm::enumerate(tile->bits))
      numbers.back().push_back(
          round(from.isFloat()
                    ? from.toDouble(bits)
                    : format.toDouble(format.fromInteger(
                          APInt(from.getWidth(), bits), !op.getIsUnsigned())),
                tile->getError(index)));
  }

  Tile result(op.getType().getNumElements());
  for (auto [index, bits] : llvm::enumerate(result.bits)) {
    auto getOfGroup = [&](unsigned operand) {
      auto groups = cast<ShapedType>(op->getOperand(operand).getType());
      return numbers[operand][findGroup(op.getType().getShape(), index,
                                        groups.getShape())];
    };
    Bounded x = numbers[0][index], scale = getOfGroup(1);
    if (op.getZeros()) {
      Bounded zero = getOfGroup(2);
      x = round(x.value - zero.value, x.error + zero.error);
    }
    double product = x.value * scale.value;
    bits = format.fromDouble(product);
    if (x.error != 0 || scale.error != 0)
      result.setError(index, round(product, x.error * (std::abs(scale.value) +
                                                       scale.error) +
                                                scale.error * std::abs(x.value))
                                 .error);
  }
  return result;
}
