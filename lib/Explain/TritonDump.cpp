//===- TritonDump.cpp - The laid-out types of an IR file ------------------===//

#include "tile/Explain/TritonDump.h"

#include "tile/Explain/Input.h"
#include "tile/Layout/LayoutGrammar.h"

#include "tile/Layout/PlainText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tile;

/// The most brackets around any part of a type.
constexpr unsigned kMaxBracketDepth = 64;

static bool isNameChar(char c) {
  return llvm::isAlnum(c) || StringRef("_$.-").contains(c);
}

/// Drops a string or a comment from the front of `rest`, if one is there. A
/// string that is open ends with its line.
static bool skipText(StringRef &rest) {
  if (rest.starts_with("//")) {
    rest = rest.substr(rest.find('\n'));
    return true;
  }
  if (!rest.starts_with('"'))
    return false;
  size_t end = 1;
  while (end < rest.size() && rest[end] != '"' && rest[end] != '\n')
    end += rest[end] == '\\' ? 2 : 1;
  rest = rest.substr(end + 1);
  return true;
}

/// Drops the `<...>` at the front of `rest`, and returns its parameters.
static Expected<SmallVector<StringRef>> takeParameters(StringRef &rest) {
  StringRef open = rest;
  SmallVector<StringRef> parameters;
  const char *start = rest.data() + 1;
  for (unsigned depth = 0; !rest.empty() && depth <= kMaxBracketDepth;) {
    if (skipText(rest) || rest.consume_front("->"))
      continue;
    char c = rest.front();
    depth += StringRef("<[{(").contains(c);
    depth -= StringRef(">]})").contains(c);
    if (depth == 0 || (depth == 1 && c == ',')) {
      parameters.push_back(trimSpaces(StringRef(start, rest.data() - start)));
      start = rest.data() + 1;
    }
    rest = rest.drop_front();
    if (depth == 0 && c == '>')
      return parameters;
    if (depth == 0)
      break;
  }
  return errorAt(open.data(), "expected a '>' to close this '<'");
}

/// Takes the "256x128x" off the front of `text`.
static Dims takeExtents(StringRef &text) {
  Dims extents;
  int64_t extent;
  while (!text.empty() && llvm::isDigit(text.front()) &&
         !text.consumeInteger(10, extent)) {
    extents.push_back(extent);
    text = dropSpaces(text);
    text.consume_front("x");
    text = dropSpaces(text);
  }
  return extents;
}

namespace {

class DumpReader {
public:
  explicit DumpReader(StringRef dump) : rest(dump), counted(dump.data()) {}

  Expected<std::vector<DumpedType>> read();

private:
  Error readAlias(StringRef name);
  Error readType(const char *start);
  Expected<LayoutSpec> parse(StringRef text);
  Expected<AnyLayout> apply(ArrayRef<int64_t> shape,
                            ArrayRef<StringRef> parameters);

  StringRef rest;
  /// The start of the line numbered `line`, or a place within it.
  const char *counted;
  unsigned line = 1;
  unsigned depth = 0;
  /// Of the type that is being read.
  std::optional<unsigned> elementBits;
  llvm::StringMap<StringRef> aliases;
  llvm::StringSet<> seen;
  std::vector<DumpedType> types;
};

} // namespace

Expected<LayoutSpec> DumpReader::parse(StringRef text) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  return parseLayout(
      text,
      [&](StringRef name) -> Expected<LayoutSpec> {
        auto alias = aliases.find(name);
        if (alias == aliases.end())
          return makeError("#{0} is not defined; include the top of the dump",
                           name);
        if (depth > kMaxLayoutNesting)
          return makeError("#{0} is nested more than {1} deep, or in itself",
                           name, kMaxLayoutNesting);
        return parse(alias->second);
      },
      elementBits);
}

Expected<AnyLayout> DumpReader::apply(ArrayRef<int64_t> shape,
                                      ArrayRef<StringRef> parameters) {
  Expected<LayoutSpec> spec = parse(parameters[1]);
  if (!spec)
    return spec.takeError();
  // A view names the shape of its allocation last.
  StringRef last = parameters.back();
  Dims allocation = takeExtents(last);
  if (allocation.size() >= shape.size())
    shape = ArrayRef(allocation).take_back(shape.size());
  if (Error error = TileShape::verify(shape))
    return error;
  return applySpec(*spec, TileShape(shape));
}

Error DumpReader::readAlias(StringRef name) {
  rest = dropSpaces(rest);
  const char *start = rest.data();
  if (!rest.consume_front("#"))
    return Error::success();
  rest = rest.drop_while(isNameChar);
  if (rest.starts_with('<'))
    if (Error error = takeParameters(rest).takeError())
      return error;
  aliases[name] = StringRef(start, rest.data() - start);
  return Error::success();
}

Error DumpReader::readType(const char *start) {
  Expected<SmallVector<StringRef>> parameters = takeParameters(rest);
  if (!parameters)
    return parameters.takeError();
  if (parameters->size() < 2)
    return Error::success();
  DumpedType type = {StringRef(start, rest.data() - start)};
  type.dtype = parameters->front();
  type.shape = takeExtents(type.dtype);
  line += std::count(std::exchange(counted, start), start, '\n');
  type.line = line;
  std::optional<Dtype> dtype = llvm::expectedToOptional(parseDtype(type.dtype));
  elementBits = dtype ? std::optional(dtype->bits) : std::nullopt;

  // Dumps of several passes give one alias several meanings, so the key has the
  // layout itself.
  std::string key = llvm::join(*parameters, ",");
  Expected<LayoutSpec> spec = parse((*parameters)[1]);
  key += spec ? printLayout(*spec) : llvm::toString(spec.takeError());
  llvm::erase_if(key, llvm::isSpace);
  if (!seen.insert(key).second)
    return Error::success();
  if (type.dtype.starts_with('?'))
    type.refusal = "expected static extents";
  else if (Error error = apply(type.shape, *parameters).moveInto(type.layout))
    type.refusal = llvm::toString(llvm::handleErrors(
        std::move(error), [&](std::unique_ptr<LayoutTextError> placed) {
          type.fault = placed->getPosition();
          return Error(std::move(placed));
        }));
  types.push_back(std::move(type));
  return Error::success();
}

Expected<std::vector<DumpedType>> DumpReader::read() {
  while (!rest.empty()) {
    if (skipText(rest))
      continue;
    const char *start = rest.data();
    bool isAttribute = rest.consume_front("#");
    rest.consume_front("!");
    StringRef name = rest.take_while(isNameChar);
    rest = rest.substr(name.size());
    if (rest.data() == start) {
      rest = rest.drop_front();
    } else if (isAttribute && dropSpaces(rest).starts_with('=')) {
      rest = dropSpaces(rest).drop_front();
      if (Error error = readAlias(name))
        return error;
    } else if (dropSpaces(rest).starts_with('<') &&
               (name == "tensor" || name == "tile.shared" ||
                name.ends_with("memdesc"))) {
      rest = dropSpaces(rest);
      if (Error error = readType(start))
        return error;
    }
  }
  return std::move(types);
}

Expected<std::vector<DumpedType>> tile::readDumpedTypes(StringRef dump) {
  return DumpReader(dump).read();
}
