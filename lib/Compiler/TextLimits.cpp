//===- TextLimits.cpp - Checks IR text before it is parsed ----------------===//
//
// One pass over the tokens, which knows no more of the grammar than brackets
// and where the definition of an alias ends.
//
//===----------------------------------------------------------------------===//

#include "SourceLimits.h"

#include "Tokens.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace tile;
using tile::detail::isWordLetter;

static bool isAliasName(StringRef token) {
  return token.starts_with('#') || token.starts_with('!');
}

namespace {
class TextChecker {
public:
  Error check(StringRef token, StringRef next);

private:
  /// What an alias stands for, with the aliases in it written out.
  struct Expansion {
    size_t depth = 0;
    uint64_t bytes = 0;
  };

  void startDefinition(StringRef name);
  Error reach(size_t depth, StringRef context);
  Error useAlias(const Expansion &alias);
  Error countOperator();
  Error measureKernels(StringRef token, StringRef next);
  Error checkWord(StringRef word);
  Error checkPunctuation(char sign);

  SmallVector<char> openBrackets;
  /// Those since the last sign that no affine expression has.
  unsigned numOperators = 0;
  /// The brackets around the last function, if that is a kernel of tile IR and
  /// they are still open.
  std::optional<size_t> kernelDepth;
  /// Of all such kernels so far.
  uint64_t numKernelOps = 0, numKernelBytes = 0;
  llvm::StringMap<Expansion> aliases;
  uint64_t aliasedBytes = 0;
  /// The alias whose definition the tokens belong to, if any, and what they
  /// stand for so far.
  StringRef definedName;
  Expansion defined;
  StringRef previous;
};
} // namespace

/// Whether `token`, outside all brackets, can only start an op.
static bool startsOp(StringRef token) {
  return token.starts_with('%') || token.starts_with('"') ||
         token == "module" ||
         (llvm::isAlpha(token.front()) && token.contains('.'));
}

/// Ends the definition before. `name` is empty where an op starts.
void TextChecker::startDefinition(StringRef name) {
  if (!definedName.empty())
    aliases[definedName] = defined;
  definedName = name;
  defined = {};
}

Error TextChecker::reach(size_t depth, StringRef context) {
  if (depth > kMaxNesting)
    return makeError("brackets are nested more than {0} deep{1}; flatten the "
                     "regions, types or attributes",
                     kMaxNesting, context);
  defined.depth = std::max(defined.depth, depth);
  return Error::success();
}

Error TextChecker::useAlias(const Expansion &alias) {
  aliasedBytes += alias.bytes;
  if (aliasedBytes > kMaxAliasedBytes)
    return makeError("expected the uses of aliases to stand for at most {0} "
                     "MiB of text, got more; repeat fewer aliases in others",
                     kMaxAliasedBytes >> 20);
  defined.bytes += alias.bytes;
  return reach(openBrackets.size() + alias.depth,
               " with this alias written out");
}

Error TextChecker::countOperator() {
  if (++numOperators <= kMaxAffineOperators)
    return Error::success();
  return makeError("expected at most {0} operators in an affine expression, "
                   "got more; compute it in several steps",
                   kMaxAffineOperators);
}

/// A kernel's other limits are checked once the whole file is parsed, so these
/// two bound the time that a refusal takes. A lowered kernel has no others.
Error TextChecker::measureKernels(StringRef token, StringRef next) {
  if (token == "gpu.func")
    kernelDepth = openBrackets.size();
  else if (token.ends_with(".func") || token == kManifestAttrName ||
           openBrackets.size() < kernelDepth)
    kernelDepth.reset();
  if (!kernelDepth)
    return Error::success();
  numKernelBytes += token.size();
  if (token.starts_with('"'))
    numKernelOps += next == "(";
  else if (!token.starts_with('%'))
    numKernelOps += startsOp(token) && next != "=";
  if (numKernelOps > kMaxKernelOps)
    return makeError("expected at most {0} ops in the kernels of a file, got "
                     "more; write loops instead of repeating ops, or split the "
                     "file",
                     kMaxKernelOps);
  if (numKernelBytes > kMaxKernelBytes)
    return makeError("expected at most {0} MiB of text in the kernels of a "
                     "file, got more; give layouts aliases, pass large "
                     "constants as arrays, or split the file",
                     kMaxKernelBytes >> 20);
  return Error::success();
}

/// The bits of the integer type that `word` is, or ends in after a shape.
static uint64_t getIntegerWidth(StringRef word) {
  if (!llvm::isDigit(word.back()))
    return 0;
  StringRef type = word.ltrim("0123456789x");
  uint64_t bits = 0;
  if (type.consume_front("i") || type.consume_front("si") ||
      type.consume_front("ui"))
    type.getAsInteger(10, bits);
  return bits;
}

Error TextChecker::checkWord(StringRef word) {
  if (word.size() > kMaxWordLength)
    return makeError("expected at most {0} characters in a number, a shape or "
                     "a keyword, got {1}; use fewer digits or dimensions",
                     kMaxWordLength, word.size());
  if (getIntegerWidth(word) > kMaxIntegerTypeBits)
    return makeError("expected integers of at most {0} bits; a kernel computes "
                     "on i64 at most, so use that",
                     kMaxIntegerTypeBits);
  if (word == "floordiv" || word == "ceildiv" || word == "mod")
    return countOperator();
  return Error::success();
}

Error TextChecker::checkPunctuation(char sign) {
  switch (sign) {
  case '(':
  case '[':
  case '{':
  case '<':
    openBrackets.push_back(sign);
    return reach(openBrackets.size(), "");
  case '>':
    // Otherwise it is a comparison in an integer set.
    if (!openBrackets.empty() && openBrackets.back() == '<')
      openBrackets.pop_back();
    break;
  case ')':
  case ']':
  case '}':
    while (!openBrackets.empty() && openBrackets.pop_back_val() == '<')
      continue;
    break;
  case '+':
  case '-':
  case '*':
    return countOperator();
  case ',':
  case ':':
  case '=':
    numOperators = 0;
    break;
  default:
    break;
  }
  return Error::success();
}

Error TextChecker::check(StringRef token, StringRef next) {
  StringRef before = std::exchange(previous, token);
  // After these signs, a value or a type goes on.
  if (openBrackets.empty() && before != "=" && before != ":") {
    if (isAliasName(token) && next == "=") {
      startDefinition(token);
      return Error::success();
    }
    if (startsOp(token))
      startDefinition("");
  }
  defined.bytes += token.size();
  if (Error error = measureKernels(token, next))
    return error;
  if (isAliasName(token)) {
    auto alias = aliases.find(token);
    return alias == aliases.end() ? Error::success() : useAlias(alias->second);
  }
  if (isWordLetter(token.front()))
    return checkWord(token);
  return token.size() == 1 ? checkPunctuation(token.front()) : Error::success();
}

Error tile::detail::checkTextLimits(StringRef text, const char *&place) {
  TextChecker checker;
  // Each token is checked once the next is known.
  StringRef waiting;
  auto advance = [&](StringRef next) {
    StringRef token = std::exchange(waiting, next);
    place = token.data();
    return token.empty() ? Error::success() : checker.check(token, next);
  };
  Error error = forEachToken(text, place, advance);
  return error ? std::move(error) : advance("");
}
