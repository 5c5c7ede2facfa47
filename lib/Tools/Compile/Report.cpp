//===- Report.cpp - tile-compile's --report and --deny --------------------===//

#include "Report.h"

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Report/KernelReport.h"

using namespace mlir;
using namespace tile;

void ReportOptions::addTo(CommandLine &line) {
  line.addChoice("--report", {"text", "json", "html"},
                 "Write what each line costs, in place of the code. With "
                 "--emit it goes to standard output, and the code to -o.",
                 format);
  line.addOption("--deny", "WHAT",
                 "Make bank conflicts, or conversions between threads, an "
                 "error: conflicts, conversions, or both with a comma.",
                 [this](StringRef list) -> Error {
                   for (StringRef name : llvm::split(list, ',')) {
                     if (name != "conflicts" && name != "conversions")
                       return makeError("expected conflicts or conversions");
                     (name == "conflicts" ? deniesConflicts
                                          : deniesConversions) = true;
                   }
                   return Error::success();
                 });
}

static FailureOr<KernelReport> getReport(FunctionOpInterface kernel,
                                         const Target &target) {
  if (kernel->hasAttr(kManifestAttrName))
    return emitError(kernel.getLoc(), "cannot report on a kernel that is "
                                      "already lowered; give its source");
  // Lowering has already said all that these passes have to say.
  ScopedDiagnosticHandler filter(kernel.getContext(), [](Diagnostic &said) {
    return success(said.getSeverity() != DiagnosticSeverity::Error);
  });
  FailureOr<OwningOpRef<ModuleOp>> prepared = prepareKernel(kernel, target);
  if (failed(prepared))
    return failure();
  return KernelReport::get(kernel, getKernels(**prepared).front(), target);
}

static LogicalResult addRegisters(KernelReport &report,
                                  const LoweredKernel &lowered) {
  if (!findPtxas())
    return success();
  FailureOr<std::string> ptx = emitPTX(lowered);
  if (failed(ptx))
    return failure();
  Expected<Assembly> assembly = assemble(*ptx, report.target.name);
  if (!assembly)
    return emitError(lowered.function->getLoc(),
                     toString(assembly.takeError()));
  report.registers = {assembly->registers, assembly->spilledBytes};
  report.numBarriers = assembly->numBarriers;
  return success();
}

LogicalResult tile::runReport(const ReportOptions &options,
                              FunctionOpInterface kernel,
                              const LoweredKernel &lowered,
                              const Target &target,
                              const llvm::SourceMgr &sources,
                              std::optional<std::string> &text) {
  if (options.format.empty() && !options.deniesConflicts &&
      !options.deniesConversions)
    return success();
  FailureOr<KernelReport> report = getReport(kernel, target);
  if (failed(report))
    return failure();
  bool isDenied = options.deniesConflicts && failed(report->denyConflicts());
  isDenied |= options.deniesConversions && failed(report->denyConversions());
  if (isDenied || options.format.empty())
    return failure(isDenied);

  if (failed(addRegisters(*report, lowered)))
    return failure();
  Explanation answer = report->explain(sources);
  llvm::raw_string_ostream os(text.emplace());
  if (options.format == "json")
    os << formatv("{0:2}\n", llvm::json::Value(std::move(answer.json)));
  else if (options.format == "html")
    printHtml(answer.document, os);
  else
    printText(answer.document, os);
  return success();
}
