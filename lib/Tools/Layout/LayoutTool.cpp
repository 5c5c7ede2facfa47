//===- LayoutTool.cpp - tile-layout ---------------------------------------===//

#include "Command.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;

constexpr StringRef kIntroduction = R"(
Usage: tile-layout COMMAND [options] OPERAND...

Explains layouts and memory accesses, without a GPU. A layout may be written as
#tile.…, as Triton's #ttg.… or in CuTe's notation.

Commands, each with its own --help:
  show        Draw a layout, translate it, and say who holds an element
  cute        Apply a function of CuTe's algebra
  copy        Derive the addresses of a CuTe tiled copy, step by step
  wavefronts  Count the cost of shared accesses, and find cures for conflicts
  convert     Plan a conversion from one thread layout to another
  slice       Say whether slices of a tile are free, and what would make them
)";

constexpr StringRef kExamples = R"(
  tile-layout show 'Sw<3,3,3> o (8,64):(64,1)' --dtype f16
  tile-layout show -i dump.ttgir
  tile-layout cute composition '(_6,_2):(_8,_2)' '(_4,_3):(_3,_1)'
  tile-layout copy --atom ldmatrix.x4 --mma m16n8k16 --operand A
  tile-layout wavefronts accesses.jsonl --format json
)";

static int report(Error error) {
  if (!error)
    return 0;
  if (!error.isA<SourceError>())
    return reportError(
        makeError("{0}", makePrintable(llvm::toString(std::move(error)))));
  llvm::errs() << llvm::toString(std::move(error)) << "\n";
  return 1;
}

static int run(const Command &command, int argc, char **argv) {
  LayoutOptions options;
  CommandLine commandLine(command.introduction, command.examples);
  command.addOptions(commandLine, options);
  commandLine.addChoice("--format", {"text", "json", "html", "svg"},
                        "html is one self-contained page, and svg its pictures",
                        options.format);
  commandLine.addChoice("--color", {"auto", "always", "never"},
                        "Whether text has colours", options.colour);
  commandLine.addString("-o", "FILE", "Where to write; standard output if -",
                        options.output);
  if (std::optional<int> status = commandLine.parse(argc, argv))
    return *status;

  std::vector<std::string> operands(commandLine.getOperands().begin(),
                                    commandLine.getOperands().end());
  if (operands.size() < command.minOperands ||
      operands.size() > command.maxOperands)
    return report(makeError(
        "too {0} operands ({1}); put each layout in quotes\n{2}",
        operands.size() < command.minOperands ? "few" : "many", operands.size(),
        command.introduction.trim().split("\n\n").first));
  return report(command.run(options, operands));
}

static int dispatch(int argc, char **argv) {
  std::array commands = {getShowCommand(),    getCuteCommand(),
                         getCopyCommand(),    getWavefrontsCommand(),
                         getConvertCommand(), getSliceCommand()};
  StringRef name = argc > 1 ? argv[1] : "";
  for (const Command &command : commands)
    if (command.name == name)
      return run(command, argc - 1, argv + 1);
  if (llvm::is_contained({"--help", "-h", "--version"}, name))
    return *CommandLine(kIntroduction, kExamples).parse(argc, argv);
  auto names =
      llvm::map_range(commands, [](const Command &c) { return c.name; });
  return report(makeError("expected a command first, one of {0}, got '{1}'; "
                          "--help describes them",
                          llvm::join(names, ", "), name));
}

int tile::runLayoutTool(int argc, char **argv) {
  return finishOutput(dispatch(argc, argv));
}
