//===- Frame.cpp - What surrounds a lowered kernel's body -----------------===//

#include "Frame.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static DictionaryAttr describe(Builder &builder, AllocOp allocation) {
  SharedLayout layout = getSharedLayout(allocation.getType());
  int64_t bits = getStorageBits(allocation.getType().getElementType());
  SmallVector<int64_t> piece(layout.getOffsets().getColumns());
  SmallVector<int64_t> strides, padding;
  for (unsigned dim : llvm::seq(layout.getShape().getRank()))
    strides.push_back(layout.getPieceStride(dim));
  for (const Padding &gap : layout.getPadding())
    padding.append({gap.interval, gap.amount});
  return builder.getDictionaryAttr(
      {{"offset",
        builder.getI64IntegerAttr(allocation.getOffset().value_or(0))},
       {"bytes",
        builder.getI64IntegerAttr(getAllocationBytes(allocation.getType()))},
       {"element_bits", builder.getI64IntegerAttr(bits)},
       {"loc", LocationAttr(allocation.getLoc())},
       {"shape", builder.getDenseI64ArrayAttr(layout.getShape().getExtents())},
       {"piece", builder.getDenseI64ArrayAttr(piece)},
       {"piece_strides", builder.getDenseI64ArrayAttr(strides)},
       {"padding", builder.getDenseI64ArrayAttr(padding)}});
}

void tile::declareSharedMemory(gpu::GPUFuncOp function,
                               KernelLowering &kernel) {
  OpBuilder builder(function);
  SmallVector<Attribute> buffers;
  function.walk([&](AllocOp allocation) {
    kernel.bufferNames[allocation] = builder.getI64IntegerAttr(buffers.size());
    buffers.push_back(describe(builder, allocation));
  });
  if (buffers.empty())
    return;
  function->setAttr(kBuffersAttrName, builder.getArrayAttr(buffers));

  // All external arrays of no size name the same dynamic shared memory.
  SymbolTable symbols(function->getParentOp());
  Type bytes = LLVM::LLVMArrayType::get(builder.getI8Type(), 0);
  kernel.sharedMemory = symbols.insert(LLVM::GlobalOp::create(
      builder, function.getLoc(), bytes, /*isConstant=*/false,
      LLVM::Linkage::External, "__tile_shared", Attribute(), kSharedAlignment,
      kSharedSpace));
}

/// Unlike the block's size, that of a cluster shows in the kernel's results, so
/// one that is written must be the kernel's.
static LogicalResult updateCluster(gpu::LaunchFuncOp launch, Emitter &emitter,
                                   ArrayRef<unsigned> cluster) {
  if (!launch.hasClusterSize() && llvm::product_of(cluster) == 1)
    return success();
  MutableOperandRange (gpu::LaunchFuncOp::*const getters[])() = {
      &gpu::LaunchFuncOp::getClusterSizeXMutable,
      &gpu::LaunchFuncOp::getClusterSizeYMutable,
      &gpu::LaunchFuncOp::getClusterSizeZMutable};
  for (auto [get, size] : llvm::zip_equal(getters, cluster)) {
    MutableOperandRange operand = (launch.*get)();
    if (operand.empty())
      operand.assign(emitter.constant(launch.getGridSizeX().getType(), size));
    else if (getConstantIntValue(operand[0].get()) != int64_t(size))
      return emitError(launch.getLoc())
             << "expected the kernel's clusters of [" << cluster
             << "] blocks, as constants; leave them out of the launch, or "
                "change the kernel's known_cluster_size";
  }
  return success();
}

LogicalResult tile::updateLaunches(gpu::GPUFuncOp function,
                                   const Manifest &manifest) {
  auto module = function->getParentOfType<gpu::GPUModuleOp>();
  Operation *host = module->getParentOp();
  if (!host)
    return success();
  WalkResult result = host->walk([&](gpu::LaunchFuncOp launch) -> WalkResult {
    if (launch.getKernelModuleName() != module.getNameAttr() ||
        launch.getKernelName() != function.getNameAttr())
      return success();
    if (!manifest.tensorMaps.empty())
      return emitError(launch.getLoc(),
                       "gpu.launch_func cannot pass the tensor maps that the "
                       "kernel's TMA copies need; launch it from its manifest, "
                       "or copy without TMA");
    OpBuilder builder(launch);
    Emitter emitter(builder, launch.getLoc());
    Type type = launch.getBlockSizeX().getType();
    launch.getBlockSizeXMutable().assign(
        emitter.constant(type, manifest.numThreads));
    launch.getBlockSizeYMutable().assign(emitter.constant(type, 1));
    launch.getBlockSizeZMutable().assign(emitter.constant(type, 1));
    launch.getDynamicSharedMemorySizeMutable().assign(
        Value(emitter.i32(manifest.sharedBytes)));
    return updateCluster(launch, emitter, manifest.cluster);
  });
  return failure(result.wasInterrupted());
}
