//===- ForeignOpt.cpp - tile-opt with another dialect ---------------------===//
//
// "test.add_index" adds its operands and each element's index along `dim`. With
// a `layout`, it demands that of all its tiles.
//
// "test.square" squares a scalar, and converts itself to the llvm dialect.
//
// `[#layout]`, an array of one layout, is a foreign layout with the same
// matrix, and `[]` one that misses most of a tile.
//
//===----------------------------------------------------------------------===//

#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tile/Compiler/Registration.h"
#include "tile/Conversion/TileToNVVM/ForeignOps.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileInterfaces.h"

using namespace mlir;
using namespace tile;

namespace {
struct WrappedThreads
    : ThreadLayoutAttr::ExternalModel<WrappedThreads, ArrayAttr> {
  static Expected<ThreadLayout> getThreadLayout(Attribute attr,
                                                const TileShape &shape) {
    auto array = cast<ArrayAttr>(attr);
    if (array.empty())
      return ThreadLayout{shape};
    return tile::getThreadLayout(array[0], shape.getExtents());
  }
};

struct WrappedOffsets
    : SharedLayoutAttr::ExternalModel<WrappedOffsets, ArrayAttr> {
  static Expected<SharedLayout>
  getSharedLayout(Attribute attr, const TileShape &shape, unsigned bits) {
    return tile::getSharedLayout(cast<ArrayAttr>(attr)[0], shape.getExtents(),
                                 bits);
  }
};

struct AddIndexOp : Op<AddIndexOp, OpTrait::OneResult, ForeignOp::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AddIndexOp)
  using Op::Op;

  static StringRef getOperationName() { return "test.add_index"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  Attribute getDemandedOperandLayout(OpOperand &) {
    return (*this)->getAttr("layout");
  }
  Attribute getDemandedResultLayout(OpResult) {
    return (*this)->getAttr("layout");
  }
};

struct LowerAddIndex : ConversionPattern {
  LowerAddIndex(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, AddIndexOp::getOperationName(),
                          /*benefit=*/1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op->getLoc();
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    SmallVector<Value> sums = getElementIndices(
        rewriter, loc, type, op->getAttrOfType<IntegerAttr>("dim").getInt());
    for (Value &sum : sums)
      sum = arith::TruncIOp::create(rewriter, loc, type.getElementType(), sum);
    for (ValueRange values : operands) {
      SmallVector<Value> terms = unpackElements(rewriter, loc, type, values);
      for (auto [sum, term] : llvm::zip_equal(sums, terms))
        sum = arith::AddIOp::create(rewriter, loc, sum, term);
    }
    rewriter.replaceOpWithMultiple(op,
                                   {packElements(rewriter, loc, type, sums)});
    return success();
  }
};

struct TestLowering : ConvertTileToNVVMInterface {
  using ConvertTileToNVVMInterface::ConvertTileToNVVMInterface;

  void populatePatterns(const TypeConverter &converter,
                        RewritePatternSet &patterns) const override {
    patterns.add<LowerAddIndex>(converter, getContext());
  }
};

struct SquareOp : Op<SquareOp, OpTrait::OneResult, OpTrait::OneOperand> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SquareOp)
  using Op::Op;

  static StringRef getOperationName() { return "test.square"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ConvertSquare : ConvertToLLVMPattern {
  explicit ConvertSquare(const LLVMTypeConverter &converter)
      : ConvertToLLVMPattern(SquareOp::getOperationName(),
                             &converter.getContext(), converter) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<LLVM::MulOp>(op, operands[0], operands[0]);
    return success();
  }
};

struct TestToLLVM : ConvertToLLVMPatternInterface {
  using ConvertToLLVMPatternInterface::ConvertToLLVMPatternInterface;

  void populateConvertToLLVMConversionPatterns(
      ConversionTarget &, LLVMTypeConverter &converter,
      RewritePatternSet &patterns) const override {
    patterns.add<ConvertSquare>(converter);
  }
};

struct TestDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDialect)

  static StringRef getDialectNamespace() { return "test"; }

  explicit TestDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<TestDialect>()) {
    addOperations<AddIndexOp, SquareOp>();
    addInterfaces<TestLowering, TestToLLVM>();
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerDialects(registry);
  registry.insert<TestDialect>();
  registry.addExtension(+[](MLIRContext *context, BuiltinDialect *) {
    ArrayAttr::attachInterface<WrappedThreads, WrappedOffsets>(*context);
  });
  tile::registerPasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "", registry));
}
