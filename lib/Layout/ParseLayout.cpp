//===- ParseLayout.cpp - Layouts from plain strings -----------------------===//

#include "tile/Layout/LayoutText.h"

#include "tile/Layout/LayoutGrammar.h"
#include "tile/Layout/PlainText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tile;

namespace {
class StringTokens : public LayoutTokens {
public:
  StringTokens(StringRef text, AliasResolver resolve,
               std::optional<unsigned> elementBits)
      : rest(text), resolve(resolve), elementBits(elementBits) {}

  const char *getPosition() override {
    for (rest = dropSpaces(rest); rest.starts_with("//");
         rest = dropSpaces(rest))
      skipLine();
    return rest.data();
  }

  bool consume(char punctuation) override {
    getPosition();
    return rest.consume_front(StringRef(&punctuation, 1));
  }

  std::optional<int64_t> readInteger() override {
    getPosition();
    StringRef after = rest;
    int64_t value;
    if (after.consumeInteger(10, value))
      return std::nullopt;
    rest = after;
    return value;
  }

  std::optional<StringRef> readKeyword() override {
    getPosition();
    StringRef word = rest.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_$.-").contains(c);
    });
    rest = rest.drop_front(word.size());
    return word.empty() ? std::nullopt : std::optional(word);
  }

  std::optional<std::string> readString() override;
  Expected<LayoutSpec> readLayout() override;

  /// Reads layouts and definitions to the end, and returns the last.
  Expected<LayoutSpec> readAll();

private:
  bool atEnd() {
    getPosition();
    return rest.empty();
  }
  void skipLine() { rest = rest.substr(rest.find_first_of("\r\n")); }
  bool skipLocation();
  bool skipOtherDefinition();
  std::optional<StringRef> readDefinedName();
  Expected<LayoutSpec> lookUp(StringRef alias);

  StringRef rest;
  AliasResolver resolve;
  std::optional<unsigned> elementBits;
  llvm::StringMap<LayoutSpec> aliases;
  unsigned depth = 0;
};
} // namespace

/// Takes the escapes of MLIR's strings, which the printer writes too.
std::optional<std::string> StringTokens::readString() {
  getPosition();
  StringRef text = rest;
  if (!text.consume_front("\""))
    return std::nullopt;
  std::string contents;
  while (!text.consume_front("\"")) {
    bool isEscaped = text.consume_front("\\");
    if (text.empty())
      return std::nullopt;
    uint8_t byte = text.front();
    bool isHex = isEscaped && text.size() > 1 &&
                 llvm::tryGetHexFromNibbles(text[0], text[1], byte);
    if (isEscaped && !isHex)
      byte = byte == 'n' ? '\n' : byte == 't' ? '\t' : byte;
    contents += char(byte);
    text = text.drop_front(isHex ? 2 : 1);
  }
  rest = text;
  return contents;
}

Expected<LayoutSpec> StringTokens::lookUp(StringRef alias) {
  if (auto found = aliases.find(alias); found != aliases.end())
    return found->second;
  if (!resolve)
    return errorAt(alias.data(),
                   "unknown alias '#{0}'; write its definition in front, or "
                   "the layout in its place",
                   alias);
  Expected<LayoutSpec> spec = resolve(alias);
  if (spec || spec.errorIsA<LayoutTextError>())
    return spec;
  return errorAt(alias.data(), "{0}", llvm::toString(spec.takeError()));
}

Expected<LayoutSpec> StringTokens::readLayout() {
  const char *position = getPosition();
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > kMaxLayoutNesting)
    return errorAt(position,
                   "expected layouts nested at most {0} deep, got more",
                   kMaxLayoutNesting);
  bool hasHash = consume('#');
  StringRef name = readKeyword().value_or("");
  auto [dialect, kind] = name.split('.');
  if (kind.empty() && hasHash && !name.empty())
    return lookUp(name);
  if (kind.empty())
    return errorAt(position, "expected a layout such as #tile.blocked<{{...}>");
  if (dialect != "tile" && dialect != "ttg" && dialect != "triton_gpu")
    return errorAt(
        position,
        "unknown layout kind '{0}'; expected one that starts with #tile., "
        "#ttg. or #triton_gpu.",
        name);
  return parseLayoutBody(kind, kind.data(), *this, elementBits);
}

/// Reads `#name =` if that comes next.
std::optional<StringRef> StringTokens::readDefinedName() {
  StringRef start = rest;
  if (consume('#'))
    if (std::optional<StringRef> name = readKeyword(); name && consume('='))
      return name;
  rest = start;
  return std::nullopt;
}

/// Skips a `loc(...)`, which ends its line, if that comes next.
bool StringTokens::skipLocation() {
  getPosition();
  if (!rest.starts_with("loc("))
    return false;
  skipLine();
  return true;
}

/// Skips a definition that stands among a dump's layouts but is none.
bool StringTokens::skipOtherDefinition() {
  StringRef start = rest;
  if (readDefinedName() &&
      (skipLocation() ||
       (consume('#') && readKeyword().value_or("").ends_with("_memory"))))
    return true;
  rest = start;
  return false;
}

Expected<LayoutSpec> StringTokens::readAll() {
  std::optional<LayoutSpec> last;
  for (bool isDefinition = true; !last || !atEnd();) {
    if (skipOtherDefinition())
      continue;
    if (!isDefinition)
      return errorAt(getPosition(),
                     "expected the text to end after the layout");
    std::optional<StringRef> name = readDefinedName();
    if (Error error = readLayout().moveInto(last))
      return error;
    if (!consume(',') && !consume(';'))
      skipLocation();
    isDefinition = name.has_value();
    if (name)
      aliases.insert_or_assign(*name, *last);
  }
  return std::move(*last);
}

Expected<LayoutSpec> tile::parseLayout(StringRef text, AliasResolver resolve,
                                       std::optional<unsigned> elementBits) {
  return StringTokens(text, resolve, elementBits).readAll();
}
