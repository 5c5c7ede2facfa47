//===- CheckKernels.cpp - The ops and types that a kernel may have --------===//

#include "KernelRules.h"
#include "KernelSize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "tile/Dialect/Tile/Analysis/ForeignLayouts.h"
#include "tile/Dialect/Tile/IR/Clusters.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Hardware/Target.h"

namespace tile {
#define GEN_PASS_DEF_CHECKKERNELSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static LogicalResult checkSignature(FunctionOpInterface kernel) {
  for (BlockArgument argument : kernel.getArguments())
    if (belongsToBlock(argument.getType()))
      return emitError(argument.getLoc())
             << "expected a memref or a scalar as argument "
             << argument.getArgNumber() << " of a kernel, got "
             << argument.getType() << "; pass a memref and use tile.load";
  for (Type type : kernel.getResultTypes())
    if (belongsToBlock(type))
      return emitError(kernel.getLoc())
             << "a kernel cannot return " << type
             << "; write it to a memref argument with tile.store";
  uint64_t numThreads = uint64_t(getNumWarps(kernel)) * getWarpSize(kernel);
  if (numThreads > kMaxThreadsPerBlock)
    return emitError(kernel.getLoc())
           << "expected at most " << kMaxThreadsPerBlock
           << " threads in a block, got " << numThreads
           << "; lower tile.num_warps";
  if (!kernel.getFunctionBody().hasOneBlock())
    return emitError(kernel.getLoc())
           << "expected a kernel body of 1 block, got "
           << kernel.getFunctionBody().getBlocks().size()
           << "; write branches and loops with scf.if, scf.for and scf.while";
  return getClusterShape(kernel);
}

static LogicalResult checkTile(TensorType type, Operation *op) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!tile || !tile.hasStaticShape())
    return emitError(op->getLoc())
           << "expected a tile with a static shape, got " << type
           << "; give each extent as a number";
  if (Error error = verifyTile(tile, op))
    return emitError(op->getLoc())
           << "invalid tile: " << toString(std::move(error));

  uint64_t numThreads = getNumWarps(op) * getWarpSize(op);
  uint64_t share = llvm::divideCeil(tile.getNumElements(), numThreads);
  if (share > kMaxElementsPerThread)
    return emitError(op->getLoc())
           << "expected at most " << kMaxElementsPerThread
           << " elements of a tile in each thread, got " << share << " ("
           << tile.getNumElements() << " over " << numThreads
           << " threads); loop over smaller tiles, or raise tile.num_warps";
  if (tile.getEncoding() && isTooLarge(getThreadLayout(tile)))
    return emitError(op->getLoc())
           << "expected at most " << kMaxElementsPerThread
           << " elements of a tile in each thread, but its layout gives each "
           << getThreadLayout(tile).countLiveRegisters()
           << (llvm::any_of(op->getUsers(), llvm::IsaPred<DotOp>)
                   ? "; a dot does not spread K over its threads, so loop over "
                     "shorter pieces of K"
                   : "; spread the threads over the long dimensions, or leave "
                     "the layout out");
  return success();
}

static LogicalResult checkIsSupported(Operation *op,
                                      FunctionOpInterface kernel) {
  // A terminator stands or falls with its parent.
  if (op->hasTrait<OpTrait::IsTerminator>())
    return success();
  if (!isa_and_present<TileDialect>(op->getDialect()) && !isElementwise(op) &&
      !isStructured(op) &&
      !isa<arith::ConstantOp, tensor::SplatOp, ForeignOp>(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not supported on tiles, buffers or tokens; use tile ops, "
              "elementwise arith and math ops, arith.constant, tensor.splat, "
              "scf.for, scf.if or scf.while, or implement tile::ForeignOp";
  if (auto foreign = dyn_cast<ForeignOp>(op);
      foreign && failed(checkForeignOp(foreign)))
    return failure();
  if (auto constant = dyn_cast<arith::ConstantOp>(op);
      constant && !isa<DenseElementsAttr>(constant.getValue()))
    return emitError(op->getLoc())
           << "expected the elements of a constant tile as dense<...>; write "
              "them out, or load them from a memref";
  for (Operation *parent = op->getParentOp(); parent != kernel;
       parent = parent->getParentOp()) {
    if (isStructured(parent) || isa<ProducerWarpOp>(parent))
      continue;
    InFlightDiagnostic error = emitError(op->getLoc())
                               << "tiles are not supported inside '"
                               << parent->getName()
                               << "'; use scf.for, scf.if or scf.while";
    error.attachNote(parent->getLoc()) << "the enclosing op is here";
    return error;
  }
  return success();
}

/// Upstream's lowerings give each element of a memref at least a byte, so only
/// the ops that are lowered here may address packed ones.
static LogicalResult checkPackedMemrefs(Operation *op) {
  if (isa_and_present<scf::SCFDialect>(op->getDialect()) ||
      isa<memref::LoadOp, memref::StoreOp>(op) ||
      (isMemoryEffectFree(op) &&
       !isa<memref::AssumeAlignmentOp, memref::GetGlobalOp>(op)))
    return success();
  for (Type type : isa<memref::GetGlobalOp>(op) ? TypeRange(op->getResults())
                                                : TypeRange(op->getOperands()))
    if (auto memref = dyn_cast<BaseMemRefType>(type);
        memref && isSubByte(memref.getElementType()))
      return emitError(op->getLoc())
             << "'" << op->getName() << "' would give each element of " << type
             << " a byte, but they are packed; use tile ops, memref.load or "
                "memref.store";
  return success();
}

LogicalResult tile::detail::checkOpsAndTypes(FunctionOpInterface kernel) {
  if (failed(checkSignature(kernel)))
    return failure();
  DenseSet<Type> seen;
  auto check = [&](Operation *op) -> LogicalResult {
    if (isa<CallOpInterface>(op))
      return emitError(op->getLoc())
             << "a kernel cannot make calls; inline the callee first, for "
                "example with --inline";
    if (llvm::is_contained({"bufferization", "linalg", "vector"},
                           op->getName().getDialectNamespace()))
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' is not supported in a kernel; if the whole block holds its "
                "values, run tile-opt --convert-to-tile first";
    if (isa<ReduceOp, ScanOp>(op->getParentOp()) && !isElementwise(op) &&
        !isa<arith::ConstantOp, YieldOp>(op))
      return emitError(op->getLoc())
             << "expected only arith and math ops in a combiner, got '"
             << op->getName() << "'; compute its result outside";
    if (!involvesTiles(op))
      return checkPackedMemrefs(op);
    if (failed(checkIsSupported(op, kernel)))
      return failure();
    // The type of each block argument is also that of an operand or a result.
    for (Type type : op->getResultTypes())
      if (isTile(type) && seen.insert(type).second &&
          failed(checkTile(cast<TensorType>(type), op)))
        return failure();
    return success();
  };
  WalkResult result = kernel.getFunctionBody().walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return WalkResult(check(op)); });
  return failure(result.wasInterrupted());
}

LogicalResult tile::detail::checkCanPlan(FunctionOpInterface kernel) {
  if (getWarpSize(kernel) != kWarpSize)
    return emitError(kernel.getLoc())
           << "expected warps of " << kWarpSize << " lanes, got "
           << getWarpSize(kernel) << "; run tile-retarget-warps first";
  WalkResult result = kernel.walk([](Operation *op) -> WalkResult {
    if (!isa<DequantizeOp, ExpandDimsOp, JoinOp, SplitOp>(op))
      return success();
    return emitError(op->getLoc()) << "expected no '" << op->getName()
                                   << "' here; run tile-decompose-ops first";
  });
  return result.wasInterrupted() ? failure() : checkOpsAndTypes(kernel);
}

namespace {
struct CheckKernels : tile::impl::CheckKernelsPassBase<CheckKernels> {
  void runOnOperation() override {
    for (FunctionOpInterface kernel : getKernels(getOperation()))
      if (failed(checkBufferSizes(kernel)) ||
          failed(checkOpsAndTypes(kernel)) || failed(checkSize(kernel)) ||
          failed(checkUniformity(kernel)) ||
          failed(checkLifetimes(kernel, KernelAnalysis(kernel))))
        signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
