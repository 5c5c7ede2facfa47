//===- LayoutGrammar.cpp - From tokens to a layout spec -------------------===//

#include "tile/Layout/LayoutGrammar.h"
#include "SpecFields.h"

#include "tile/Layout/PlainText.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;

char LayoutTextError::ID;

/// No valid list is longer than a matrix is wide.
constexpr size_t kMaxListLength = 64;

/// Triton up to 3.2 had one kind for both swizzled_shared and nvmma_shared.
constexpr llvm::StringLiteral kOldSharedName = "shared";

/// What nvidia_mma was called until shortly before Triton 3.0.
constexpr llvm::StringLiteral kOldMmaName = "mma";

template <typename... Kinds>
static SmallVector<LayoutSpec> getEachKind(const std::variant<Kinds...> &) {
  return {Kinds()...};
}

namespace {
class BodyParser {
public:
  BodyParser(LayoutTokens &tokens, std::optional<unsigned> elementBits)
      : tokens(tokens), elementBits(elementBits) {}

  Expected<LayoutSpec> parse(StringRef kind, const char *kindPosition);

private:
  Error expect(StringRef punctuation);
  Error parseList(char open, char close, function_ref<Error()> parseElement);
  Error parseValue(int64_t &value);
  Error parseValue(bool &value);
  Error parseValue(ParentSpec &value);
  Error parseValue(Padding &value);
  template <typename T, unsigned N>
  Error parseValue(SmallVector<T, N> &values) {
    return parseList('[', ']',
                     [&] { return parseValue(values.emplace_back()); });
  }
  Error parseField(ArrayRef<Field> fields);
  Error parseClusterField(StringRef name, const char *position);
  Error parseFields(ArrayRef<Field> fields);
  Error parseAlignment(int64_t &alignment);
  Error parseNvmma(LayoutSpec &spec);
  Error parseOldShared(LayoutSpec &spec);
  Error parseContents(LayoutSpec &spec);
  Error addImpliedFields(LayoutSpec &spec, const char *position) const;

  LayoutTokens &tokens;
  std::optional<unsigned> elementBits;
  SmallVector<StringRef> seenFields;
  /// The rank that the fields about clusters imply.
  std::optional<int64_t> clusterRank;
};
} // namespace

Error BodyParser::expect(StringRef punctuation) {
  for (char character : punctuation)
    if (!tokens.consume(character))
      return errorAt(tokens.getPosition(), "expected '{0}'", character);
  return Error::success();
}

Error BodyParser::parseList(char open, char close,
                            function_ref<Error()> parseElement) {
  if (Error error = expect(StringRef(&open, 1)))
    return error;
  for (size_t length = 0; !tokens.consume(close); ++length) {
    if (length > 0 && !tokens.consume(','))
      return errorAt(tokens.getPosition(), "expected ',' or '{0}'", close);
    if (length > 0 && tokens.consume(close))
      break;
    if (length == kMaxListLength)
      return errorAt(tokens.getPosition(),
                     "expected at most {0} entries in a list, got more",
                     kMaxListLength);
    if (Error error = parseElement())
      return error;
  }
  return Error::success();
}

Error BodyParser::parseValue(int64_t &value) {
  const char *position = tokens.getPosition();
  std::optional<int64_t> integer = tokens.readInteger();
  if (!integer)
    return errorAt(position, "expected an integer of at most 64 bits");
  value = *integer;
  return Error::success();
}

Error BodyParser::parseValue(bool &value) {
  const char *position = tokens.getPosition();
  std::optional<StringRef> keyword = tokens.readKeyword();
  if (keyword != "true" && keyword != "false")
    return errorAt(position, "expected true or false");
  value = keyword == "true";
  return Error::success();
}

Error BodyParser::parseValue(ParentSpec &value) {
  Expected<LayoutSpec> parent = tokens.readLayout();
  if (!parent)
    return parent.takeError();
  value = *parent;
  return Error::success();
}

Error BodyParser::parseValue(Padding &value) {
  if (Error error = parseValue(value.interval))
    return error;
  if (Error error = expect(":+"))
    return error;
  return parseValue(value.amount);
}

/// Triton's layouts may span a cluster. Ours take those that span one block.
Error BodyParser::parseClusterField(StringRef name, const char *position) {
  if (name == "block" || name == "CGALayout") {
    Bases blocks;
    if (Error error = parseValue(blocks))
      return error;
    if (blocks.empty())
      return Error::success();
    return errorAt(position,
                   "expected {0} = [], got a layout over 2^{1} blocks; write "
                   "the layout of one block's tile, as multi-CTA layouts are "
                   "not supported",
                   name, blocks.size());
  }
  Dims values;
  if (Error error = parseValue(values))
    return error;
  clusterRank = values.size();
  if (name == "CTAOrder" || llvm::count(values, 1) == *clusterRank)
    return Error::success();
  return errorAt(position,
                 "expected only ones in {0}, got {1}; write the layout of one "
                 "block's tile, as multi-CTA layouts are not supported",
                 name, toString(values));
}

Error BodyParser::parseField(ArrayRef<Field> fields) {
  const char *position = tokens.getPosition();
  StringRef name = tokens.readKeyword().value_or("");
  const Field *field =
      llvm::find_if(fields, [&](const Field &f) { return f.name == name; });
  bool isCluster = llvm::is_contained<StringRef>(
      {"block", "CGALayout", "CTAsPerCGA", "CTASplitNum", "CTAOrder"}, name);
  if (field == fields.end() && !isCluster) {
    std::string names = llvm::join(
        llvm::map_range(fields, [](const Field &f) { return f.name; }), ", ");
    if (name.empty())
      return errorAt(position, "expected one of the fields {0}", names);
    return errorAt(position, "unknown field '{0}'; expected one of {1}", name,
                   names);
  }
  if (llvm::is_contained(seenFields, name))
    return errorAt(position, "expected '{0}' once, got it twice; drop one",
                   name);
  seenFields.push_back(name);
  if (Error error = expect("="))
    return error;
  if (isCluster)
    return parseClusterField(name, position);
  return std::visit([&](auto *value) { return parseValue(*value); },
                    field->value);
}

Error BodyParser::parseFields(ArrayRef<Field> fields) {
  const char *position = tokens.getPosition();
  if (Error error = parseList('{', '}', [&] { return parseField(fields); }))
    return error;
  for (const Field &field : fields)
    if (field.presence == Field::Required &&
        !llvm::is_contained(seenFields, field.name))
      return errorAt(position, "missing field '{0}'; add it", field.name);
  return Error::success();
}

Error BodyParser::parseAlignment(int64_t &alignment) {
  if (!tokens.consume(','))
    return Error::success();
  const char *position = tokens.getPosition();
  if (tokens.readKeyword() != "alignment")
    return errorAt(position, "expected 'alignment'");
  if (Error error = expect("="))
    return error;
  return parseValue(alignment);
}

Error BodyParser::parseNvmma(LayoutSpec &spec) {
  const char *position = tokens.getPosition();
  bool fp4Padded = false;
  SmallVector<Field> fields = getFields(spec);
  fields.push_back({"fp4Padded", &fp4Padded, Field::Optional});
  if (Error error = parseFields(fields))
    return error;
  if (fp4Padded)
    return errorAt(position, "expected fp4Padded = false, got true; 4-bit "
                             "elements are always packed, so drop the field");
  if (clusterRank && !llvm::is_contained(seenFields, "rank"))
    std::get<NvmmaSpec>(spec).rank = *clusterRank;
  return Error::success();
}

Error BodyParser::parseOldShared(LayoutSpec &spec) {
  const char *position = tokens.getPosition();
  bool forWgmma = false;
  SmallVector<Field> fields = getFields(spec);
  fields.push_back({"hasLeadingOffset", &forWgmma, Field::Optional});
  if (Error error = parseFields(fields))
    return error;
  if (!forWgmma)
    return Error::success();
  if (Error error = spec.verify())
    return errorAt(position, "{0}", llvm::toString(std::move(error)));

  auto [vec, perPhase, maxPhase, order] = std::get<SwizzledSpec>(spec);
  if (perPhase * maxPhase != 8 || maxPhase == 1 || order.empty())
    return errorAt(position,
                   "expected perPhase and maxPhase of 4 and 2, 2 and 4, or 1 "
                   "and 8 with hasLeadingOffset, got {0} and {1}; use "
                   "swizzled_shared for other swizzles",
                   perPhase, maxPhase);
  if (!llvm::is_sorted(order) && !llvm::is_sorted(llvm::reverse(order)))
    return errorAt(position,
                   "expected a rising or a falling order with "
                   "hasLeadingOffset; transpose the buffer to such an order");
  spec =
      NvmmaSpec{16 * maxPhase, order[0] == 0, 128 / vec, int64_t(order.size())};
  return Error::success();
}

Error BodyParser::parseContents(LayoutSpec &spec) {
  if (auto *cute = std::get_if<CuteSpec>(&spec)) {
    std::optional<std::string> text = tokens.readString();
    if (!text)
      return errorAt(tokens.getPosition(),
                     "expected a CuTe layout in double quotes");
    cute->text = *text;
    return Error::success();
  }
  if (spec.getIf<NvmmaSpec>())
    return parseNvmma(spec);
  if (auto *padded = std::get_if<PaddedSpec>(&spec)) {
    if (Error error = parseValue(padded->padding))
      return error;
    tokens.consume(',');
  }
  if (Error error = parseFields(getFields(spec)))
    return error;
  if (auto *linear = std::get_if<SharedLinearSpec>(&spec))
    return parseAlignment(linear->alignment);
  return Error::success();
}

/// Fills in what Triton up to 3.1 does not write.
Error BodyParser::addImpliedFields(LayoutSpec &spec,
                                   const char *position) const {
  auto *mma = std::get_if<MmaSpec>(&spec);
  if (mma && mma->versionMajor == 2 && mma->instrShape.empty())
    mma->instrShape =
        mma->warpsPerCTA.size() == 3 ? Dims{1, 16, 8} : Dims{16, 8};

  auto *operand = std::get_if<DotOperandSpec>(&spec);
  if (!operand || !(*operand->parent).getIf<MmaSpec>() ||
      llvm::is_contained(seenFields, "kWidth"))
    return Error::success();
  if (!elementBits)
    return errorAt(position, "missing field 'kWidth'; add it as 32 divided by "
                             "the element's bits, such as kWidth = 2 for f16");
  operand->kWidth = std::max(1u, 32 / *elementBits);
  return Error::success();
}

Expected<LayoutSpec> BodyParser::parse(StringRef kind,
                                       const char *kindPosition) {
  bool isOld = kind == kOldSharedName;
  if (isOld)
    kind = SwizzledSpec::kName;
  else if (kind == kOldMmaName)
    kind = MmaSpec::kName;
  SmallVector<LayoutSpec> kinds = getEachKind(LayoutSpec());
  LayoutSpec *spec = llvm::find_if(kinds, [&](const LayoutSpec &candidate) {
    return candidate.getName() == kind;
  });
  if (spec == kinds.end())
    return errorAt(
        kindPosition,
        "unknown layout kind '{0}'; expected one of {1} (linear and "
        "shared_linear can spell any other)",
        kind,
        llvm::join(llvm::map_range(
                       kinds, [](const LayoutSpec &s) { return s.getName(); }),
                   ", "));

  if (Error error = expect("<"))
    return error;
  if (Error error = isOld ? parseOldShared(*spec) : parseContents(*spec))
    return error;
  if (Error error = expect(">"))
    return error;
  if (Error error = addImpliedFields(*spec, kindPosition))
    return error;
  if (Error error = spec->verify())
    return errorAt(kindPosition, "{0}", llvm::toString(std::move(error)));
  return std::move(*spec);
}

Expected<LayoutSpec>
tile::parseLayoutBody(StringRef kind, const char *kindPosition,
                      LayoutTokens &tokens,
                      std::optional<unsigned> elementBits) {
  return BodyParser(tokens, elementBits).parse(kind, kindPosition);
}
