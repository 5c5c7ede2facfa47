//===- CommandLine.cpp - A tool's options and help ------------------------===//

#include "tile/Tools/Support/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/WithColor.h"

using namespace tile;

static constexpr unsigned kHelpColumn = 26;
static constexpr unsigned kLineWidth = 80;

static bool isOptional(StringRef valueName) {
  return valueName.starts_with("[=");
}

void CommandLine::addOption(StringRef name, StringRef valueName, StringRef help,
                            Handler handler) {
  options.push_back({name, valueName.str(), help, std::move(handler)});
}

void CommandLine::addFlag(StringRef name, StringRef help, bool &result) {
  addOption(name, "", help, [&result](StringRef) {
    result = true;
    return Error::success();
  });
}

void CommandLine::addString(StringRef name, StringRef valueName, StringRef help,
                            std::string &result) {
  addOption(name, valueName, help, [&result](StringRef value) {
    result = value;
    return Error::success();
  });
}

void CommandLine::addInteger(StringRef name, StringRef valueName,
                             StringRef help, int64_t &result, int64_t min,
                             int64_t max) {
  addOption(name, valueName, help, [=, &result](StringRef value) -> Error {
    if (!value.getAsInteger(10, result) && result >= min && result <= max)
      return Error::success();
    if (max == INT64_MAX)
      return makeError("expected an integer of at least {0}", min);
    return makeError("expected an integer from {0} to {1}", min, max);
  });
}

void CommandLine::addChoice(StringRef name, ArrayRef<StringRef> choices,
                            StringRef help, std::string &result) {
  addOption(name, llvm::join(choices, "|"), help,
            [choices = choices.vec(), &result](StringRef value) -> Error {
              if (!llvm::is_contained(choices, value))
                return makeError("expected one of {0}",
                                 llvm::join(choices, ", "));
              result = value;
              return Error::success();
            });
}

Error CommandLine::refuseUnknown(StringRef name) const {
  constexpr unsigned kMaxTypos = 2;
  for (unsigned typos = 1; typos <= kMaxTypos; ++typos)
    for (const Option &option : options)
      if (option.name.size() > 2 * typos &&
          option.name.edit_distance(name) == typos)
        return makeError("unknown option '{0}'; did you mean '{1}'?", name,
                         option.name);
  return makeError("unknown option '{0}'; --help lists the options", name);
}

Error CommandLine::parseOption(ArrayRef<char *> &words) {
  StringRef word = words.consume_front();
  auto [name, value] = word.split('=');
  bool hasValue = name.size() != word.size();
  auto option = llvm::find_if(
      options, [&](const Option &option) { return option.name == name; });
  if (option == options.end())
    return refuseUnknown(name);
  if (option->valueName.empty() && hasValue)
    return makeError("{0} takes no value, got '{1}'", name, value);
  if (!option->valueName.empty() && !isOptional(option->valueName) &&
      !hasValue) {
    if (words.empty())
      return makeError("{0} needs a value: {0} {1}", name, option->valueName);
    value = words.consume_front();
  }
  if (Error error = option->handler(value))
    return makeError("{0} {1}: {2}", name, value, toString(std::move(error)));
  return Error::success();
}

std::optional<int> CommandLine::parse(int argc, char **argv) {
  ArrayRef<char *> words(argv + 1, argv + argc);
  while (!words.empty()) {
    StringRef word = words.front();
    if (word == "--help" || word == "-h") {
      printHelp();
      return 0;
    }
    if (word == "--version") {
      printVersion(llvm::outs());
      return 0;
    }
    if (word == "--") {
      llvm::append_range(operands, words.drop_front());
      break;
    }
    if (word == "-" || !word.starts_with("-"))
      operands.push_back(words.consume_front());
    else if (Error error = parseOption(words))
      return reportError(std::move(error));
  }
  return std::nullopt;
}

static void printOption(StringRef synopsis, StringRef help) {
  llvm::raw_ostream &os = llvm::outs();
  os << "  " << synopsis;
  size_t column = 2 + synopsis.size();
  SmallVector<StringRef> words;
  llvm::SplitString(help, words);
  for (auto [index, word] : llvm::enumerate(words)) {
    if (index ? column + 1 + word.size() > kLineWidth
              : column + 2 > kHelpColumn) {
      os << '\n';
      column = 0;
    }
    size_t start = std::max<size_t>(column + 1, kHelpColumn);
    os.indent(start - column) << word;
    column = start + word.size();
  }
  os << '\n';
}

void CommandLine::printHelp() const {
  llvm::outs() << introduction.trim('\n') << "\n\nOptions:\n";
  for (const Option &option : options)
    printOption((option.name + (isOptional(option.valueName) ? "" : " ") +
                 option.valueName)
                    .str(),
                option.help);
  printOption("--help", "Print this text");
  printOption("--version", "Print the version");
  llvm::outs() << "\nExamples:\n" << examples.trim('\n') << '\n';
}

void tile::printVersion(llvm::raw_ostream &os) {
  os << "TileLayout " TILE_VERSION ", LLVM " LLVM_VERSION_STRING "\n";
}

int tile::reportError(Error error) {
  if (!error)
    return 0;
  llvm::WithColor::error() << toString(std::move(error)) << '\n';
  return 1;
}

void tile::reportFatalErrors() {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    bool isInstruction = StringRef(reason).starts_with("Cannot select");
    _Exit(reportError(makeError(
        isInstruction
            ? "the target lacks an instruction that an llvm or nvvm op needs "
              "({0}); replace the op, or compile for a target that has it"
            : "LLVM stopped ({0}); report it as a bug",
        StringRef(reason).split('\n').first)));
  });
}
