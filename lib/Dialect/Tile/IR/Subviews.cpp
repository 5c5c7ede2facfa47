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

void tile::splitSteppedSubviews(Operation *root) {
  root->walk([](memref::SubViewOp op) {
    int64_t rank = op.getSourceType().getRank();
    if (op.getType().getRank() == rank ||
        llvm::all_of(op.getStaticStrides(),
                     [](int64_t step) { return step == 1; }))
      return;
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Value stepped = memref::SubViewOp::create(
        builder, getFullType(op), op.getSource(), op.getMixedOffsets(),
        op.getMixedSizes(), op.getMixedStrides());
    SmallVector<OpFoldResult> zeros(rank, builder.getIndexAttr(0));
    SmallVector<OpFoldResult> ones(rank, builder.getIndexAttr(1));
    op.replaceAllUsesWith(memref::SubViewOp::create(builder, op.getType(),
                                                    stepped, zeros,
                                                    op.getMixedSizes(), ones)
                              .getResult());
    op.erase();
  });
}
