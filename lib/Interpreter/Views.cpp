//===- Views.cpp - Ops that make or measure views -------------------------===//

#include "BlockRunner.h"

#include "tile/Dialect/Tile/IR/Subviews.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

LogicalResult BlockRunner::run(memref::DimOp op) {
  ArrayRef<int64_t> sizes = getView(op.getSource()).array.sizes;
  int64_t dim = getInteger(op.getIndex());
  if (uint64_t(dim) >= sizes.size())
    return fault(op, formatv("expected a dimension below the rank of {0}, got "
                             "{1}; count dimensions from 0",
                             sizes.size(), dim));
  return define(op.getResult(), makeScalar(sizes[dim]));
}

LogicalResult BlockRunner::run(memref::SubViewOp op) {
  View view = getView(op.getSource())
                  .slice(op, getIntegers(op.getMixedOffsets()),
                         getIntegers(op.getMixedSizes()),
                         getIntegers(op.getMixedStrides()));
  llvm::SmallBitVector dropped = getDroppedDims(op);
  for (unsigned dim = dropped.size(); dim-- > 0;)
    if (dropped[dim])
      view.array.dropDimension(dim);
  return define(op.getResult(), std::move(view));
}

LogicalResult BlockRunner::run(StageOp op) {
  Indices sizes(getShape(op.getSource())), offsets(sizes.size(), 0);
  sizes[0] = 1;
  offsets[0] = getInteger(op.getIndex());
  View view = getView(op.getSource()).slice(op, offsets, sizes);
  view.array.dropDimension(0);
  return define(op.getResult(), std::move(view));
}

LogicalResult BlockRunner::run(memref::TransposeOp op) {
  AffineMap order = op.getPermutation();
  View view = getView(op.getIn());
  view.array = view.array.permute(llvm::map_to_vector(
      llvm::seq(order.getNumResults()),
      [&](unsigned dim) -> int64_t { return order.getDimPosition(dim); }));
  return define(op.getResult(), std::move(view));
}

/// The least and the greatest position of an array that has elements. Each term
/// is cut to what no array reaches, so that the sums fit.
static std::pair<__int128, __int128> getReach(const Strided &array) {
  __int128 least = array.offset, greatest = array.offset;
  for (auto [size, stride] : llvm::zip_equal(array.sizes, array.strides))
    (stride < 0 ? least : greatest) +=
        std::clamp<__int128>(__int128(size - 1) * stride, INT64_MIN, INT64_MAX);
  return {least, greatest};
}

static bool hasElements(const Strided &array) {
  return llvm::all_of(array.sizes, [](int64_t size) { return size > 0; });
}

LogicalResult BlockRunner::reinterpret(Operation *op, Strided array) {
  View view = getView(op->getOperand(0));
  view.array = std::move(array);
  // The other ops take no more of their source than its memory.
  if (!isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(op))
    view.strayOp = nullptr;
  auto holdsView = [&](const Datum &argument) {
    const auto *whole = std::get_if<View>(&argument);
    if (!whole || whole->memory != view.memory || !hasElements(whole->array))
      return false;
    auto outer = getReach(whole->array), inner = getReach(view.array);
    return outer.first <= inner.first && inner.second <= outer.second;
  };
  if (!view.strayOp && hasElements(view.array) &&
      llvm::none_of(launch.arguments, holdsView)) {
    view.strayOp = op;
    view.strayReason = "its offset, sizes and strides reach past the argument";
  }
  return define(op->getResult(0), std::move(view));
}

LogicalResult BlockRunner::run(memref::ReinterpretCastOp op) {
  return reinterpret(op, {getIntegers(op.getMixedOffsets()).front(),
                          getIntegers(op.getMixedSizes()),
                          getIntegers(op.getMixedStrides())});
}

LogicalResult BlockRunner::run(memref::ExtractStridedMetadataOp op) {
  const Strided &array = getView(op.getSource()).array;
  Data numbers = {makeScalar(array.offset)};
  for (int64_t number : llvm::concat<const int64_t>(array.sizes, array.strides))
    numbers.push_back(makeScalar(number));
  (void)define(op.getResults().drop_front(), numbers);
  return reinterpret(op, Strided());
}

// The products are unsigned, as in `Strided::slice`.
LogicalResult BlockRunner::run(memref::CollapseShapeOp op) {
  const Strided &source = getView(op.getSrc()).array;
  Strided array{source.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    uint64_t size = 1;
    int64_t stride = source.strides[group.back()];
    for (int64_t dim : group) {
      size *= source.sizes[dim];
      if (source.sizes[dim] != 1)
        stride = source.strides[dim];
    }
    array.sizes.push_back(size);
    array.strides.push_back(stride);
  }
  return reinterpret(op, std::move(array));
}

LogicalResult BlockRunner::run(memref::ExpandShapeOp op) {
  const Strided &source = getView(op.getSrc()).array;
  Indices sizes = getIntegers(op.getMixedOutputShape());
  Strided array{source.offset, sizes, Indices(sizes.size(), 1)};
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
    uint64_t stride = innermost;
    for (int64_t dim : llvm::reverse(group)) {
      array.strides[dim] = stride;
      stride *= sizes[dim];
    }
  }
  return reinterpret(op, std::move(array));
}
