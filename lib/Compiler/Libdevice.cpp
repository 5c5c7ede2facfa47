//===- Libdevice.cpp - Links CUDA's math library --------------------------===//

#include "Libdevice.h"

#include "tile/Compiler/Compiler.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace tile;
namespace sys = llvm::sys;

/// Looks in CUDA_HOME if that is set, else in the toolkit of ptxas.
static std::string getLibdevicePath() {
  llvm::SmallString<128> toolkit("/usr/local/cuda"), ptxas;
  if (std::optional<std::string> home = sys::Process::GetEnv("CUDA_HOME"))
    toolkit = *home;
  else if (!sys::fs::real_path(findPtxas().value_or(""), ptxas))
    toolkit = sys::path::parent_path(sys::path::parent_path(ptxas));
  return (toolkit + "/nvvm/libdevice/libdevice.10.bc").str();
}

static const llvm::Function *findUndefined(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    if (function.getName().starts_with("__nv_") && function.isDeclaration() &&
        !function.use_empty())
      return &function;
  return nullptr;
}

Error tile::linkLibdevice(llvm::Module &module) {
  const llvm::Function *needed = findUndefined(module);
  if (!needed)
    return Error::success();

  std::string path = getLibdevicePath();
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(path, diagnostic, module.getContext());
  if (!library)
    return makeError("the math function {0} needs libdevice, but {1} cannot be "
                     "read ({2}); install the CUDA Toolkit and set CUDA_HOME, "
                     "or keep to exp, exp2, log, log2, log10, rsqrt and tanh "
                     "in f32 or narrower",
                     needed->getName(), path, diagnostic.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());

  // What is internal disappears once it has been inlined.
  auto hide = [](llvm::Module &linked, const llvm::StringSet<> &names) {
    for (StringRef name : names.keys())
      if (llvm::GlobalValue *value = linked.getNamedValue(name);
          value && !value->isDeclaration())
        value->setLinkage(llvm::GlobalValue::InternalLinkage);
  };
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded, hide))
    return makeError("cannot link {0}", path);
  if (const llvm::Function *missing = findUndefined(module))
    return makeError("{0} lacks {1}; use a newer CUDA Toolkit", path,
                     missing->getName());
  return Error::success();
}
