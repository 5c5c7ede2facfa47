//===- CommandLine.h - A tool's options and help ----------------*- C++ -*-===//
//
// llvm::cl is not used because its options share one namespace with all of
// LLVM's, `--stats` among them, and its errors do not say "error:".
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_SUPPORT_COMMANDLINE_H
#define TILE_TOOLS_SUPPORT_COMMANDLINE_H

#include "tile/Support/LLVM.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tile {

/// Parses `--name value`, `--name=value` and `-o value`. `--help` and
/// `--version` are built in, and all that follows `--` is an operand.
class CommandLine {
public:
  using Handler = std::function<Error(StringRef value)>;

  /// `--help` prints `introduction`, the options and then `examples`.
  CommandLine(StringRef introduction, StringRef examples)
      : introduction(introduction), examples(examples) {}

  /// A name includes its dashes. The help is wrapped to fit a terminal. All
  /// strings and results must outlive the parser.
  void addFlag(StringRef name, StringRef help, bool &result);
  void addString(StringRef name, StringRef valueName, StringRef help,
                 std::string &result);
  void addInteger(StringRef name, StringRef valueName, StringRef help,
                  int64_t &result, int64_t min = 0, int64_t max = INT64_MAX);
  void addChoice(StringRef name, ArrayRef<StringRef> choices, StringRef help,
                 std::string &result);

  /// `handler` is called for each occurrence, in order. A value name such as
  /// "[=FORMAT]" makes the value optional.
  void addOption(StringRef name, StringRef valueName, StringRef help,
                 Handler handler);

  /// Returns an exit status if the tool has nothing more to do, because help or
  /// an error has been printed.
  std::optional<int> parse(int argc, char **argv);

  /// The words that belong to no option.
  ArrayRef<StringRef> getOperands() const { return operands; }

private:
  struct Option {
    StringRef name;
    /// Empty for a flag.
    std::string valueName;
    StringRef help;
    Handler handler;
  };

  /// Consumes the option at the front of `words`, and its value.
  Error parseOption(ArrayRef<char *> &words);
  Error refuseUnknown(StringRef name) const;
  void printHelp() const;

  StringRef introduction, examples;
  std::vector<Option> options;
  SmallVector<StringRef> operands;
};

/// Prints a failure after "error: ". Returns the exit status, 0 or 1.
int reportError(Error error);

/// From now on, an error that LLVM cannot go on from is printed like any other,
/// and the tool exits with status 1.
void reportFatalErrors();

void printVersion(llvm::raw_ostream &os);

} // namespace tile

#endif // TILE_TOOLS_SUPPORT_COMMANDLINE_H
