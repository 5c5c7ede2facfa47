//===- Options.cpp - The command line of tile-run -------------------------===//

#include "Options.h"

#include "tile/Layout/PlainText.h"
#include "tile/Tools/Support/CommandLine.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;

static constexpr StringRef kIntroduction = R"(
Usage: tile-run FILE [OPTION...]

Runs a kernel on a GPU, in the simulator or in the reference interpreter. FILE
holds tile IR or lowered IR, as text or bytecode, or a bundle; - is standard
input. The kernel is compiled with the alignment that its arguments have.
)";

static constexpr StringRef kExamples = R"(
  # Run on NumPy's files and keep the second argument.
  tile-run k.mlir --grid 4,2 --arg a.npy --arg b.npy --arg 7 --save 1=out.npy

  # Compare the simulator with the interpreter on a ragged, padded matrix.
  tile-run k.mlir --device sim --arg random:100x70 --arg zeros:100x70 \
      --pitch 0=72 --check

  # Check that a pass kept the kernel's meaning, and count instructions.
  tile-opt k.mlir --tile-split-dot |
      tile-run - --arg iota:64x64 --arg zeros:64x64 --against k.mlir --stats
)";

/// By Device.
static constexpr StringRef kDeviceNames[] = {"gpu", "sim", "ref"};

StringRef tile::getName(Device device) {
  return kDeviceNames[static_cast<unsigned>(device)];
}

static Error parseDevice(StringRef text, std::optional<Device> &device) {
  const StringRef *name = llvm::find(kDeviceNames, text);
  if (name == std::end(kDeviceNames))
    return makeError("expected gpu, sim or ref");
  device = static_cast<Device>(name - kDeviceNames);
  return Error::success();
}

static Error parseGrid(StringRef text, Grid &grid) {
  auto counts = llvm::expectedToOptional(parseIntegers(text));
  if (!counts || counts->size() > grid.size())
    return makeError("expected one to three block counts, such as 4,2");
  grid = {1, 1, 1};
  llvm::copy(*counts, grid.begin());
  return Error::success();
}

static Error parseStatistics(StringRef text,
                             std::optional<StatisticsFormat> &format) {
  if (text.empty() || text == "text")
    format = StatisticsFormat::Totals;
  else if (text == "lines")
    format = StatisticsFormat::Lines;
  else if (text == "json")
    format = StatisticsFormat::JSON;
  else
    return makeError("expected text, lines or json");
  return Error::success();
}

static CommandLine::Handler setByIndex(std::map<size_t, int64_t> &counts) {
  return [&counts](StringRef text) -> Error {
    auto [left, right] = text.split('=');
    size_t index = 0;
    int64_t count = 0;
    if (left.getAsInteger(10, index) || right.getAsInteger(10, count) ||
        count < 0)
      return makeError("expected an argument's index and a number of "
                       "elements, such as 0=72");
    counts[index] = count;
    return Error::success();
  };
}

static void addKernelOptions(CommandLine &line, RunToolOptions &options) {
  line.addOption(
      "--device", "gpu|sim|ref",
      "Where to run; by default the GPU if there is one, else the "
      "simulator",
      [&](StringRef text) { return parseDevice(text, options.device); });
  line.addOption("--target", "NAME",
                 "sm_80, sm_86, sm_89 or sm_90a; by default the GPU's, else "
                 "the module's tile.target, else the newest",
                 [&](StringRef text) {
                   return Target::get(text).moveInto(options.target);
                 });
  line.addString("--kernel", "NAME", "The kernel, if there are several",
                 options.kernel);
  line.addOption("--grid", "X[,Y[,Z]]", "The number of blocks; by default 1",
                 [&](StringRef text) { return parseGrid(text, options.grid); });
}

static void addArgumentOptions(CommandLine &line, RunToolOptions &options) {
  line.addOption(
      "--arg", "VALUE",
      "The next argument: a number, a .npy file, or zeros, iota, "
      "random or small. Those take a shape, as in random:64x32, "
      "unless the memref's is static. same:I passes argument I again",
      [&](StringRef text) {
        options.arguments.push_back(text.str());
        return Error::success();
      });
  line.addInteger("--seed", "N", "The seed of random arguments; by default 0",
                  options.seed);
  line.addOption("--pitch", "I=N",
                 "Put the rows of argument I, counted from 0, N elements apart",
                 setByIndex(options.pitches));
  line.addOption("--offset", "I=N",
                 "Start argument I N elements past a well-aligned address",
                 setByIndex(options.offsets));
  line.addOption("--width", "I=N",
                 "Each row of the packed file of argument I holds N elements",
                 setByIndex(options.widths));
  line.addOption("--save", "I=FILE",
                 "Write argument I as a .npy file, if the run succeeds",
                 [&](StringRef text) -> Error {
                   auto [left, path] = text.split('=');
                   size_t index = 0;
                   if (left.getAsInteger(10, index) || path.empty())
                     return makeError("expected an argument's index and a "
                                      "file, such as 1=out.npy");
                   options.saves.emplace_back(index, path);
                   return Error::success();
                 });
}

static void addCheckOptions(CommandLine &line, RunToolOptions &options) {
  line.addFlag("--check",
               "Compare with ref: bit for bit, except that all NaNs are equal "
               "and that float dots and math functions may differ by the "
               "rounding error that ref works out for each element",
               options.check);
  line.addString("--against", "FILE",
                 "Like --check, but ref runs the kernel in this file",
                 options.reference);
  line.addOption("--stats", "[=lines|json]",
                 "Print the simulator's instruction counts: in total, by "
                 "source line, or both as JSON",
                 [&](StringRef text) {
                   return parseStatistics(text, options.statistics);
                 });
  line.addFlag("--remarks", "Print the compiler's remarks",
               options.showRemarks);
}

static void addDeviceOptions(CommandLine &line, RunToolOptions &options) {
  constexpr int64_t kMaxThreads = 1024;
  line.addInteger("--jobs", "N",
                  "The simulator's host threads; by default one for each core",
                  options.numThreads, 0, kMaxThreads);
  line.addOption("--timeout", "SECONDS",
                 "How long to wait for the GPU; by default 60, and 0 is for "
                 "ever",
                 [&](StringRef text) -> Error {
                   if (text.getAsDouble(options.timeoutSeconds) ||
                       !(options.timeoutSeconds >= 0))
                     return makeError("expected a number, 0 or more");
                   return Error::success();
                 });
  line.addFlag("--no-guards",
               "Allocate no spare bytes around arrays on the GPU, so that "
               "compute-sanitizer sees every access beyond them",
               options.omitGuards);
}

std::optional<int> RunToolOptions::parse(int argc, char **argv) {
  CommandLine line(kIntroduction, kExamples);
  addKernelOptions(line, *this);
  addArgumentOptions(line, *this);
  addCheckOptions(line, *this);
  addDeviceOptions(line, *this);
  if (std::optional<int> status = line.parse(argc, argv))
    return status;

  ArrayRef<StringRef> files = line.getOperands();
  if (files.empty())
    return reportError(makeError(
        "expected a file, or - for standard input; --help shows examples"));
  if (files.size() > 1)
    return reportError(makeError("expected one file, got {0}; put --arg before "
                                 "each of the kernel's arguments",
                                 llvm::join(files, ", ")));
  input = files.front();
  check |= !reference.empty();
  if (statistics && device.value_or(Device::Sim) != Device::Sim)
    return reportError(makeError("--stats needs --device sim, got --device {0}",
                                 getName(*device)));
  if (statistics)
    device = Device::Sim;
  return std::nullopt;
}
