//===- Slices.cpp - Lowers the ops that only choose registers -------------===//

#include "Patterns.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Slice.h"

using namespace mlir;
using namespace tile;

static LogicalResult reportMovement(Operation *op) {
  return reportUnprepared(op, "its layouts need data to move between threads",
                          "tile-expand-conversions");
}

static Lowered lowerExtractSlice(ExtractSliceOp op,
                                 Operands<ExtractSliceOp> operands,
                                 Emitter &emitter, const KernelLowering &) {
  Type type = op.getSource().getType();
  ThreadLayout layout = getThreadLayout(op.getType());
  std::optional<SmallVector<Bits>> chosen = matchRegisters(
      getThreadLayout(type), layout, op.getOffsets(), op.getSteps());
  if (!chosen)
    return reportMovement(op);
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  Fragment slice(emitter, source.getElementType());
  for (auto [offset, from] :
       llvm::zip_equal(layout.getLiveRegisters(), *chosen))
    slice.copy(offset, source, from);
  return slice.pack(op.getType());
}

static Lowered lowerConcat(ConcatOp op, Operands<ConcatOp> operands,
                           Emitter &emitter, const KernelLowering &) {
  SmallVector<ThreadLayout, 0> layouts;
  SmallVector<Fragment> pieces;
  for (auto [type, values] :
       llvm::zip_equal(op.getPieces().getTypes(), operands.getPieces())) {
    layouts.push_back(getThreadLayout(type));
    pieces.push_back(Fragment::unpack(emitter, type, values));
  }
  ThreadLayout layout = getThreadLayout(op.getType());
  auto chosen = matchConcat(layouts, layout, op.getDim());
  if (!chosen)
    return reportMovement(op);
  Fragment whole(emitter, op.getType().getElementType());
  for (auto [offset, from] :
       llvm::zip_equal(layout.getLiveRegisters(), *chosen))
    whole.copy(offset, pieces[from.first], from.second);
  return whole.pack(op.getType());
}

static Lowered lowerTranspose(TransposeOp op, Operands<TransposeOp> operands,
                              Emitter &emitter, const KernelLowering &) {
  // A buffer's origin goes by the dimensions of its allocation.
  Type type = op.getSource().getType();
  if (isa<SharedType>(type))
    return SmallVector<Value>(operands.getSource());

  // Permuting a layout keeps the order of its registers.
  ThreadLayout before = getThreadLayout(type);
  ThreadLayout after = before.permute(op.getPermutation());
  if (!haveSameRegisters(after, getThreadLayout(op.getType())))
    return reportMovement(op);
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  Fragment result(emitter, source.getElementType());
  for (auto [offset, from] :
       llvm::zip_equal(after.getLiveRegisters(), before.getLiveRegisters()))
    result.copy(offset, source, from);
  return result.pack(op.getType());
}

void tile::populateSlicePatterns(LoweringPatterns &patterns) {
  patterns.add(lowerConcat);
  patterns.add(lowerExtractSlice);
  patterns.add(lowerTranspose);
}
