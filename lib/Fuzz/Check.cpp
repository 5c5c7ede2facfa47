//===- Check.cpp - Runs a case on each device and compares ----------------===//

#include "tile/Fuzz/Check.h"

#include "Coverage.h"
#include "mlir/Parser/Parser.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Execution/Execution.h"
#include "tile/Fuzz/PassOrders.h"
#include "tile/HostData/Values.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>
#include <unistd.h>

using namespace mlir;
using namespace tile;

/// The values that `tile-run` makes of `FuzzCase::getRunnableFile`'s options.
static Expected<std::vector<HostValue>> makeInputs(const FuzzCase &fuzzCase,
                                                   const Manifest &manifest) {
  std::vector<HostValue> inputs;
  for (auto [index, argument, parameter] :
       llvm::enumerate(fuzzCase.arguments, manifest.parameters)) {
    if (!argument.scalar.empty()) {
      Expected<int64_t> scalar = parseScalar(
          argument.scalar, cantFail(ElementType::get(parameter.elementType)));
      if (!scalar)
        return scalar.takeError();
      inputs.emplace_back(*scalar);
      continue;
    }
    uint64_t seed = fuzzCase.seed * fuzzCase.arguments.size() + index;
    Expected<HostArray> array = HostArray::allocate(parameter, argument.sizes,
                                                    argument.placement, seed);
    if (!array)
      return array.takeError();
    (argument.isSmall ? fillWithSmall : fillWithRandom)(*array, seed);
    inputs.emplace_back(std::move(*array));
  }
  return inputs;
}

/// What `run` writes to standard output, where a GPU prints.
static Expected<std::string> captureOutput(llvm::function_ref<void()> run) {
  FILE *file = std::tmpfile();
  if (!file)
    return makeError("cannot make a temporary file for the GPU's output");
  llvm::scope_exit closer([&] { std::fclose(file); });
  std::fflush(stdout);
  int saved = dup(STDOUT_FILENO);
  dup2(fileno(file), STDOUT_FILENO);
  run();
  std::fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  std::string text;
  std::rewind(file);
  for (int letter; (letter = std::fgetc(file)) != EOF;)
    text += char(letter);
  return text;
}

static Error compareText(StringRef expected, StringRef actual) {
  while (expected != actual) {
    auto [want, moreWanted] = expected.split('\n');
    auto [got, moreGot] = actual.split('\n');
    if (want != got || (moreWanted.empty() && moreGot.empty()))
      return makeError("printed text differs\nexpected: {0}\nactual:   {1}",
                       want, got);
    expected = moreWanted;
    actual = moreGot;
  }
  return Error::success();
}

namespace {
/// What one device made of a case.
struct Outcome {
  RunResult result;
  std::string text;
};

class Checker {
public:
  Checker(const FuzzCase &fuzzCase, ArrayRef<std::string> passes);

  Verdict check(CheckDepth depth);

private:
  LogicalResult run(CheckDepth depth);
  LogicalResult checkGpu(const CompiledKernel &kernel, const Outcome &expected);
  LogicalResult report(Error error);
  LogicalResult judgeRefusal();

  const FuzzCase &fuzzCase;
  ArrayRef<std::string> passes;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  std::string messages;
  llvm::raw_string_ostream log{messages};
  SourceMgrDiagnosticHandler printer{sources, &context, log};

  /// What it means if the present step fails.
  StringRef step;
  /// The proper refusals so far, and the number of all errors.
  std::vector<std::string> refusals;
  size_t numErrors = 0;
  std::vector<HostValue> inputs;
  Verdict verdict;
};
} // namespace

Checker::Checker(const FuzzCase &fuzzCase, ArrayRef<std::string> passes)
    : fuzzCase(fuzzCase), passes(passes) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error) {
      ++numErrors;
      if (isProperRefusal(diagnostic))
        refusals.push_back(diagnostic.str());
    }
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark);
  });
}

LogicalResult Checker::report(Error error) {
  if (!error)
    return success();
  log << toString(std::move(error)) << '\n';
  return failure();
}

LogicalResult Checker::judgeRefusal() {
  if (passes.empty() || numErrors == 0 || refusals.size() < numErrors)
    return failure();
  verdict.coverage.insert("refusal " + refusals.front());
  return success();
}

LogicalResult Checker::run(CheckDepth depth) {
  step = "the kernel is invalid";
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 fuzzCase.getRunnableFile("sim"),
                                 formatv("seed-{0}.mlir", fuzzCase.seed)),
                             llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<FunctionOpInterface> kernel = findKernel(*module, "");
  if (failed(kernel))
    return failure();
  FailureOr<Manifest> manifest = getManifest(*kernel);
  if (failed(manifest) ||
      failed(report(makeInputs(fuzzCase, *manifest).moveInto(inputs))))
    return failure();

  step = "the interpreter refuses the kernel";
  Outcome expected, actual;
  llvm::raw_string_ostream expectedText(expected.text), actualText(actual.text);
  FailureOr<RunResult> result = runOnInterpreter(
      cast<gpu::GPUFuncOp>(**kernel), inputs, {fuzzCase.grid, &expectedText});
  if (failed(result))
    return failure();
  expected.result = std::move(*result);

  step = "the compiler refuses the kernel";
  Target target = cantFail(Target::get(fuzzCase.target));
  if (!passes.empty())
    addPromises(cast<gpu::GPUFuncOp>(**kernel), getArguments(inputs),
                /*overlap=*/false);
  if (!passes.empty() && (failed(runPasses(module, passes)) ||
                          failed(kernel = findKernel(*module, ""))))
    return judgeRefusal();
  FailureOr<LoweredKernel> lowered = lowerForInputs(*kernel, target, inputs);
  if (failed(lowered))
    return judgeRefusal();

  step = "the simulator finds a fault";
  SimStatistics statistics;
  result = runOnSimulator(*lowered, inputs,
                          {.grid = fuzzCase.grid,
                           .output = &actualText,
                           .numThreads = 1,
                           .statistics = &statistics});
  if (failed(result))
    return failure();
  actual.result = std::move(*result);
  tile::detail::noteCoverage(*kernel, target, statistics, verdict.coverage);

  step = "the simulator differs from the interpreter";
  if (failed(report(compareResults(expected.result, actual.result))) ||
      failed(report(compareText(expected.text, actual.text))))
    return failure();

  if (depth == CheckDepth::Simulate)
    return success();

  step = "the kernel does not assemble";
  FailureOr<CompiledKernel> compiled = emitCode(*lowered);
  if (failed(compiled))
    return failure();
  return depth == CheckDepth::RunOnGpu ? checkGpu(*compiled, expected)
                                       : success();
}

LogicalResult Checker::checkGpu(const CompiledKernel &kernel,
                                const Outcome &expected) {
  step = "the GPU fails";
  RunResult result;
  LogicalResult ran = failure();
  std::string text;
  auto launch = [&] {
    ran = report(runOnGpu(kernel, inputs, {fuzzCase.grid}).moveInto(result));
  };
  if (failed(report(captureOutput(launch).moveInto(text))) || failed(ran))
    return failure();

  // Where no error is allowed, the simulator has given the expected bits.
  step = "the GPU differs from the simulator";
  if (failed(report(compareResults(expected.result, result))))
    return failure();
  // On a GPU the lines of different blocks mix.
  bool hasOneBlock = fuzzCase.grid == Grid{1, 1, 1};
  return hasOneBlock ? report(compareText(expected.text, text)) : success();
}

Verdict Checker::check(CheckDepth depth) {
  if (failed(run(depth)))
    verdict.failure = (step + "\n" + messages).str();
  return std::move(verdict);
}

Verdict tile::checkCase(const FuzzCase &fuzzCase, CheckDepth depth,
                        ArrayRef<std::string> passes) {
  return Checker(fuzzCase, passes).check(depth);
}
