//===- Input.cpp - Reading a module and finding its kernel ----------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Source.h"
#include "tile/Conversion/ToTile/Passes.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Dialect/Tile/TransformOps/Extension.h"

using namespace mlir;
using namespace tile;

void tile::registerDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                  NVVM::NVVMDialect, scf::SCFDialect, tensor::TensorDialect,
                  TileDialect, ub::UBDialect>();
  registerSourceDialects(registry);
  registerTransformDialectExtension(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

OwningOpRef<ModuleOp>
tile::parseModule(std::unique_ptr<llvm::MemoryBuffer> file,
                  llvm::SourceMgr &sources, MLIRContext &context) {
  FailureOr<llvm::MemoryBufferRef> bytes =
      screenSource(std::move(file), sources, context);
  if (failed(bytes))
    return nullptr;
  // The parser reads a manager's first file, so it gets a manager of its own.
  llvm::SourceMgr alone;
  alone.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(*bytes), SMLoc());

  // An attribute like `tile.align` is verified only if its dialect is loaded.
  context.loadDialect<TileDialect>();
  context.printOpOnDiagnostic(false);
  return parseSourceFile<ModuleOp>(alone, &context);
}

FailureOr<FunctionOpInterface> tile::findKernel(ModuleOp module,
                                                StringRef name) {
  SmallVector<StringRef> names;
  SmallVector<FunctionOpInterface> matches;
  module.walk([&](FunctionOpInterface function) {
    auto source = dyn_cast<gpu::GPUFuncOp>(*function);
    if (source ? !source.isKernel() : !function->hasAttr(kManifestAttrName))
      return;
    names.push_back(function.getName());
    if (name.empty() || name == function.getName())
      matches.push_back(function);
  });
  if (matches.size() == 1)
    return matches.front();

  InFlightDiagnostic error = emitError(module.getLoc());
  if (names.empty())
    return error << "expected a kernel, found none; write a 'gpu.func ... "
                    "kernel' in a gpu.module";
  if (name.empty())
    error << "there are " << names.size() << " kernels; choose with --kernel";
  else
    error << "expected one kernel called '" << name << "', found "
          << matches.size() << "; choose";
  return error << " one of " << llvm::join(names, ", ");
}
