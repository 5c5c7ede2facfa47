//===- ParseLayout.cpp - Layouts from plain strings -----------------------===//

#include "tile/Layout/LayoutText.h"

#include "ErrorAt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tile;

namespace {
class StringTokens : public LayoutTokens {
public:
  StringTokens(StringRef text, AliasResolver resolve)
      : rest(text), resolve(resolve) {
    rest.consume_front("\xEF\xBB\xBF");
  }

  const char *getPosition() override {
    for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
      rest = rest.drop_until([](char c) { return c == '\n'; });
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

  std::optional<std::string> readString() override {
    getPosition();
    size_t end = rest.find('"', 1);
    if (!rest.starts_with('"') || end == StringRef::npos)
      return std::nullopt;
    std::string contents = rest.slice(1, end).str();
    rest = rest.drop_front(end + 1);
    return contents;
  }

  Expected<LayoutSpec> readLayout() override;

  /// Reads layouts and definitions to the end, and returns the last.
  Expected<LayoutSpec> readAll();

private:
  bool atEnd() {
    getPosition();
    return rest.empty();
  }
  std::optional<StringRef> readDefinedName();
  Expected<LayoutSpec> lookUp(StringRef alias);

  StringRef rest;
  AliasResolver resolve;
  llvm::StringMap<LayoutSpec> aliases;
  unsigned depth = 0;
};
} // namespace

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
  return parseLayoutBody(kind, kind.data(), *this);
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

Expected<LayoutSpec> StringTokens::readAll() {
  while (true) {
    std::optional<StringRef> name = readDefinedName();
    Expected<LayoutSpec> spec = readLayout();
    if (!spec || atEnd())
      return spec;
    if (!name)
      return errorAt(getPosition(),
                     "expected the text to end after the layout");
    aliases.insert_or_assign(*name, std::move(*spec));
  }
}

Expected<LayoutSpec> tile::parseLayout(StringRef text, AliasResolver resolve) {
  return StringTokens(text, resolve).readAll();
}
