//===- Slicing.cpp - What the passes that cut tiles share -----------------===//

#include "Slicing.h"

#include "Queries.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

SliceWindow tile::detail::getWindow(ExtractSliceOp op) {
  return {getTileShape(op), Dims(op.getOffsets()), Dims(op.getSteps())};
}

SmallVector<SliceWindow, 1> tile::detail::getWindows(Operation *op) {
  if (auto slice = dyn_cast<ExtractSliceOp>(op))
    return {getWindow(slice)};
  auto concat = cast<ConcatOp>(op);
  SmallVector<SliceWindow, 1> windows;
  Dims offsets(concat.getType().getRank());
  for (Value piece : concat.getPieces()) {
    windows.push_back({getTileShape(piece), offsets});
    offsets[concat.getDim()] += windows.back().shape[concat.getDim()];
  }
  return windows;
}

std::optional<SlicePlan> tile::detail::planPieces(Attribute layout,
                                                  ArrayRef<int64_t> whole,
                                                  ArrayRef<int64_t> piece) {
  const LayoutSpec *spec = getLayoutSpec(layout);
  if (!spec)
    return std::nullopt;
  auto matrix = llvm::expectedToOptional(getThreadLayout(layout, whole));
  if (!matrix || isTooLarge(*matrix))
    return std::nullopt;

  // The second piece has the least aligned offset, so what suits it suits all.
  SliceWindow second = {TileShape(piece)};
  for (auto [extent, size] : llvm::zip_equal(whole, piece))
    second.offsets.push_back(2 * size <= extent ? size : 0);
  SlicePlan plan = planSlices(*spec, matrix->shape, second, {});
  if (plan.repair == SliceRepair::Impossible)
    return std::nullopt;
  return plan;
}

void tile::detail::explain(Location loc, const Twine &text,
                           const SlicePlan &plan) {
  InFlightDiagnostic remark = emitRemark(loc, text);
  for (const std::string &refusal : plan.refusals)
    remark.attachNote() << refusal;
}

SmallVector<Value> tile::detail::advanceIndices(OpBuilder &builder,
                                                GlobalAccessOp op,
                                                ArrayRef<int64_t> offsets) {
  SmallVector<Value> indices = op.getIndices();
  for (auto [index, offset] : llvm::zip_equal(
           MutableArrayRef(indices).take_back(offsets.size()), offsets))
    if (offset)
      index = arith::AddIOp::create(
          builder, op.getLoc(), index,
          arith::ConstantIndexOp::create(builder, op.getLoc(), offset));
  return indices;
}

Value tile::detail::createSubview(OpBuilder &builder, Location loc,
                                  Value buffer, ArrayRef<int64_t> offsets,
                                  ArrayRef<int64_t> shape) {
  Type elementType = cast<SharedType>(buffer.getType()).getElementType();
  return SubviewOp::create(builder, loc, SharedType::get(shape, elementType),
                           buffer, offsets);
}
