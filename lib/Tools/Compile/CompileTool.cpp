//===- CompileTool.cpp - tile-compile -------------------------------------===//

#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Runtime/CompiledKernel.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"

using namespace mlir;
using namespace tile;

static constexpr StringRef kIntroduction = R"(Usage: tile-compile FILE [options]

Compiles one kernel of FILE, which is IR text or bytecode, or "-" for standard
input. Only a cubin needs ptxas.)";

static constexpr StringRef kExamples =
    R"(  tile-compile k.mlir --target sm_90a --emit ptx -o -
  tile-compile k.mlir --target sm_80 --kernel gemm --emit bundle -o gemm.bundle)";

namespace {
struct Options {
  std::string target;
  std::string kernel;
  std::string format = "ptx";
  std::string output = "-";
  bool isQuiet = false;
};
} // namespace

static void addOptions(CommandLine &line, Options &options) {
  line.addString("--target", "GPU",
                 "sm_80, sm_86, sm_89 or sm_90a. The default is the module's "
                 "tile.target, or else sm_80.",
                 options.target);
  line.addString("--kernel", "NAME", "The kernel, if there are several.",
                 options.kernel);
  static constexpr StringRef kFormats[] = {"ptx", "llvm", "cubin", "bundle"};
  line.addChoice("--emit", kFormats,
                 "What to write; ptx by default. A bundle holds the manifest, "
                 "the PTX, and the cubin if there is a ptxas.",
                 options.format);
  line.addString("-o", "FILE", "Where to write it; standard output by default.",
                 options.output);
  line.addFlag("--no-remarks", "Do not explain repairs and slow paths.",
               options.isQuiet);
}

static FailureOr<Target> chooseTarget(Operation *kernel, StringRef name) {
  if (name.empty())
    return getTarget(kernel);
  Expected<Target> target = Target::get(name);
  if (target)
    return *target;
  reportError(target.takeError());
  return failure();
}

static FailureOr<std::string> emit(const LoweredKernel &kernel,
                                   StringRef format) {
  if (format == "llvm")
    return emitLLVM(kernel);
  FailureOr<std::string> ptx = emitPTX(kernel);
  if (failed(ptx) || format == "ptx")
    return ptx;

  CompiledKernel compiled{kernel.manifest, std::move(*ptx)};
  if (format == "cubin" || findPtxas()) {
    Location location = kernel.function->getLoc();
    Expected<Assembly> assembly =
        assemble(compiled.ptx, kernel.manifest.target);
    if (!assembly)
      return emitError(location, toString(assembly.takeError()));
    if (assembly->spilledBytes)
      emitRemark(location, "each thread spills ")
          << assembly->spilledBytes
          << " bytes of registers; use smaller tiles or more warps";
    compiled.cubin = std::move(assembly->cubin);
  }
  if (format == "cubin")
    return compiled.cubin;
  std::string bundle;
  llvm::raw_string_ostream os(bundle);
  compiled.writeBundle(os);
  return bundle;
}

static FailureOr<std::string> compile(StringRef path, const Options &options) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer(sources, &context);
  ScopedDiagnosticHandler filter(&context, [&](Diagnostic &diagnostic) {
    return success(options.isQuiet &&
                   diagnostic.getSeverity() == DiagnosticSeverity::Remark);
  });

  OwningOpRef<ModuleOp> module = loadModule(path, sources, context);
  if (!module)
    return failure();
  FailureOr<FunctionOpInterface> kernel = findKernel(*module, options.kernel);
  if (failed(kernel))
    return failure();
  FailureOr<Target> target = chooseTarget(*kernel, options.target);
  if (failed(target))
    return failure();
  FailureOr<LoweredKernel> lowered = lowerKernel(*kernel, *target);
  if (failed(lowered))
    return failure();
  return emit(*lowered, options.format);
}

int tile::runCompileTool(int argc, char **argv) {
  Options options;
  CommandLine line(kIntroduction, kExamples);
  addOptions(line, options);
  if (std::optional<int> status = line.parse(argc, argv))
    return *status;
  if (line.getOperands().size() != 1)
    return reportError(makeError("expected one input file, got {0}; see --help",
                                 line.getOperands().size()));

  FailureOr<std::string> bytes = compile(line.getOperands().front(), options);
  if (failed(bytes))
    return 1;
  OutputFile file{options.output, [&](raw_ostream &os) { os << *bytes; }};
  return finishOutput(reportError(writeFiles(file)));
}
