//===- Subviews.cpp - memref.subview with dropped dimensions --------------===//

#include "tile/Dialect/Tile/IR/Subviews.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tile;

/// The type that `op` would have if it dropped nothing.
static MemRefType getFullType(memref::SubViewOp op) {
  return memref::SubViewOp::inferResultType(
      op.getSourceType(), op.getStaticOffsets(), op.getStaticSizes(),
      op.getStaticStrides());
}

llvm::SmallBitVector tile::getDroppedDims(memref::SubViewOp op) {
  MemRefType full = getFullType(op), result = op.getType();
  SmallVector<int64_t> strides = full.getStridesAndOffset().first;
  SmallVector<int64_t> resultStrides = result.getStridesAndOffset().first;
  llvm::SmallBitVector dropped(full.getRank());
  // The verifier matches sizes and strides apart, so the strides only decide
  // among unit dimensions that follow one another.
  int64_t next = 0;
  for (int64_t dim : llvm::seq(full.getRank())) {
    bool isKept = next < result.getRank() &&
                  full.getDimSize(dim) == result.getDimSize(next);
    if (isKept && full.getDimSize(dim) == 1 &&
        strides[dim] != resultStrides[next]) {
      auto countUnits = [](ArrayRef<int64_t> sizes) {
        return sizes.take_while([](int64_t size) { return size == 1; }).size();
      };
      isKept = countUnits(full.getShape().drop_front(dim)) <=
               countUnits(result.getShape().drop_front(next));
    }
    dropped[dim] = !isKept;
    next += isKept;
  }
  return dropped;
}

/// The source of `op` at its offsets in the `dropped` dimensions, and whole in
/// the others. This comes first because upstream's canonicalization makes an
/// invalid op of any subview of an empty one.
static Value dropDims(ImplicitLocOpBuilder &builder, memref::SubViewOp op,
                      const llvm::SmallBitVector &dropped) {
  SmallVector<OpFoldResult> offsets = op.getMixedOffsets(), sizes;
  SmallVector<OpFoldResult> ones(offsets.size(), builder.getIndexAttr(1));
  for (auto [dim, offset] : llvm::enumerate(offsets)) {
    if (!dropped[dim])
      offset = builder.getIndexAttr(0);
    sizes.push_back(dropped[dim] ? ones[dim]
                                 : memref::getMixedSize(builder, op.getLoc(),
                                                        op.getSource(), dim));
  }
  MemRefType full = memref::SubViewOp::inferResultType(op.getSourceType(),
                                                       offsets, sizes, ones);
  auto [fullStrides, start] = full.getStridesAndOffset();
  SmallVector<int64_t> shape, strides;
  for (auto [dim, size, stride] :
       llvm::enumerate(full.getShape(), fullStrides)) {
    if (dropped[dim])
      continue;
    shape.push_back(size);
    strides.push_back(stride);
  }
  auto type =
      MemRefType::get(shape, full.getElementType(),
                      StridedLayoutAttr::get(op.getContext(), start, strides),
                      full.getMemorySpace());
  return memref::SubViewOp::create(builder, type, op.getSource(), offsets,
                                   sizes, ones);
}

void tile::splitSteppedSubviews(Operation *root) {
  root->walk([](memref::SubViewOp op) {
    int64_t rank = op.getSourceType().getRank();
    if (op.getType().getRank() == rank ||
        llvm::all_of(op.getStaticStrides(),
                     [](int64_t step) { return step == 1; }))
      return;
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    llvm::SmallBitVector dropped = getDroppedDims(op);
    SmallVector<OpFoldResult> offsets, sizes, steps;
    for (auto [dim, offset, size, step] : llvm::enumerate(
             op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
      if (dropped[dim])
        continue;
      offsets.push_back(offset);
      sizes.push_back(size);
      steps.push_back(step);
    }
    Value stepped = memref::SubViewOp::create(builder, op.getType(),
                                              dropDims(builder, op, dropped),
                                              offsets, sizes, steps);
    op.replaceAllUsesWith(stepped);
    op.erase();
  });
}
