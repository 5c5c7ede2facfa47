//===- CompileTool.cpp - tile-compile -------------------------------------===//

#include "Report.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Input.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"

using namespace mlir;
using namespace tile;

static constexpr StringRef kIntroduction = R"(Usage: tile-compile FILE [options]

Compiles one kernel of FILE, which is IR text or bytecode, or "-" for standard
input. Only a cubin needs ptxas.)";

static constexpr StringRef kExamples =
    R"(  tile-compile k.mlir --target sm_90a --emit ptx -o -
  tile-compile k.mlir --target sm_80 --kernel gemm --emit bundle -o gemm.tile
  tile-compile k.mlir --target sm_90a --report text
  tile-compile k.mlir --deny conflicts,conversions -o k.ptx)";

namespace {
struct Options {
  std::string target;
  std::string kernel;
  std::string format;
  std::string output = "-";
  bool isQuiet = false;
  ReportOptions report;
};

/// What the tool writes. A report stands in for code that was not asked for.
struct Outputs {
  std::optional<std::string> code, report;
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
  options.report.addTo(line);
}

static FailureOr<std::string> emit(const LoweredKernel &kernel,
                                   StringRef format) {
  if (format == "llvm")
    return emitLLVM(kernel);
  if (format == "ptx")
    return emitPTX(kernel);
  FailureOr<CompiledKernel> compiled =
      emitCode(kernel, /*needsCubin=*/format == "cubin");
  if (failed(compiled))
    return failure();
  if (format == "cubin")
    return compiled->cubin;
  std::string bundle;
  llvm::raw_string_ostream os(bundle);
  compiled->writeBundle(os);
  return bundle;
}

static FailureOr<Outputs> compile(std::unique_ptr<llvm::MemoryBuffer> file,
                                  const Options &options) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer(sources, &context);
  ScopedDiagnosticHandler filter(&context, [&](Diagnostic &diagnostic) {
    return success(options.isQuiet &&
                   diagnostic.getSeverity() == DiagnosticSeverity::Remark);
  });

  OwningOpRef<ModuleOp> module = parseModule(std::move(file), sources, context);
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
  Outputs outputs;
  if (failed(runReport(options.report, *kernel, *lowered, *target, sources,
                       outputs.report)))
    return failure();
  if (outputs.report && options.format.empty())
    return outputs;
  outputs.code =
      emit(*lowered, options.format.empty() ? "ptx" : options.format);
  if (!outputs.code)
    return failure();
  return outputs;
}

int tile::runCompileTool(int argc, char **argv) {
  reportFatalErrors();
  Options options;
  CommandLine line(kIntroduction, kExamples);
  addOptions(line, options);
  if (std::optional<int> status = line.parse(argc, argv))
    return *status;
  if (line.getOperands().size() != 1)
    return reportError(makeError("expected one input file, got {0}; see --help",
                                 line.getOperands().size()));

  if (!options.target.empty())
    if (Error error = Target::get(options.target).takeError())
      return reportError(std::move(error));
  if (!options.report.format.empty() && !options.format.empty() &&
      options.output == "-")
    return reportError(
        makeError("the report and the code would both go to standard output; "
                  "name a file for the code with -o"));

  auto file = readFile(line.getOperands().front());
  if (!file)
    return reportError(file.takeError());
  FailureOr<Outputs> outputs = compile(std::move(*file), options);
  if (failed(outputs))
    return 1;
  SmallVector<OutputFile> files;
  if (outputs->code)
    files.push_back(
        {options.output, [&](raw_ostream &os) { os << *outputs->code; }});
  if (outputs->report)
    files.push_back({outputs->code ? "-" : options.output,
                     [&](raw_ostream &os) { os << *outputs->report; }});
  return finishOutput(reportError(writeFiles(files)));
}
