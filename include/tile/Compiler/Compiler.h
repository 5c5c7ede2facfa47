//===- Compiler.h - IR in, compiled kernel out ------------------*- C++ -*-===//
//
// A function here reports its failures as MLIR diagnostics, unless it returns
// them as an `Error`.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COMPILER_COMPILER_H
#define TILE_COMPILER_COMPILER_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "tile/Compiler/Registration.h"
#include "tile/Conversion/TileToNVVM/KernelManifest.h"
#include "tile/Hardware/Target.h"
#include "tile/Runtime/Argument.h"
#include "tile/Runtime/CompiledKernel.h"
#include "llvm/Support/SourceMgr.h"

namespace tile {

/// Parses the text or bytecode in `file`. That joins `sources`, which may hold
/// others, so that diagnostics can quote it.
mlir::OwningOpRef<mlir::ModuleOp>
parseModule(std::unique_ptr<llvm::MemoryBuffer> file, llvm::SourceMgr &sources,
            mlir::MLIRContext &context);

/// The kernel called `name`, or the only one if that is empty: a `gpu.func`, or
/// an `llvm.func` with a manifest if it is already lowered.
mlir::FailureOr<mlir::FunctionOpInterface> findKernel(mlir::ModuleOp module,
                                                      StringRef name);

/// Gives each argument of `kernel` the strongest promise that its value in
/// `arguments` keeps, and sets `tile.may_alias` if `overlap`.
void addPromises(mlir::gpu::GPUFuncOp kernel, ArrayRef<Argument> arguments,
                 bool overlap);

/// The nearest `tile.target` at or around `op`, or the empty string.
StringRef findWrittenTarget(mlir::Operation *op);

/// The target called `name`, or that of `kernel` if that is empty.
mlir::FailureOr<Target> chooseTarget(mlir::Operation *kernel, StringRef name);

/// A kernel as the simulator takes it.
struct LoweredKernel {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::LLVM::LLVMFuncOp function;
  Manifest manifest;
  /// Whether its source had ops of the llvm or nvvm dialect, for which the
  /// target may lack an instruction.
  bool hasOwnInstructions = false;
};

/// Runs `tile-lower-to-nvvm` on a copy of `kernel`, which may already be
/// lowered. Other kernels of its module are left out.
mlir::FailureOr<LoweredKernel> lowerKernel(mlir::FunctionOpInterface kernel,
                                           const Target &target);

/// A copy of `kernel`, alone in its module, with every choice made: the input
/// of `convert-tile-to-nvvm`.
mlir::FailureOr<mlir::OwningOpRef<mlir::ModuleOp>>
prepareKernel(mlir::FunctionOpInterface kernel, const Target &target);

/// The optimised LLVM IR, or the PTX, of a lowered kernel.
mlir::FailureOr<std::string> emitLLVM(const LoweredKernel &kernel);
mlir::FailureOr<std::string> emitPTX(const LoweredKernel &kernel);

/// The manifest and the PTX of a lowered kernel, and its cubin if there is a
/// ptxas that is new enough. With `needsCubin` there must be one.
mlir::FailureOr<CompiledKernel> emitCode(const LoweredKernel &kernel,
                                         bool needsCubin = false);

/// What ptxas made of a kernel.
struct Assembly {
  std::string cubin;
  unsigned registers = 0;
  unsigned spilledBytes = 0;
  unsigned numBarriers = 0;
  /// What it says of each optimisation that it had to undo, such as the overlap
  /// of wgmma instructions.
  std::vector<std::string> losses;
};

/// The path of ptxas, if there is one.
std::optional<std::string> findPtxas();

/// Runs ptxas. The error of one that is too old has the code `not_supported`.
Expected<Assembly> assemble(StringRef ptx, StringRef target);

} // namespace tile

#endif // TILE_COMPILER_COMPILER_H
