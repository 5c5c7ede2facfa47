//===- CompileKernel.cpp - From a kernel to its code ----------------------===//

#include "tile/Compiler/CompileKernel.h"

#include "tile/Compiler/Compiler.h"
#include "tile/Conversion/TileToNVVM/KernelManifest.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

StringRef tile::findWrittenTarget(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto name = op->getAttrOfType<StringAttr>(kTargetAttrName))
      return name;
  return "";
}

FailureOr<Target> tile::chooseTarget(Operation *kernel, StringRef name) {
  if (name.empty())
    return getTarget(kernel);
  Expected<Target> target = Target::get(name);
  if (!target)
    return emitError(UnknownLoc::get(kernel->getContext()),
                     toString(target.takeError()));
  if (!kernel->hasAttr(kManifestAttrName))
    return *target;
  FailureOr<Manifest> manifest = getManifest(cast<FunctionOpInterface>(kernel));
  if (failed(manifest))
    return failure();
  if (manifest->target != target->name)
    return emitError(kernel->getLoc())
           << "@" << manifest->name << " is already lowered for "
           << manifest->target << ", not " << target->name
           << "; leave out the target, or start from its tile IR";
  return *target;
}

/// Turns the error of a ptxas that is too old into a warning.
static Error excuseOldPtxas(Error error, Location location) {
  return llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<llvm::StringError> cause) -> Error {
        if (cause->convertToErrorCode() != std::errc::not_supported)
          return Error(std::move(cause));
        emitWarning(location, "the driver must compile the PTX, since ")
            << cause->getMessage();
        return Error::success();
      });
}

FailureOr<CompiledKernel> tile::emitCode(const LoweredKernel &kernel,
                                         bool needsCubin) {
  FailureOr<std::string> ptx = emitPTX(kernel);
  if (failed(ptx))
    return failure();
  CompiledKernel compiled{kernel.manifest, std::move(*ptx)};
  if (!needsCubin && !findPtxas())
    return compiled;
  Location location = kernel.function->getLoc();
  Expected<Assembly> assembly = assemble(compiled.ptx, kernel.manifest.target);
  if (!assembly) {
    if (Error error = needsCubin
                          ? assembly.takeError()
                          : excuseOldPtxas(assembly.takeError(), location))
      return emitError(location, toString(std::move(error)));
    return compiled;
  }
  if (assembly->spilledBytes)
    emitRemark(location, "each thread spills ")
        << assembly->spilledBytes
        << " bytes of registers; use smaller tiles or more warps";
  for (const std::string &loss : assembly->losses)
    emitWarning(location, "ptxas made this kernel slower: ") << loss;
  compiled.cubin = std::move(assembly->cubin);
  return compiled;
}

FailureOr<CompiledKernel> tile::compileKernel(FunctionOpInterface kernel,
                                              StringRef target) {
  FailureOr<Target> chosen = chooseTarget(kernel, target);
  if (failed(chosen))
    return failure();
  FailureOr<LoweredKernel> lowered = lowerKernel(kernel, *chosen);
  if (failed(lowered))
    return failure();
  return emitCode(*lowered);
}
