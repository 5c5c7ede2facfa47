//===- KernelToLLVM.cpp - Applies upstream's conversions to kernels -------===//

#include "ExactArithmetic.h"
#include "LoopCounters.h"
#include "Math.h"
#include "Printf.h"
#include "Refusals.h"
#include "SmallFloatOps.h"
#include "TensorMaps.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Conversion/TileToNVVM/KernelManifest.h"
#include "tile/Conversion/TileToNVVM/Passes.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"

namespace tile {
#define GEN_PASS_DEF_CONVERTKERNELTOLLVMPASS
#include "tile/Conversion/TileToNVVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// Expands the ops that have no conversion of their own.
static void expandOps(gpu::GPUFuncOp kernel) {
  splitSteppedSubviews(kernel);
  SmallVector<Operation *> ops;
  kernel.walk([&](Operation *op) {
    if (isa<memref::SubViewOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
            gpu::GlobalIdOp>(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  RewritePatternSet patterns(kernel.getContext());
  memref::populateExpandStridedMetadataPatterns(patterns);
  populateGpuGlobalIdPatterns(patterns);
  // What does not converge is reported by the conversion.
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig()
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .enableConstantCSE(false));
}

/// Lowering repeats itself freely. Less IR is quicker to convert and simulate.
static void removeRedundancy(Operation *kernel) {
  IRRewriter rewriter(kernel->getContext());
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  (void)runRegionDCE(rewriter, kernel->getRegions());
}

/// Each op splits its block and moves all that follows it, so the last go
/// first. What is left is reported by the conversion.
static void convertControlFlow(Operation *kernel) {
  countTripsOfWrappingLoops(kernel);
  SmallVector<Operation *> ops;
  kernel->walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumRegions() && isa<scf::SCFDialect>(op->getDialect()))
      ops.push_back(op);
  });
  RewritePatternSet patterns(kernel->getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(kernel->getContext());
  for (Operation *op : ops)
    (void)applicator.matchAndRewrite(op, rewriter);
}

/// Whether `op` is of a dialect that this pass has no patterns for.
static bool isHostOp(Operation *op) {
  return !isa_and_present<affine::AffineDialect, arith::ArithDialect,
                          BuiltinDialect, cf::ControlFlowDialect,
                          gpu::GPUDialect, LLVM::LLVMDialect, math::MathDialect,
                          memref::MemRefDialect, NVVM::NVVMDialect,
                          scf::SCFDialect, TileDialect, ub::UBDialect>(
      op->getDialect());
}

/// How the dialect of such an op converts to LLVM, if it says.
static ConvertToLLVMPatternInterface *findHostConversion(Operation *op) {
  Dialect *dialect = op->getDialect();
  if (!dialect || !isHostOp(op) ||
      dialect->hasPromisedInterface(
          dialect->getTypeID(),
          ConvertToLLVMPatternInterface::getInterfaceID()))
    return nullptr;
  return dyn_cast<ConvertToLLVMPatternInterface>(dialect);
}

using Globals = llvm::SetVector<Operation *>;

/// The `memref.global`s that only `kernels` use, and so may be converted.
static Globals findOwnGlobals(ArrayRef<gpu::GPUFuncOp> kernels) {
  Globals globals;
  for (gpu::GPUFuncOp kernel : kernels)
    kernel.walk([&](memref::GetGlobalOp op) {
      globals.insert(
          SymbolTable::lookupNearestSymbolFrom(op, op.getNameAttr()));
    });
  globals.remove_if([&](Operation *global) {
    auto uses = SymbolTable::getSymbolUses(global, global->getParentOp());
    return !uses || llvm::any_of(*uses, [&](SymbolTable::SymbolUse use) {
      return !llvm::is_contained(
          kernels, use.getUser()->getParentOfType<gpu::GPUFuncOp>());
    });
  });
  return globals;
}

/// Converts a kernel or a global. What only a host compiler can convert stays.
static LogicalResult convertToLLVM(Operation *root, const Globals &globals) {
  MLIRContext *context = root->getContext();
  LLVMTypeConverter converter(context);
  configureGpuToNVVMTypeConverter(converter);

  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateAffineToStdConversionPatterns(patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  // These include calls to libdevice, which must lose to the patterns above.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);

  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  target.addLegalOp<gpu::PrintfOp, UnrealizedConversionCastOp>();
  target.addDynamicallyLegalOp<memref::GetGlobalOp>(
      [&](memref::GetGlobalOp op) {
        return !globals.contains(
            SymbolTable::lookupNearestSymbolFrom(op, op.getNameAttr()));
      });
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return isHostOp(op) && !findHostConversion(op); });
  llvm::SmallPtrSet<Dialect *, 2> hostDialects;
  root->walk([&](Operation *op) {
    ConvertToLLVMPatternInterface *conversion = findHostConversion(op);
    if (conversion && hostDialects.insert(op->getDialect()).second)
      conversion->populateConvertToLLVMConversionPatterns(target, converter,
                                                          patterns);
  });
  return convertOrRefuse(
      context,
      "it has no conversion to the llvm dialect in a kernel; write it with "
      "other ops, or lower it first",
      [&] { return applyFullConversion(root, target, std::move(patterns)); });
}

/// Makes the last parameters tensor maps, which TMA reads where the launch put
/// them. Upstream's conversion of a `gpu.func` would drop these attributes.
static void markTensorMaps(LLVM::LLVMFuncOp kernel, unsigned count) {
  Builder builder(kernel.getContext());
  Type bytes = LLVM::LLVMArrayType::get(builder.getI8Type(), kTensorMapBytes);
  DictionaryAttr attributes = builder.getDictionaryAttr(
      {{LLVM::LLVMDialect::getByValAttrName(), TypeAttr::get(bytes)},
       {LLVM::LLVMDialect::getAlignAttrName(),
        builder.getI64IntegerAttr(kTensorMapBytes)},
       {NVVM::NVVMDialect::getGridConstantAttrName(), builder.getUnitAttr()}});
  for (BlockArgument map : kernel.getArguments().take_back(count))
    kernel.setArgAttrs(map.getArgNumber(), attributes);
}

/// PTX has no parameter under a byte, and LLVM widens only `i1`.
static void widenParameters(LLVM::LLVMFuncOp kernel) {
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  for (BlockArgument argument : kernel.getArguments()) {
    Type type = argument.getType();
    if (!type.isInteger(2) && !type.isInteger(4))
      continue;
    argument.setType(builder.getI8Type());
    auto narrow =
        LLVM::TruncOp::create(builder, argument.getLoc(), type, argument);
    argument.replaceAllUsesExcept(narrow, narrow);
  }
  kernel.setFunctionType(LLVM::LLVMFunctionType::get(
      kernel.getFunctionType().getReturnType(),
      llvm::to_vector(kernel.front().getArgumentTypes())));
}

static LogicalResult convertKernel(gpu::GPUFuncOp kernel,
                                   const Globals &globals) {
  FailureOr<Manifest> manifest = getManifest(kernel);
  if (failed(manifest))
    return failure();
  Expected<Target> target = Target::get(manifest->target);
  if (!target)
    return emitError(kernel.getLoc(), toString(target.takeError()));
  if (failed(promotePrintedValues(kernel)) ||
      failed(lowerSmallFloats(kernel, *target)))
    return failure();
  expandOps(kernel);
  removeRedundancy(kernel);
  makeArithmeticExact(kernel);
  if (failed(lowerMath(kernel)))
    return failure();
  convertControlFlow(kernel);

  Operation *module = kernel->getParentOp();
  StringAttr name = kernel.getNameAttr();
  if (failed(convertToLLVM(kernel, globals)))
    return failure();
  auto function =
      cast<LLVM::LLVMFuncOp>(SymbolTable::lookupSymbolIn(module, name));
  markTensorMaps(function, manifest->tensorMaps.size());
  SmallVector<UnrealizedConversionCastOp> casts;
  function->walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  widenParameters(function);
  removeRedundancy(function);
  return success();
}

namespace {
struct ConvertKernelToLLVM
    : tile::impl::ConvertKernelToLLVMPassBase<ConvertKernelToLLVM> {
  void runOnOperation() override {
    SmallVector<gpu::GPUFuncOp> kernels;
    getOperation()->walk<WalkOrder::PreOrder>([&](gpu::GPUFuncOp kernel) {
      if (kernel != getOperation() && kernel->hasAttr(kManifestAttrName))
        kernels.push_back(kernel);
      return WalkResult::skip();
    });
    Globals globals = findOwnGlobals(kernels);
    for (gpu::GPUFuncOp kernel : kernels)
      if (failed(convertKernel(kernel, globals)))
        return signalPassFailure();
    for (Operation *global : globals)
      if (failed(convertToLLVM(global, {})))
        return signalPassFailure();
  }
};
} // namespace
