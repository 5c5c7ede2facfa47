//===- RunTool.cpp - tile-run ---------------------------------------------===//

#include "Arguments.h"
#include "Statistics.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Execution/Execution.h"
#include "tile/Runtime/Gpu.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Input.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"

using namespace mlir;
using namespace tile;

static LogicalResult report(Error error) {
  return failure(reportError(std::move(error)) != 0);
}

template <typename T>
static FailureOr<T> report(Expected<T> value) {
  if (!value)
    return report(value.takeError());
  return std::move(*value);
}

namespace {
/// The kernel of an input file: either a function or a bundle.
struct Program {
  /// Null if the kernel is already lowered or compiled.
  gpu::GPUFuncOp getSource() {
    return dyn_cast_if_present<gpu::GPUFuncOp>(kernel.getOperation());
  }

  OwningOpRef<ModuleOp> module;
  FunctionOpInterface kernel;
  std::optional<CompiledKernel> bundle;
  Manifest manifest;
};

class RunTool {
public:
  explicit RunTool(const RunToolOptions &options);

  LogicalResult run();

private:
  FailureOr<Program> load(StringRef path);
  FailureOr<Program> loadBundle(StringRef path, StringRef bytes) const;
  FailureOr<gpu::GPUFuncOp> findReference(Program &program);

  Expected<Device> chooseDevice(Program &program);
  Expected<Target> chooseTarget(Program &program) const;

  RunOptions getRunOptions(ProgressLine &progress);
  FailureOr<RunResult> execute(Program &program, Device device,
                               ArrayRef<HostValue> inputs);
  LogicalResult check(gpu::GPUFuncOp reference, Device device,
                      ArrayRef<HostValue> inputs, const RunResult &actual);

  const RunToolOptions &options;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer{sources, &context};
  ProgressLine simulating{"simulating", "blocks"};
  ProgressLine interpreting{"interpreting", "blocks"};

  std::optional<Program> referenceProgram;
  /// Set if the kernel is to run there.
  std::optional<Gpu> gpu;
  SimStatistics statistics;
};
} // namespace

RunTool::RunTool(const RunToolOptions &options) : options(options) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  // The newest handler sees a diagnostic first, and success ends its way.
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    simulating.clear();
    interpreting.clear();
    llvm::outs().flush();
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark &&
                   !this->options.showRemarks);
  });
}

FailureOr<Program> RunTool::loadBundle(StringRef path, StringRef bytes) const {
  Expected<CompiledKernel> bundle = CompiledKernel::readBundle(bytes);
  if (!bundle)
    return report(makeError("{0}: {1}", path, toString(bundle.takeError())));
  Manifest manifest = bundle->manifest;
  if (!options.kernel.empty() && options.kernel != manifest.name)
    return report(makeError("the bundle holds @{0}, not @{1}", manifest.name,
                            options.kernel));
  return Program{{}, {}, std::move(*bundle), std::move(manifest)};
}

FailureOr<Program> RunTool::load(StringRef path) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return report(file.takeError());
  if (CompiledKernel::isBundle((*file)->getBuffer()))
    return loadBundle(path, (*file)->getBuffer());

  OwningOpRef<ModuleOp> module =
      parseModule(std::move(*file), sources, context);
  if (!module)
    return failure();
  FailureOr<FunctionOpInterface> kernel = findKernel(*module, options.kernel);
  if (failed(kernel))
    return failure();
  FailureOr<Manifest> manifest = getManifest(*kernel);
  if (failed(manifest))
    return failure();
  return Program{std::move(module), *kernel, {}, std::move(*manifest)};
}

static bool takesSameValues(const Parameter &a, const Parameter &b) {
  return a.kind == b.kind && a.elementType == b.elementType;
}

FailureOr<gpu::GPUFuncOp> RunTool::findReference(Program &program) {
  if (!options.reference.empty()) {
    referenceProgram = load(options.reference);
    if (!referenceProgram)
      return failure();
  }
  Program &reference = referenceProgram ? *referenceProgram : program;
  if (!reference.getSource())
    return report(makeError("ref cannot check @{0}, which is already lowered; "
                            "name its tile IR with --against FILE",
                            reference.manifest.name));
  if (!llvm::equal(reference.manifest.parameters, program.manifest.parameters,
                   takesSameValues))
    return report(makeError("the kernels in '{0}' and '{1}' take arguments of "
                            "different types",
                            options.input, options.reference));
  return reference.getSource();
}

Expected<Device> RunTool::chooseDevice(Program &program) {
  if (options.device.value_or(Device::Gpu) == Device::Gpu) {
    Error error = Gpu::getCurrent().moveInto(gpu);
    if (!error)
      return Device::Gpu;
    if (program.bundle)
      return makeError("a bundle runs only on a GPU: {0}",
                       toString(std::move(error)));
    if (options.device)
      return makeError("{0}\nnote: --device sim needs no GPU",
                       toString(std::move(error)));
    consumeError(std::move(error));
  }
  Device device = options.device.value_or(Device::Sim);
  if (program.bundle)
    return makeError("a bundle runs only on a GPU; give {0} the kernel's IR",
                     getName(device));
  if (device == Device::Ref && !program.getSource())
    return makeError("ref runs tile IR, but @{0} is already lowered; use "
                     "--device sim",
                     program.manifest.name);
  return device;
}

Expected<Target> RunTool::chooseTarget(Program &program) const {
  const Manifest &manifest = program.manifest;
  if (!program.getSource()) {
    if (options.target && options.target->name != manifest.target)
      return makeError("@{0} is already lowered for {1}, not {2}; leave out "
                       "--target, or start from its tile IR",
                       manifest.name, manifest.target, options.target->name);
    return Target::get(manifest.target);
  }
  if (!gpu) {
    if (options.target)
      return *options.target;
    StringRef written = findWrittenTarget(program.kernel);
    return written.empty() ? Target::getAll().back() : Target::get(written);
  }
  for (const Target &target : llvm::reverse(Target::getAll()))
    if (gpu->canRun(target.name) &&
        (!options.target || options.target->name == target.name))
      return target;
  return makeError("{0} has compute capability {1}.{2} and cannot run {3}; use "
                   "--device sim",
                   gpu->getName(), gpu->getComputeCapability() / 10,
                   gpu->getComputeCapability() % 10,
                   options.target.value_or(Target::getAll().front()).name);
}

RunOptions RunTool::getRunOptions(ProgressLine &progress) {
  RunOptions run;
  run.grid = options.grid;
  run.progress = [&progress](int64_t finished, int64_t total) {
    progress.update(finished, total);
  };
  run.numThreads = options.numThreads;
  run.statistics = options.statistics ? &statistics : nullptr;
  run.timeout = std::chrono::duration<double>(options.timeoutSeconds);
  run.useGuards = !options.omitGuards;
  return run;
}

FailureOr<RunResult> RunTool::execute(Program &program, Device device,
                                      ArrayRef<HostValue> inputs) {
  if (device == Device::Ref)
    return runOnInterpreter(program.getSource(), inputs,
                            getRunOptions(interpreting));
  FailureOr<Target> target = report(chooseTarget(program));
  if (failed(target))
    return failure();
  RunOptions run = getRunOptions(simulating);
  if (program.bundle)
    return report(runOnGpu(*program.bundle, inputs, run));

  FailureOr<LoweredKernel> lowered =
      lowerForInputs(program.kernel, *target, inputs);
  if (failed(lowered))
    return failure();
  if (device == Device::Sim)
    return runOnSimulator(*lowered, inputs, run);
  FailureOr<CompiledKernel> compiled = emitCode(*lowered);
  if (failed(compiled))
    return failure();
  return report(runOnGpu(*compiled, inputs, run));
}

/// How strict a comparison with `expected` is.
static std::string describeTolerances(const RunResult &expected) {
  int64_t numInexact = 0, numUnbounded = 0;
  float largest = 0;
  for (ArrayRef<float> bounds : expected.tolerances.byArgument)
    for (float bound : bounds) {
      if (std::isinf(bound)) {
        ++numUnbounded;
        continue;
      }
      numInexact += bound != 0;
      largest = std::max(largest, bound);
    }
  std::string text = "bit for bit";
  if (numInexact)
    text = formatv("within rounding error (at most {0}, in {1} elements)",
                   llvm::format("%.3g", largest), numInexact);
  if (numUnbounded)
    text += formatv(", except for {0} elements that may hold anything",
                    numUnbounded);
  return text;
}

LogicalResult RunTool::check(gpu::GPUFuncOp reference, Device device,
                             ArrayRef<HostValue> inputs,
                             const RunResult &actual) {
  RunOptions run = getRunOptions(interpreting);
  run.output = &llvm::nulls();
  FailureOr<RunResult> expected = runOnInterpreter(reference, inputs, run);
  if (failed(expected))
    return failure();
  llvm::outs().flush();
  if (Error error = compareResults(*expected, actual))
    return report(makeError("{0} differs from ref\n{1}", getName(device),
                            toString(std::move(error))));
  llvm::errs() << getName(device) << " matches ref "
               << describeTolerances(*expected) << '\n';
  return success();
}

LogicalResult RunTool::run() {
  FailureOr<Program> program = load(options.input);
  if (failed(program))
    return failure();
  FailureOr<gpu::GPUFuncOp> reference =
      options.check ? findReference(*program) : gpu::GPUFuncOp();
  if (failed(reference))
    return failure();
  FailureOr<ToolArguments> inputs =
      report(ToolArguments::create(program->manifest, options));
  if (failed(inputs))
    return failure();
  FailureOr<Device> device = report(chooseDevice(*program));
  if (failed(device))
    return failure();

  FailureOr<RunResult> result = execute(*program, *device, inputs->values);
  if (failed(result))
    return failure();
  if (*device == Device::Sim && program->getSource() && !options.check &&
      failed(checkHiddenFaults(program->getSource(), inputs->values,
                               options.grid)))
    return failure();
  if (options.statistics)
    printStatistics(statistics, *options.statistics, llvm::outs());
  if (*reference && failed(check(*reference, *device, inputs->values, *result)))
    return failure();
  return report(inputs->save(result->values, options));
}

int tile::runRunTool(int argc, char **argv) {
  reportFatalErrors();
  RunToolOptions options;
  if (std::optional<int> status = options.parse(argc, argv))
    return finishOutput(*status);
  return finishOutput(failed(RunTool(options).run()));
}
