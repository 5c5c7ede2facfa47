//===- ToTile.cpp - From upstream's vectors and tensors to tiles ----------===//

#include "Sources.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/ToTile/Passes.h"
#include "tile/Dialect/Tile/IR/Folding.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Verify.h"

namespace tile {
#define GEN_PASS_DEF_CONVERTTOTILEPASS
#include "tile/Conversion/ToTile/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::upstream;

static bool isIn(Operation *op, StringRef dialect) {
  return op->getName().getDialectNamespace() == dialect;
}

static SmallVector<Type> getVectorTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  llvm::erase_if(types, [](Type type) { return !isa<VectorType>(type); });
  return types;
}

static bool hasOp(Operation *root, llvm::function_ref<bool(Operation *)> test) {
  auto visit = [&](Operation *op) { return WalkResult(failure(test(op))); };
  return root->walk(visit).wasInterrupted();
}

static bool needsConversion(Operation *op) {
  return isIn(op, "linalg") || isIn(op, "bufferization") ||
         (isIn(op, "tensor") && !isa<tensor::SplatOp>(op)) ||
         !getVectorTypes(op).empty();
}

/// A kernel that reads a thread id describes one thread, and so do its vectors.
static bool describesBlock(FunctionOpInterface function) {
  auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
  if (!getKernels(function).empty())
    return true;
  return kernel && kernel.isKernel() && !kernel->hasAttr(kManifestAttrName) &&
         !hasOp(kernel, [](Operation *op) {
           return isa<gpu::ThreadIdOp, gpu::GlobalIdOp, gpu::LaneIdOp,
                      gpu::SubgroupIdOp>(op) ||
                  isIn(op, NVVM::NVVMDialect::getDialectNamespace());
         });
}

LogicalResult tile::upstream::checkIsTileSized(Type type, Operation *op) {
  auto shaped = cast<ShapedType>(type);
  auto vector = dyn_cast<VectorType>(type);
  if (!shaped.hasStaticShape() || (vector && vector.isScalable()))
    return TileBuilder(op).refuse()
           << "expected a static shape, got " << type
           << "; cut the op into tiles of a fixed size, and pad the last ones";
  if (Error error = verifyElements(shaped.getShape(), shaped.getElementType()))
    return TileBuilder(op).refuse()
           << type << " is no tile: " << toString(std::move(error));
  return success();
}

/// Makes `value` a tile, and gives its users a cast of it.
static void retype(Value value) {
  Type vector = value.getType();
  if (!isa<VectorType>(vector))
    return;
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  value.setType(getTileType(vector));
  auto cast = UnrealizedConversionCastOp::create(builder, value.getLoc(),
                                                 vector, value);
  value.replaceAllUsesExcept(cast.getResult(0), cast);
}

/// Converts an op that only passes values on.
static void retype(Operation *op) {
  TileBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    if (isa<VectorType>(operand.get().getType()))
      operand.set(builder.getTile(operand.get()));
  for (Value result : op->getResults())
    retype(result);
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      retype(argument);
}

/// Converts an op on vectors that is not of the vector dialect.
static LogicalResult convertOtherOp(Operation *op) {
  TileBuilder builder(op);
  if (isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp>(
          op) ||
      ((isIn(op, "arith") || isIn(op, "math")) &&
       op->hasTrait<OpTrait::Elementwise>())) {
    retype(op);
    return success();
  }
  Attribute constant;
  if (!matchPattern(op, m_Constant(&constant)))
    return builder.refuse() << "it has no counterpart on tiles; keep vectors "
                               "to the vector, arith, math and scf dialects";
  auto type = cast<ShapedType>(getTileType(op->getResult(0).getType()));
  if (!isa<ElementsAttr>(constant))
    return builder.replace(builder.getZeros(type));
  auto elements = dyn_cast<DenseElementsAttr>(constant);
  if (!elements)
    return builder.refuse() << "expected its elements as dense<...>; write "
                               "them out, or read them from a memref";
  return builder.replace(
      arith::ConstantOp::create(builder, elements.reshape(type)).getResult());
}

static LogicalResult convertOp(Operation *op) {
  for (Type type : getVectorTypes(op))
    if (failed(checkIsTileSized(type, op)))
      return failure();
  if (isIn(op, "vector"))
    return convertVectorOp(op);
  if (isIn(op, "linalg"))
    return convertLinalgOp(op);
  return getVectorTypes(op).empty() ? convertTensorOp(op) : convertOtherOp(op);
}

static LogicalResult convertKernel(FunctionOpInterface kernel) {
  for (BlockArgument argument : kernel.getArguments())
    if (isa<VectorType>(argument.getType()))
      return emitError(argument.getLoc(), "expected a memref or a scalar as ")
             << "argument " << argument.getArgNumber() << ", got "
             << argument.getType()
             << "; pass a memref and use vector.transfer_read";
  RewritePatternSet patterns(kernel.getContext());
  populateAffineToStdConversionPatterns(patterns);
  foldKernel(kernel, std::move(patterns));

  // A whole array is loaded last, and only if its users need all of it.
  SmallVector<Operation *> ops, arrays;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getName().getStringRef() == "bufferization.to_tensor")
      arrays.push_back(op);
    else if (needsConversion(op))
      ops.push_back(op);
    return isIn(op, "linalg") || isIn(op, "vector") ? WalkResult::skip()
                                                    : WalkResult::advance();
  });
  for (Operation *op : ops)
    if (failed(convertOp(op)))
      return failure();
  for (Operation *array : arrays)
    if (array->use_empty())
      array->erase();
    else if (failed(convertOp(array)))
      return failure();
  foldKernel(kernel);
  kernel->removeAttr(kSynchronizedAttrName);
  return success();
}

namespace {
struct ConvertToTile : tile::impl::ConvertToTilePassBase<ConvertToTile> {
  void runOnOperation() override {
    bool hasKernel = false;
    FunctionOpInterface skipped;
    getOperation()->walk<WalkOrder::PreOrder>(
        [&](FunctionOpInterface function) {
          bool isKernel = describesBlock(function);
          hasKernel |= isKernel;
          if (!hasOp(function, needsConversion))
            return WalkResult::skip();
          if (!isKernel)
            skipped = function;
          else if (failed(convertKernel(function)))
            signalPassFailure();
          return WalkResult::skip();
        });
    if (skipped && !hasKernel)
      emitRemark(skipped.getLoc(), "@")
          << skipped.getName()
          << " is not converted, since it is not known to describe a whole "
             "block; give it tile.num_warps if it does";
  }
};
} // namespace
