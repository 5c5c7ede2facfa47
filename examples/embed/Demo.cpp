//===- Demo.cpp - How the layout and the op join TileLayout ---------------===//

#include "Demo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectImplementation.h"
#include "tile/Conversion/TileToNVVM/ForeignOps.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace demo;

#include "Demo.dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Demo.attrdef.cpp.inc"
#define GET_OP_CLASSES
#include "Demo.op.cpp.inc"

/// Each bit of the register, lane and warp index names the coordinate that it
/// XORs in. Threads beyond the last row get zeros, and so hold replicas.
llvm::Expected<tile::ThreadLayout>
RowsAttr::getThreadLayout(const tile::TileShape &shape) const {
  if (shape.getRank() != 2 || shape.hasExcess())
    return tile::makeError("expected a matrix of powers of two, got {0}",
                           shape.str());
  tile::ThreadLayout layout{shape};
  for (int64_t column = 1; column < shape[1]; column *= 2)
    layout.registers.append(shape.pack(1, column));
  int64_t row = 1;
  for (; row < 32; row *= 2)
    layout.lanes.append(shape.pack(0, row));
  for (; row < 32 * int64_t(getNumWarps()); row *= 2)
    layout.warps.append(shape.pack(0, row));
  for (; row < shape[0]; row *= 2)
    layout.registers.append(shape.pack(0, row));
  return layout;
}

Attribute SortRowsOp::getDemandedOperandLayout(OpOperand &) {
  return RowsAttr::get(getContext(), tile::getNumWarps(*this));
}

Attribute SortRowsOp::getDemandedResultLayout(OpResult) {
  return getDemandedOperandLayout(getSourceMutable());
}

namespace {
/// In the layout that the op demands, a row is a run of one thread's elements.
struct LowerSortRows : OpConversionPattern<SortRowsOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(SortRowsOp op, OneToNOpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    auto type = cast<RankedTensorType>(op.getType());
    SmallVector<Value> elements =
        tile::unpackElements(rewriter, loc, type, operands.getSource());
    size_t length = type.getDimSize(1);
    // An odd-even transposition sort of each row.
    for (size_t round = 0; round < length; ++round)
      for (size_t i = round % 2; i + 1 < elements.size(); i += 2) {
        if ((i + 1) % length == 0)
          continue;
        Value a = elements[i], b = elements[i + 1];
        elements[i] = arith::MinSIOp::create(rewriter, loc, a, b);
        elements[i + 1] = arith::MaxSIOp::create(rewriter, loc, a, b);
      }
    rewriter.replaceOpWithMultiple(
        op, {tile::packElements(rewriter, loc, type, elements)});
    return success();
  }
};

struct DemoLowering : tile::ConvertTileToNVVMInterface {
  using ConvertTileToNVVMInterface::ConvertTileToNVVMInterface;

  void populatePatterns(const TypeConverter &converter,
                        RewritePatternSet &patterns) const override {
    patterns.add<LowerSortRows>(converter, getContext());
  }
};
} // namespace

void DemoDialect::initialize() {
  addAttributes<RowsAttr>();
  addOperations<SortRowsOp>();
  addInterfaces<DemoLowering>();
}
