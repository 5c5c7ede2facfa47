//===- FuzzTool.cpp - Compares devices on random kernels ------------------===//

#include "Workers.h"

#include "tile/Fuzz/PassOrders.h"
#include "tile/Hardware/Target.h"
#include "tile/Runtime/Gpu.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

#include <map>

using namespace tile;

static constexpr StringRef kIntroduction = R"(
Usage: tile-fuzz [OPTION...]

Generates random valid kernels, compiles each, and compares the simulator with
the reference interpreter. A difference, a refusal, a fault, a crash or a hang
is a failure, and is printed as a file that tile-run and lit can run. A run of
300 kernels or more with all features also fails if an op, a layout kind, a
conversion strategy or an instruction family never appears.
)";

static constexpr StringRef kExamples = R"(
  # Check the kernels of seeds 0 to 9999, and keep those that fail.
  tile-fuzz --count 10000 --save failures

  # Shrink the kernel of one seed to the ops that its failure needs.
  tile-fuzz --seed 4711 --count 1 --reduce

  # Compare a GPU with the simulator as well.
  tile-fuzz --count 500 --device gpu
)";

/// From this many cases on, all that is required appears.
static constexpr int64_t kCoverageCount = 300;

namespace {
struct FuzzToolOptions {
  int64_t seed = 0;
  int64_t count = kCoverageCount;
  std::string device = "sim";
  std::string folder;
  bool assembles = false, prints = false, reduces = false,
       showsCoverage = false, shuffles = false;
  GeneratorOptions generator;
  WorkerOptions workers{llvm::hardware_concurrency().compute_thread_count(),
                        120};
};

class FuzzRun {
public:
  explicit FuzzRun(const FuzzToolOptions &options) : options(options) {}

  Error run();

private:
  FuzzCase getCase(int64_t index) const {
    return generateCase(options.seed + index, options.generator);
  }
  std::vector<std::string> getPasses(const FuzzCase &fuzzCase) const {
    return options.shuffles ? shufflePasses(fuzzCase)
                            : std::vector<std::string>();
  }
  Verdict check(const FuzzCase &fuzzCase) const {
    return checkCase(fuzzCase,
                     options.device == "gpu" ? CheckDepth::RunOnGpu
                     : options.assembles     ? CheckDepth::Assemble
                                             : CheckDepth::Simulate,
                     getPasses(fuzzCase));
  }
  FuzzCase reduce(const FuzzCase &fuzzCase, std::string &failure) const;
  Error reportFailure(FuzzCase fuzzCase, std::string failure) const;
  Error checkCoverage() const;

  const FuzzToolOptions &options;
  std::map<int64_t, std::string> failures;
  /// The number of cases that exercise each item.
  std::map<std::string, int64_t> coverage;
};
} // namespace

/// What tells one failure from another: its step and the start of its message,
/// without the numbers that change as a case shrinks.
static std::string getSignature(StringRef failure) {
  constexpr size_t kLength = 30;
  auto [step, report] = failure.split('\n');
  std::string message = report.split("error: ").second.split('\n').first.str();
  std::erase_if(message, llvm::isDigit);
  return step.str() + message.substr(0, kLength);
}

FuzzCase FuzzRun::reduce(const FuzzCase &fuzzCase, std::string &failure) const {
  std::string signature = getSignature(failure);
  return reduceCase(fuzzCase, [&](const FuzzCase &candidate) {
    std::string found;
    consumeError(runInWorkers(
        1, options.workers, [&](int64_t) { return check(candidate); },
        [&](int64_t, const Verdict &verdict) { found = verdict.failure; }));
    if (getSignature(found) != signature)
      return false;
    failure = found;
    return true;
  });
}

Error FuzzRun::reportFailure(FuzzCase fuzzCase, std::string failure) const {
  if (options.reduces)
    fuzzCase = reduce(fuzzCase, failure);
  // The report comes last, so that its line numbers hold in the file.
  std::string file = fuzzCase.getRunnableFile(options.device) + "\n";
  if (options.shuffles)
    file += "// RUN: tile-opt %s --" + llvm::join(getPasses(fuzzCase), " --") +
            " --tile-lower-to-nvvm\n";
  for (StringRef line : llvm::split(StringRef(failure).rtrim(), '\n'))
    file += ("// " + line + "\n").str();
  if (options.folder.empty()) {
    llvm::outs() << file << "\n// -----\n";
    return Error::success();
  }
  if (std::error_code code = llvm::sys::fs::create_directories(options.folder))
    return makeError("cannot make the folder '{0}': {1}", options.folder,
                     code.message());
  return writeFiles(
      OutputFile{formatv("{0}/seed-{1}.mlir", options.folder, fuzzCase.seed),
                 [&](llvm::raw_ostream &os) { os << file; }});
}

Error FuzzRun::checkCoverage() const {
  if (options.showsCoverage)
    for (const auto &[item, count] : coverage)
      llvm::outs() << formatv("// {0,6} {1}\n", count, item);
  if (options.count < kCoverageCount || options.shuffles ||
      !options.generator.without.empty() ||
      options.generator.size < GeneratorOptions().size)
    return Error::success();
  std::set<std::string> missing = getRequiredCoverage();
  for (const auto &[item, count] : coverage)
    missing.erase(item);
  if (missing.empty())
    return Error::success();
  return makeError("no kernel exercised: {0}", llvm::join(missing, ", "));
}

/// Asks in another process, since this one must stay free to fork.
static Error checkGpu(const WorkerOptions &options) {
  auto ask = [](int64_t) -> Verdict {
    Expected<Gpu> gpu = Gpu::getCurrent();
    if (!gpu)
      return {toString(gpu.takeError())};
    for (const Target &target : Target::getAll())
      if (!gpu->canRun(target.name))
        return {formatv("the kernels are for every target, but the {0} cannot "
                        "run {1}; use --assemble instead",
                        gpu->getName(), target.name)};
    return {};
  };
  std::string failure;
  if (Error error =
          runInWorkers(1, options, ask, [&](int64_t, const Verdict &verdict) {
            failure = verdict.failure;
          }))
    return error;
  return failure.empty() ? Error::success() : makeError("{0}", failure);
}

Error FuzzRun::run() {
  if (options.prints) {
    for (int64_t index = 0; index < options.count; ++index)
      llvm::outs() << (index ? "// -----\n" : "")
                   << getCase(index).getRunnableFile(options.device);
    return Error::success();
  }

  if (options.device == "gpu")
    if (Error error = checkGpu(options.workers))
      return error;

  ProgressLine progress("checking", "kernels");
  int64_t numFinished = 0;
  auto finish = [&](int64_t index, const Verdict &verdict) {
    for (const std::string &item : verdict.coverage)
      ++coverage[item];
    if (!verdict.failure.empty()) {
      failures[index] = verdict.failure;
      auto [step, report] = StringRef(verdict.failure).split('\n');
      progress.clear();
      llvm::errs() << formatv("seed {0}: {1}: {2}\n", options.seed + index,
                              step, report.split('\n').first);
    }
    progress.update(++numFinished, options.count);
  };
  if (Error error = runInWorkers(
          options.count, options.workers,
          [&](int64_t index) { return check(getCase(index)); }, finish))
    return error;
  progress.clear();

  for (const auto &[index, failure] : failures)
    if (Error error = reportFailure(getCase(index), failure))
      return error;
  Error missing = checkCoverage();
  llvm::outs() << formatv("// {0} of {1} kernels passed\n",
                          options.count - failures.size(), options.count);
  llvm::outs().flush();
  if (failures.empty())
    return missing;
  return joinErrors(
      makeError("{0} of {1} kernels failed", failures.size(), options.count),
      std::move(missing));
}

static Error parseFeatures(StringRef text, llvm::StringSet<> &features) {
  for (StringRef feature : llvm::split(text, ',')) {
    if (!llvm::is_contained(getGeneratorFeatures(), feature))
      return makeError("expected some of {0}",
                       llvm::join(getGeneratorFeatures(), ", "));
    features.insert(feature);
  }
  return Error::success();
}

int tile::runFuzzTool(int argc, char **argv) {
  FuzzToolOptions options;
  CommandLine line(kIntroduction, kExamples);
  line.addInteger("--seed", "N", "The first kernel's seed; by default 0",
                  options.seed, 0, INT64_MAX / 2);
  line.addInteger("--count", "N", "The number of kernels; by default 300",
                  options.count, 1, INT64_MAX / 4);
  line.addInteger("--size", "N",
                  "The most statements at a kernel's top level; by default 6",
                  options.generator.size, 1, 12);
  std::string withoutHelp =
      "Leave out some of: " + llvm::join(getGeneratorFeatures(), ", ");
  line.addOption("--without", "A,B", withoutHelp, [&](StringRef text) {
    return parseFeatures(text, options.generator.without);
  });
  static constexpr StringRef kDevices[] = {"sim", "gpu"};
  line.addChoice("--device", kDevices,
                 "gpu also compares the GPU with the simulator, and needs one "
                 "that runs every target",
                 options.device);
  line.addFlag(
      "--assemble",
      "Also compile each kernel to PTX, and with ptxas if there is one",
      options.assembles);
  line.addFlag("--shuffle-passes",
               "First run passes in a random order; an error with a cause and "
               "a remedy is then no failure",
               options.shuffles);
  line.addInteger("--jobs", "N", "Processes to use; by default one a core",
                  options.workers.numProcesses, 1, 256);
  line.addInteger("--timeout", "SECONDS",
                  "When a kernel counts as hung; by default 120",
                  options.workers.timeoutSeconds, 1, 86400);
  line.addFlag("--reduce", "Shrink each failing kernel", options.reduces);
  line.addString("--save", "FOLDER",
                 "Write failing kernels there instead of printing them",
                 options.folder);
  line.addFlag("--print", "Print the kernels and run nothing", options.prints);
  line.addFlag("--coverage", "Print how many kernels exercised each item",
               options.showsCoverage);
  if (std::optional<int> status = line.parse(argc, argv))
    return finishOutput(*status);
  if (!line.getOperands().empty())
    return reportError(makeError("expected only options, got '{0}'; run a file "
                                 "with tile-run --check",
                                 line.getOperands().front()));
  return finishOutput(reportError(FuzzRun(options).run()));
}
