//===- WgmmaPlans.cpp - The plan of a dot by wgmma ------------------------===//

#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"

#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/Tile/Analysis/Launch.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;

bool tile::usesWgmma(Operation *op) {
  auto dot = dyn_cast<DotOp>(op);
  return dot ? dot.getVia() == "wgmma" : isa<WgmmaOp>(op);
}

StringRef tile::getWgmmaTypeName(Type elementType, bool isUnsigned) {
  if (elementType.isInteger(8))
    return isUnsigned ? "u8" : "s8";
  return llvm::TypeSwitch<Type, StringRef>(elementType)
      .Case([](Float16Type) { return "f16"; })
      .Case([](BFloat16Type) { return "bf16"; })
      .Case([](Float32Type) { return "tf32"; })
      .Case([](Float8E4M3FNType) { return "e4m3"; })
      .Case([](Float8E5M2Type) { return "e5m2"; })
      .Default(StringRef());
}

Expected<WgmmaDescriptor>
tile::describeWgmmaOperand(OpOperand &operand, const KernelAnalysis &analysis) {
  Expected<SharedView> view = analysis.getSharedView(operand.get());
  if (!view)
    return view.takeError();
  if (getWgmmaTypeName(getElementTypeOrSelf(operand.get())).empty())
    return makeError("wgmma does not take its element type");
  return describeWgmmaOperand(*view, operand.getOperandNumber());
}

/// The most columns beside a producer, and under the kernel's bounds on
/// registers.
static int64_t getMaxColumns(Operation *op) {
  auto kernel = op->getParentOfType<FunctionOpInterface>();
  if (!kernel)
    return kMaxWgmmaColumns;
  auto getBound = [&](StringRef name, int64_t otherwise) -> int64_t {
    auto bound = kernel->getAttrOfType<IntegerAttr>(name);
    return bound && !bound.getValue().isZero()
               ? bound.getValue().getLimitedValue(INT32_MAX)
               : otherwise;
  };
  auto producers = kernel.getFunctionBody().getOps<ProducerWarpOp>();
  unsigned numThreads = countLaunchedThreads(
      getNumWarps(op), producers.empty() ? nullptr : *producers.begin());
  return getMaxWgmmaColumns(numThreads / kWarpSize *
                                getBound("nvvm.minctasm", 1),
                            getBound("nvvm.maxnreg", kMaxRegistersPerThread));
}

Expected<WgmmaPlan> tile::planWgmma(Operation *op,
                                    const KernelAnalysis &analysis) {
  auto a = cast<ShapedType>(op->getOperand(0).getType());
  Type input = a.getElementType();
  Type other = getElementTypeOrSelf(op->getOperand(1));
  Type sum = getElementTypeOrSelf(op->getResult(0));
  // Only the two kinds of fp8 mix.
  bool areAlike = input == other || (input.isFloat(8) && other.isFloat(8));
  if (getWgmmaTypeName(input).empty() || getWgmmaTypeName(other).empty() ||
      !areAlike || !(input.isInteger() ? sum.isInteger(32) : sum.isF32()))
    return makeError("expected two f16, bf16, tf32 or fp8 operands with f32, "
                     "or two of i8 with i32, got {0} and {1} with {2}; change "
                     "the types",
                     input, other, sum);

  int64_t maxColumns = getMaxColumns(op);
  if (isa<SharedType>(op->getOperand(1).getType()))
    if (auto b = expectedToOptional(
            describeWgmmaOperand(op->getOpOperand(1), analysis)))
      maxColumns = std::min(maxColumns, b->maxLines);
  return planWgmma(getThreadLayout(op->getResult(0).getType()),
                   a.getShape().back(), input.getIntOrFloatBitWidth(),
                   maxColumns);
}

ThreadLayout tile::getWgmmaLayoutOfA(Operation *op) {
  auto a = cast<ShapedType>(op->getOperand(0).getType());
  return cantFail(planWgmma(getThreadLayout(op->getResult(0).getType()),
                            a.getShape().back(), a.getElementTypeBitWidth()))
      .a;
}
