//===- Input.cpp - Reading a module and finding its kernel ----------------===//

#include "mlir/Bytecode/BytecodeReader.h"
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

/// MLIR's parser recurses, and would overflow the stack long after this.
static constexpr int kMaxNesting = 256;

/// The first bracket of `text` that is nested too deeply, or null.
static const char *findDeepNesting(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (StringRef("([{<").contains(text[i])) {
      if (++depth > kMaxNesting)
        return text.data() + i;
    } else if (StringRef(")]}>").contains(text[i]) && depth > 0 &&
               !text.take_front(i + 1).ends_with("->")) {
      --depth;
    }
  }
  return nullptr;
}

OwningOpRef<ModuleOp>
tile::parseModule(std::unique_ptr<llvm::MemoryBuffer> file,
                  llvm::SourceMgr &sources, MLIRContext &context) {
  StringRef text = file->getBuffer();
  if (text.consume_front("\xEF\xBB\xBF"))
    file =
        llvm::MemoryBuffer::getMemBufferCopy(text, file->getBufferIdentifier());

  // The parser reads a manager's first file, so it gets a manager of its own.
  llvm::SourceMgr alone;
  alone.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(file->getMemBufferRef()), SMLoc());
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  const llvm::MemoryBuffer &buffer = *alone.getMemoryBuffer(1);
  if (const char *deep =
          isBytecode(buffer) ? nullptr : findDeepNesting(buffer.getBuffer())) {
    auto [line, column] = alone.getLineAndColumn(SMLoc::getFromPointer(deep));
    emitError(FileLineColLoc::get(&context, buffer.getBufferIdentifier(), line,
                                  column))
        << "brackets are nested more than " << kMaxNesting
        << " deep; flatten the kernel";
    return nullptr;
  }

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
