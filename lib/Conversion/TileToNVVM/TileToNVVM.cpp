//===- TileToNVVM.cpp - Turns a kernel into the code of one thread --------===//

#include "Frame.h"
#include "Refusals.h"
#include "Requirements.h"
#include "SmallFloatOps.h"
#include "TensorMaps.h"
#include "WarpRoles.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "tile/Conversion/TileToNVVM/KernelManifest.h"
#include "tile/Conversion/TileToNVVM/Passes.h"
#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "tile/Support/Limits.h"

namespace tile {
#define GEN_PASS_DEF_CONVERTTILETONVVMPASS
#include "tile/Conversion/TileToNVVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static LogicalResult checkFunction(FunctionOpInterface kernel) {
  auto function = dyn_cast<gpu::GPUFuncOp>(*kernel);
  if (!function || !function.isKernel())
    return emitError(kernel.getLoc(),
                     "cannot lower tile ops outside a kernel; make this a "
                     "'gpu.func ... kernel' in a gpu.module, or inline it");
  if (function.getNumWorkgroupAttributions() ||
      function.getNumPrivateAttributions())
    return emitError(kernel.getLoc(), "cannot lower a kernel with memory "
                                      "attributions; use tile.alloc instead");
  if (getWarpSize(kernel) != kWarpSize)
    return reportUnprepared(kernel, "its warps have 64 lanes",
                            "tile-retarget-warps");
  return success();
}

static LogicalResult checkType(Operation *op, Type type) {
  if (isa<TokenType>(type))
    return reportUnprepared(op, "it has a token", "tile-lower-async");
  if (!isa<TensorType>(type))
    return success();
  Attribute attribute = getLayoutAttr(type);
  if (!attribute)
    return reportUnprepared(op, "a tile has no layout", "tile-assign-layouts");
  Expected<ThreadLayout> layout =
      getThreadLayout(attribute, cast<TensorType>(type).getShape());
  if (!layout)
    return emitError(op->getLoc(), toString(layout.takeError()));
  if (layout->getWarpSize() != kWarpSize ||
      layout->getNumWarps() != getNumWarps(op))
    return reportUnprepared(op, "a layout does not fit the kernel's threads",
                            "tile-check-kernels");
  if (layout->countLiveRegisters(kMaxElementsPerThread) > kMaxElementsPerThread)
    return reportUnprepared(op, "a tile has too many elements in each thread",
                            "tile-check-kernels");
  return success();
}

/// Checks what the type converter takes for granted.
static LogicalResult checkTypes(FunctionOpInterface kernel) {
  llvm::DenseSet<Type> checked;
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    SmallVector<Type> types(op->getResultTypes());
    llvm::append_range(types, op->getOperandTypes());
    for (Type type : types)
      if (checked.insert(type).second && failed(checkType(op, type)))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
}

static void addTypeConversions(TypeConverter &converter) {
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([](RankedTensorType type, SmallVectorImpl<Type> &to) {
    to.append(Fragment::getPackedTypes(type));
    return success();
  });
  converter.addConversion([](SharedType type, SmallVectorImpl<Type> &to) {
    to.push_back(LLVM::LLVMPointerType::get(type.getContext(), kSharedSpace));
    to.append(kMaxRank, IntegerType::get(type.getContext(), 32));
    return success();
  });
}

/// The scalar accesses to global memory that the kernel's author wrote. Others,
/// as to a host compiler's shared bytes, keep upstream's meaning.
static DenseSet<Operation *>
findScalarAccesses(Operation *kernel, const KernelAnalysis &analysis) {
  DenseSet<Operation *> accesses;
  auto add = [&](auto op) {
    auto isOnStack = [](Value root) {
      return isa_and_present<memref::AllocaOp>(root.getDefiningOp());
    };
    if (!errorToBool(verifyIsGlobal(op.getMemRefType())) &&
        llvm::none_of(analysis.getRoots(op.getMemref()), isOnStack))
      accesses.insert(op);
  };
  kernel->walk([&](memref::LoadOp op) { add(op); });
  kernel->walk([&](memref::StoreOp op) { add(op); });
  return accesses;
}

static LogicalResult convertBody(gpu::GPUFuncOp function,
                                 const KernelLowering &kernel) {
  MLIRContext *context = function.getContext();
  TypeConverter converter;
  addTypeConversions(converter);

  ConversionTarget target(*context);
  target.addIllegalDialect<TileDialect>();
  target.addLegalOp<ProducerWarpOp>();
  DenseSet<Operation *> scalars = findScalarAccesses(function, kernel.analysis);
  target.addDynamicallyLegalOp<memref::LoadOp, memref::StoreOp>(
      [&](Operation *op) { return !scalars.contains(op); });
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    auto isTile = llvm::IsaPred<TensorType, SharedType>;
    return llvm::none_of(op->getOperandTypes(), isTile) &&
           llvm::none_of(op->getResultTypes(), isTile);
  });

  LoweringPatterns patterns{converter, kernel, RewritePatternSet(context)};
  populateBarrierPatterns(patterns);
  populateBufferPatterns(patterns);
  populateCastPatterns(patterns);
  populateCombinePatterns(patterns);
  populateConvertLayoutPatterns(patterns);
  populateCpAsyncPatterns(patterns);
  populateDotPatterns(patterns);
  populateElementwisePatterns(patterns);
  populateLoadStorePatterns(patterns);
  populatePrintPatterns(patterns);
  populateShapePatterns(patterns);
  populateSlicePatterns(patterns);
  populateTmaPatterns(patterns);
  populateWgmmaPatterns(patterns);
  if (failed(populateForeignPatterns(function, patterns)))
    return failure();
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns.set,
                                                       target);

  // Patterns look the original values up in the analysis, so none may be folded
  // away or replaced until all have run.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  config.allowPatternRollback = true;
  return convertOrRefuse(context,
                         "no pattern makes it the code of one thread; run all "
                         "of --tile-lower-to-nvvm, or replace the op",
                         [&] {
                           return applyPartialConversion(
                               function, target, std::move(patterns.set),
                               config);
                         });
}

/// The manifest takes the place of the attributes that it was made from.
static void attachManifest(gpu::GPUFuncOp function, const Manifest &manifest) {
  setManifest(function, manifest);
  for (StringRef name :
       {kMayAliasAttrName, kNumWarpsAttrName, kSharedBytesAttrName,
        kSpecializeWarpsAttrName, kSynchronizedAttrName, kWarpSizeAttrName})
    function->removeAttr(name);
  FunctionOpInterface kernel = function;
  for (unsigned index : llvm::seq(kernel.getNumArguments()))
    for (StringRef name : {kAlignAttrName, kMultipleOfAttrName})
      kernel.removeArgAttr(index, name);
  function->setAttr(
      NVVM::NVVMDialect::getReqntidAttrName(),
      DenseI32ArrayAttr::get(function.getContext(),
                             {int32_t(manifest.numThreads), 1, 1}));
  // PTX allows no bound beside that size, and no launcher checks the grid's.
  function->removeAttr(NVVM::NVVMDialect::getMaxntidAttrName());
  function.removeKnownBlockSizeAttr();
  function.removeKnownGridSizeAttr();
  function.removeKnownClusterSizeAttr();
  if (llvm::product_of(manifest.cluster) > 1)
    function->setAttr(
        NVVM::NVVMDialect::getClusterDimAttrName(),
        DenseI32ArrayAttr::get(function.getContext(),
                               llvm::to_vector_of<int32_t>(manifest.cluster)));
}

static LogicalResult convertKernel(FunctionOpInterface kernel) {
  if (failed(checkFunction(kernel)) || failed(checkTypes(kernel)))
    return failure();
  FailureOr<Target> target = getTarget(kernel);
  FailureOr<Manifest> manifest = getManifest(kernel);
  if (failed(target) || failed(manifest))
    return failure();
  auto function = cast<gpu::GPUFuncOp>(*kernel);
  if (failed(checkRequirements(function, *target)))
    return failure();
  manifest->target = target->name;
  if (auto bytes = kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName))
    manifest->sharedBytes = bytes.getInt();

  splitCastsToSmallFloats(function);
  KernelAnalysis analysis(function);
  if (failed(checkViews(function, analysis)))
    return failure();
  bool mayRace = mayLackBarriers(function, analysis);
  KernelLowering lowering{analysis, *target};
  lowering.perThreadOps = findPerThreadOps(function);
  declareSharedMemory(function, lowering);
  FailureOr<WarpRoles> roles = WarpRoles::prepare(function, lowering);
  if (failed(roles))
    return failure();
  manifest->numThreads = roles->getNumThreads();
  if (failed(addTensorMaps(function, *manifest, lowering)) ||
      failed(checkParameterBytes(function, *manifest)) ||
      failed(updateLaunches(function, *manifest)) ||
      failed(convertBody(function, lowering)))
    return failure();
  // This comes last, so that a pass that is due before is named first.
  if (mayRace)
    return reportUnprepared(function, "its accesses may lack barriers",
                            "tile-insert-barriers");
  roles->finish();
  attachManifest(function, *manifest);
  return success();
}

namespace {
struct ConvertTileToNVVM
    : tile::impl::ConvertTileToNVVMPassBase<ConvertTileToNVVM> {
  void runOnOperation() override {
    if (isa<FunctionOpInterface>(getOperation())) {
      emitError(getOperation()->getLoc(),
                "convert-tile-to-nvvm adds symbols; run it on a module");
      return signalPassFailure();
    }
    for (FunctionOpInterface kernel : getKernels(getOperation()))
      if (failed(convertKernel(kernel)))
        return signalPassFailure();
  }
};
} // namespace
