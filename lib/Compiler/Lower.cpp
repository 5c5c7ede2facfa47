//===- Lower.cpp - Running the pipeline on one kernel ---------------------===//

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

/// Whether `symbol` is data or a library function that `kernel` may need.
static bool isNeededBy(Operation *symbol, FunctionOpInterface kernel) {
  if (isa<LLVM::GlobalOp>(symbol))
    return true;
  auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
  return (isa<memref::GlobalOp>(symbol) ||
          (function && function.isExternal())) &&
         !SymbolTable::symbolKnownUseEmpty(SymbolTable::getSymbolName(symbol),
                                           kernel);
}

/// A module with a copy of `kernel` and of the symbols that it needs.
static OwningOpRef<ModuleOp> isolate(FunctionOpInterface kernel) {
  Operation *parent = kernel->getParentOp();
  OpBuilder builder(kernel.getContext());
  OwningOpRef<ModuleOp> module = ModuleOp::create(parent->getLoc());
  builder.setInsertionPointToEnd(module->getBody());
  auto source = dyn_cast<gpu::GPUModuleOp>(parent);
  auto device = gpu::GPUModuleOp::create(builder, parent->getLoc(),
                                         source ? source.getName() : "kernels");
  builder.setInsertionPointToEnd(device.getBody());
  for (Operation &op : *kernel->getBlock())
    if (isNeededBy(&op, kernel))
      builder.clone(op);

  // A kernel without tile ops is lowered too.
  Operation *copy = builder.clone(*kernel);
  if (!copy->hasAttr(kManifestAttrName))
    copy->setAttr(kNumWarpsAttrName,
                  builder.getI64IntegerAttr(getNumWarps(kernel)));
  return module;
}

static FailureOr<OwningOpRef<ModuleOp>>
runPipeline(FunctionOpInterface kernel, const Target &target,
            llvm::function_ref<void(OpPassManager &, StringRef)> build) {
  OwningOpRef<ModuleOp> module = isolate(kernel);
  PassManager manager(kernel.getContext());
  build(manager, target.name);
  if (failed(manager.run(*module)))
    return failure();
  return module;
}

FailureOr<OwningOpRef<ModuleOp>> tile::prepareKernel(FunctionOpInterface kernel,
                                                     const Target &target) {
  return runPipeline(kernel, target,
                     [](OpPassManager &manager, StringRef name) {
                       buildLayoutPipeline(manager, name);
                       buildSchedulePipeline(manager);
                     });
}

static bool hasOwnInstructions(Operation *kernel) {
  return kernel
      ->walk([](Operation *op) {
        return isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(
                   op->getDialect())
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

FailureOr<LoweredKernel> tile::lowerKernel(FunctionOpInterface kernel,
                                           const Target &target) {
  auto module = runPipeline(kernel, target, buildLowerToNVVMPipeline);
  if (failed(module))
    return failure();
  FailureOr<FunctionOpInterface> function =
      findKernel(**module, kernel.getName());
  if (failed(function))
    return failure();
  auto lowered = dyn_cast<LLVM::LLVMFuncOp>(**function);
  if (!lowered)
    return emitError(kernel.getLoc(), "expected a gpu.func or an llvm.func");
  FailureOr<Manifest> manifest = getManifest(lowered);
  if (failed(manifest))
    return failure();
  return LoweredKernel{std::move(*module), lowered, std::move(*manifest),
                       hasOwnInstructions(kernel)};
}
