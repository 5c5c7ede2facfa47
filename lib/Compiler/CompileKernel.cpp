//===- CompileKernel.cpp - From a kernel to its code ----------------------===//

#include "tile/Compiler/CompileKernel.h"

#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"

using namespace mlir;
using namespace tile;

FailureOr<Target> tile::chooseTarget(Operation *kernel, StringRef name) {
  if (name.empty())
    return getTarget(kernel);
  Expected<Target> target = Target::get(name);
  if (!target)
    return emitError(UnknownLoc::get(kernel->getContext()),
                     toString(target.takeError()));
  return *target;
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
  if (!assembly)
    return emitError(location, toString(assembly.takeError()));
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
