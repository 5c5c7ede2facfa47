//===- Elementwise.cpp - Lowers constants and arithmetic on tiles ---------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static SmallVector<Value> splat(Emitter &emitter, Type type, Value element) {
  Fragment fragment(emitter, element.getType());
  for (Bits offset : getThreadLayout(type).getLiveRegisters())
    fragment.set(offset, element);
  return fragment.pack(type);
}

static Lowered lowerSplat(tensor::SplatOp op,
                          Operands<tensor::SplatOp> operands, Emitter &emitter,
                          const KernelLowering &) {
  return splat(emitter, op.getType(), getScalar(operands.getInput()));
}

/// The bits of an element in a table, where none shares a byte.
static unsigned getTableBits(DenseElementsAttr values) {
  return std::max(getStorageBits(values.getElementType()), 8u);
}

/// The address of a new global array that holds `values`.
static Value emitTable(Operation *op, DenseElementsAttr values,
                       Emitter &emitter) {
  unsigned bits = getTableBits(values);
  Type word = emitter.builder.getIntegerType(bits);
  SmallVector<APInt> words;
  for (Attribute value : values.getValues<Attribute>())
    words.push_back(
        isa<FloatAttr>(value)
            ? cast<FloatAttr>(value).getValue().bitcastToAPInt().zext(bits)
            : cast<IntegerAttr>(value).getValue().zext(bits));

  auto function = op->getParentOfType<FunctionOpInterface>();
  unsigned counter = 0;
  auto name = SymbolTable::generateSymbolName<32>(
      "__tile_constant",
      [&](StringRef candidate) {
        return SymbolTable::lookupSymbolIn(function->getParentOp(), candidate);
      },
      counter);
  {
    OpBuilder::InsertionGuard guard(emitter.builder);
    emitter.builder.setInsertionPoint(function);
    emitter.create<LLVM::GlobalOp>(
        LLVM::LLVMArrayType::get(word, words.size()), /*isConstant=*/true,
        LLVM::Linkage::Internal, name,
        DenseElementsAttr::get(RankedTensorType::get(words.size(), word),
                               words),
        /*alignment=*/bits / 8, kGlobalSpace);
  }
  return emitter.create<LLVM::AddressOfOp>(emitter.getPointerType(kGlobalSpace),
                                           name);
}

static Lowered lowerConstant(arith::ConstantOp op, Operands<arith::ConstantOp>,
                             Emitter &emitter, const KernelLowering &) {
  auto values = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!values)
    return emitError(op.getLoc(), "cannot lower a constant tile that is not "
                                  "dense; write it as dense<...>");
  if (values.isSplat())
    return splat(emitter, op.getType(),
                 emitter.create<arith::ConstantOp>(
                     cast<TypedAttr>(values.getSplatValue<Attribute>())));

  Value table = emitTable(op, values, emitter);
  ThreadLayout threads = getThreadLayout(op.getType());
  const TileShape &shape = threads.shape;
  Elements elements(emitter, shape, threads.getThreads(), emitter.getThread());
  Fragment fragment(emitter, values.getElementType());
  unsigned bits = getTableBits(values);
  for (Bits offset : threads.getLiveRegisters()) {
    Int index = emitter.wrap(emitter.select(elements.isElement(offset),
                                            elements.getRowMajorIndex(offset),
                                            emitter.i32(0)));
    Value address = emitter.advance(table, index.resize(64) * (bits / 8));
    fragment.setWords(offset,
                      emitLoad(emitter, {address, bits, emitter.i1(true)}));
  }
  return fragment.pack(op.getType());
}

/// A choice between whole tiles or buffers. Tile conditions are elementwise.
static Lowered lowerSelect(arith::SelectOp op,
                           Operands<arith::SelectOp> operands, Emitter &emitter,
                           const KernelLowering &) {
  if (isa<ShapedType>(op.getCondition().getType()))
    return failure();
  Int condition = emitter.wrap(getScalar(operands.getCondition()));
  SmallVector<Value> values;
  for (auto [ifTrue, ifFalse] :
       llvm::zip_equal(operands.getTrueValue(), operands.getFalseValue()))
    values.push_back(emitter.select(condition, ifTrue, ifFalse));
  return values;
}

/// Sub-byte tiles of one type take a bitwise op a word at a time.
template <typename Op>
static Lowered lowerBitwise(Op op, Operands<Op> operands, Emitter &emitter,
                            const KernelLowering &) {
  if (!isSubByte(getElementTypeOrSelf(op.getType())))
    return failure();
  SmallVector<Value> words;
  for (auto [left, right] :
       llvm::zip_equal(operands.getLhs(), operands.getRhs()))
    words.push_back(emitter.create<Op>(left, right));
  return words;
}

namespace {
/// Repeats any elementwise op for each register.
struct ElementwiseLowering : ConversionPattern {
  ElementwiseLowering(MLIRContext *context, const TypeConverter &converter)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!OpTrait::hasElementwiseMappableTraits(op) || op->getNumRegions() ||
        !op->getNumResults() ||
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
      return failure();

    Emitter emitter(rewriter, op->getLoc());
    ThreadLayout layout = getThreadLayout(op->getResult(0).getType());
    SmallVector<std::optional<Fragment>> inputs;
    for (auto [type, values] :
         llvm::zip_equal(op->getOperandTypes(), operands)) {
      if (!isa<RankedTensorType>(type))
        inputs.emplace_back();
      else if (haveSameRegisters(layout, getThreadLayout(type)))
        inputs.push_back(Fragment::unpack(emitter, type, values));
      else
        return reportUnprepared(op, "its tiles differ in layout",
                                "tile-expand-conversions");
    }
    SmallVector<Fragment> outputs;
    for (Type type : op->getResultTypes())
      outputs.emplace_back(emitter, getElementTypeOrSelf(type));

    for (Bits offset : layout.getLiveRegisters()) {
      OperationState state(op->getLoc(), op->getName());
      state.propertiesAttr = op->getPropertiesAsAttribute();
      for (auto [input, values] : llvm::zip_equal(inputs, operands))
        state.addOperands(input ? input->get(offset) : values.front());
      for (const Fragment &output : outputs)
        state.addTypes(output.getElementType());
      for (auto [output, result] :
           llvm::zip_equal(outputs, rewriter.create(state)->getResults()))
        output.set(offset, result);
    }

    SmallVector<SmallVector<Value>> results;
    for (auto [output, type] : llvm::zip_equal(outputs, op->getResultTypes()))
      results.push_back(output.pack(type));
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};
} // namespace

void tile::populateElementwisePatterns(LoweringPatterns &patterns) {
  patterns.add(lowerBitwise<arith::AndIOp>);
  patterns.add(lowerBitwise<arith::OrIOp>);
  patterns.add(lowerBitwise<arith::XOrIOp>);
  patterns.add(lowerConstant);
  patterns.add(lowerSelect);
  patterns.add(lowerSplat);
  patterns.set.add<ElementwiseLowering>(patterns.set.getContext(),
                                        patterns.converter);
}
