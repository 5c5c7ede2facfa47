//===- Contraction.cpp - A sum of products as one dot ---------------------===//

#include "TileBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile;
using namespace tile::upstream;

namespace {
/// An operand as it was before it was widened. A dot widens by itself, and only
/// then uses the tensor cores.
struct Narrow {
  Labelled tile;
  bool isUnsigned = false;
};

/// The labels that make one dimension of a dot, with their extents.
struct Group {
  Labels labels;
  SmallVector<int64_t> shape;
};
} // namespace

static bool canMultiply(Type element) {
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() >= 8;
}

static Narrow findNarrow(const Labelled &wide) {
  Operation *producer = wide.value.getDefiningOp();
  if (auto transpose = dyn_cast_if_present<TransposeOp>(producer)) {
    Labelled source{transpose.getSource(), wide.labels};
    for (auto [label, dim] : llvm::zip(wide.labels, transpose.getPermutation()))
      source.labels[dim] = label;
    return findNarrow(source);
  }
  if (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(producer))
    if (Value source = producer->getOperand(0);
        canMultiply(getElementTypeOrSelf(source)))
      return {{source, wide.labels}, isa<arith::ExtUIOp>(producer)};
  return {wide};
}

/// The labels of `tile` that are also in `other`, and in `third` or not.
static Group getGroup(const Labelled &tile, const Labelled &other,
                      const Labelled &third, bool isInThird) {
  Group group;
  for (auto [label, extent] : llvm::zip(tile.labels, getShape(tile.value))) {
    if (label == kNoLabel || !llvm::is_contained(other.labels, label) ||
        llvm::is_contained(third.labels, label) != isInThird)
      continue;
    group.labels.push_back(label);
    group.shape.push_back(extent);
  }
  return group;
}

/// The batch dimensions, and then those of the rows and of the columns.
static Group join(const Group &batch, const Group &rows, const Group &columns) {
  Group all = batch;
  for (const Group *group : {&rows, &columns}) {
    llvm::append_range(all.labels, group->labels);
    llvm::append_range(all.shape, group->shape);
  }
  return all;
}

Value TileBuilder::contract(Labelled a, Labelled b, const Labelled &sum) {
  Group batch = getGroup(sum, a, b, /*isInThird=*/true);
  Group m = getGroup(sum, a, b, /*isInThird=*/false);
  Group n = getGroup(sum, b, a, /*isInThird=*/false);
  Group k = getGroup(a, b, sum, /*isInThird=*/false);
  Group product = join(batch, m, n);
  if (join(batch, m, k).labels.size() != a.labels.size() ||
      join(batch, k, n).labels.size() != b.labels.size() ||
      product.labels.size() != sum.labels.size() ||
      !canMultiply(getElementTypeOrSelf(a.value)))
    return nullptr;

  Narrow left = findNarrow(a), right = findNarrow(b);
  if (getElementTypeOrSelf(left.tile.value) !=
      getElementTypeOrSelf(right.tile.value)) {
    left = {std::move(a)};
    right = {std::move(b)};
  }
  auto toMatrix = [&](const Labelled &tile, const Group &rows,
                      const Group &columns) {
    Group all = join(batch, rows, columns);
    SmallVector<int64_t> shape = batch.shape;
    shape.append(
        {llvm::product_of(rows.shape), llvm::product_of(columns.shape)});
    return reshape(arrange(tile, all.labels, all.shape), shape);
  };
  Value operands[] = {toMatrix(left.tile, m, k), toMatrix(right.tile, k, n),
                      toMatrix(sum, m, n)};
  auto dot = DotOp::create(*this, TypeRange(operands[2].getType()), operands);
  dot.setUnsignedA(left.isUnsigned);
  dot.setUnsignedB(right.isUnsigned);
  return arrange({reshape(dot, product.shape), product.labels}, sum.labels,
                 getShape(sum.value));
}
