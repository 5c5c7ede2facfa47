//===- CuteSyntax.cpp - The syntax tree of CuTe text ----------------------===//

#include "CuteSyntax.h"

#include "tile/Layout/LayoutText.h"
#include "tile/Layout/PlainText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace tile;
using namespace tile::detail;

constexpr unsigned kMaxDepth = 32;
constexpr unsigned kMaxTerms = 1024;

namespace {

class Parser {
public:
  Parser(StringRef text, CuteIntegers &style) : rest(text), style(style) {}

  Expected<CuteTerm> parseAll();

private:
  Expected<CuteTerm> parseComposition();
  Expected<CuteTerm> parseLayout();
  Expected<CuteTerm> parsePrimary();
  Expected<CuteTerm> parseInteger();
  Expected<CuteTerm> parseNamed();
  Expected<CuteTerm> parsePointer();
  Expected<CuteTerm> parsePrintedSwizzle();
  Error parseList(StringRef close, CuteTerm &term);

  /// Skips spaces and comments, and returns where the next token starts.
  const char *getPosition() {
    for (rest = dropSpaces(rest); rest.starts_with("//");
         rest = dropSpaces(rest))
      rest = rest.substr(rest.find('\n'));
    return rest.data();
  }
  bool peek(StringRef token) {
    getPosition();
    return rest.starts_with(token);
  }
  bool consume(StringRef token) {
    getPosition();
    return rest.consume_front(token);
  }
  StringRef readName();
  Error fail(const Twine &message) {
    return llvm::make_error<LayoutTextError>(getPosition(), message);
  }

  StringRef rest;
  CuteIntegers &style;
  unsigned depth = 0;
  unsigned numTerms = 0;
};

} // namespace

StringRef Parser::readName() {
  StringRef name =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(name.size());
  return name;
}

Expected<CuteTerm> Parser::parseAll() {
  // A declaration may have been pasted whole.
  getPosition();
  StringRef value = rest.drop_while([](char c) {
    return llvm::isAlnum(c) || llvm::isSpace(c) || c == '_' || c == '.';
  });
  if (value.consume_front("="))
    rest = value;
  // So may a type in the IR of CuTe's Python dialect.
  bool isType =
      consume("!cute.layout<\"") || consume("!cute.composed_layout<\"");
  Expected<CuteTerm> term = parseComposition();
  if (!term)
    return term;
  if (isType && !consume("\">"))
    return fail("expected '\">'");
  if (!consume(";"))
    consume(":");
  if (getPosition() != rest.end())
    return fail("expected the end of the layout");
  return term;
}

Expected<CuteTerm> Parser::parseComposition() {
  CuteTerm composition = {CuteTerm::Composition, getPosition()};
  do {
    Expected<CuteTerm> term = parseLayout();
    if (!term)
      return term;
    composition.items.push_back(std::move(*term));
    // A tensor's swizzled pointer prints as `Sw<3,4,3>_smem_ptr[16b](...)`.
  } while (
      consume("o") || consume("∘") ||
      (composition.items.back().kind == CuteTerm::Swizzle && consume("_")));
  if (composition.items.size() == 1)
    return std::move(composition.items.front());
  return composition;
}

Expected<CuteTerm> Parser::parseLayout() {
  Expected<CuteTerm> shape = parsePrimary();
  // A printed tensor ends in a colon.
  if (!shape || (shape->kind == CuteTerm::Layout) || !consume(":"))
    return shape;
  Expected<CuteTerm> strides = parsePrimary();
  if (!strides)
    return strides;
  return CuteTerm{CuteTerm::Layout, shape->position, 0, {*shape, *strides}};
}

Error Parser::parseList(StringRef close, CuteTerm &term) {
  if (++depth > kMaxDepth)
    return fail(formatv("expected at most {0} levels of brackets", kMaxDepth));
  do {
    // Python writes a tuple of one as `(4,)`.
    if (!term.items.empty() && peek(close))
      break;
    if (term.kind == CuteTerm::Layout && term.items.size() == 1 &&
        consume("stride") && !consume("="))
      return fail("expected '='");
    Expected<CuteTerm> item = parseComposition();
    if (!item)
      return item.takeError();
    term.items.push_back(std::move(*item));
  } while (consume(","));
  --depth;
  return consume(close) ? Error::success()
                        : fail("expected ',' or '" + close + "'");
}

Expected<CuteTerm> Parser::parsePrimary() {
  CuteTerm tuple = {CuteTerm::Tuple, getPosition()};
  if (++numTerms > kMaxTerms)
    return fail(
        formatv("expected at most {0} numbers and brackets", kMaxTerms));
  if (consume("(")) {
    if (Error error = parseList(")", tuple))
      return error;
    return tuple;
  }
  if (peek("?"))
    return fail("'?' is an integer known only at run time; write its value");
  if (peek("SW_"))
    return parsePrintedSwizzle();
  if (!consume("cute::"))
    consume("cute.");
  StringRef digits = rest;
  digits.consume_front("_");
  digits.consume_front("-");
  bool isInteger = !digits.empty() && llvm::isDigit(digits.front());
  Expected<CuteTerm> term = isInteger ? parseInteger() : parseNamed();
  consume("{}");
  return term;
}

Expected<CuteTerm> Parser::parseInteger() {
  CuteTerm term = {CuteTerm::Integer, getPosition()};
  if (!rest.consume_front("_"))
    style = CuteIntegers::Plain;
  constexpr int64_t kLimit = bit(kMaxCuteBits);
  if (rest.consumeInteger(10, term.value) || term.value > kLimit ||
      term.value < -kLimit)
    return errorAt(term.position, "expected an integer of at most 2^{0}",
                   kMaxCuteBits);
  if (rest.starts_with('@'))
    return errorAt(term.position,
                   "expected an integer, got a basis stride, which gives "
                   "coordinates; write the layout of the offsets");
  return term;
}

/// Parses pycute's `SW_3_4_3`.
Expected<CuteTerm> Parser::parsePrintedSwizzle() {
  CuteTerm swizzle = {CuteTerm::Swizzle, getPosition()};
  for (consume("SW"); swizzle.items.size() < 3 && rest.starts_with('_');) {
    Expected<CuteTerm> field = parseInteger();
    if (!field)
      return field;
    swizzle.items.push_back(*field);
  }
  return swizzle;
}

/// Parses the `[16b](address)` or `<16>` after the name of a pointer.
Expected<CuteTerm> Parser::parsePointer() {
  CuteTerm term = {CuteTerm::Pointer, getPosition()};
  if (!(consume("[") || consume("<")) || rest.consumeInteger(10, term.value) ||
      !(consume("b]") || consume(">")) || !llvm::isPowerOf2_64(term.value) ||
      term.value > 128)
    return errorAt(term.position,
                   "expected the width of an element, such as [16b]");
  if (consume("(")) {
    getPosition();
    readName();
    if (!consume(")"))
      return fail("expected ')' after the pointer's address");
  }
  return term;
}

static std::optional<CuteTerm::Kind> getKind(StringRef name) {
  return llvm::StringSwitch<std::optional<CuteTerm::Kind>>(name)
      .Cases({"Int", "C"}, CuteTerm::Integer)
      .Cases({"Shape", "Stride", "Step", "Tile", "tuple", "make_shape",
              "make_stride", "make_step", "make_tile", "make_tuple"},
             CuteTerm::Tuple)
      .Cases({"Layout", "make_layout"}, CuteTerm::Layout)
      .Cases({"Sw", "S", "Swizzle", "make_swizzle"}, CuteTerm::Swizzle)
      .Cases(
          {"ComposedLayout", "composition", "make_composed_layout", "decltype"},
          CuteTerm::Composition)
      .Cases({"smem_ptr", "gmem_ptr", "rmem_ptr", "ptr", "subptr",
              "smem_ptr_flag_bits"},
             CuteTerm::Pointer)
      .Cases({"_", "X", "Underscore", "None"}, CuteTerm::Underscore)
      .Cases({"LayoutRight", "GenRowMajor"}, CuteTerm::RowMajor)
      .Cases({"LayoutLeft", "GenColMajor"}, CuteTerm::ColumnMajor)
      .Default(std::nullopt);
}

Expected<CuteTerm> Parser::parseNamed() {
  const char *position = getPosition();
  StringRef name = readName();
  std::optional<CuteTerm::Kind> kind = getKind(name);
  if (name.empty())
    return errorAt(position, "expected an integer, '(' or a CuTe type");
  if (!kind)
    return errorAt(position,
                   "unknown name '{0}'; write out the value that it stands for",
                   name);
  if (*kind == CuteTerm::Pointer)
    return parsePointer();
  CuteTerm term = {*kind, position};
  if (*kind > CuteTerm::Pointer)
    return term;

  bool isCall = consume("(");
  if (!isCall && !consume("<"))
    return fail("expected '<' or '(' after '" + name + "'");
  CuteIntegers outerStyle = style;
  if (Error error = parseList(isCall ? ")" : ">", term))
    return error;
  if (*kind == CuteTerm::Integer || *kind == CuteTerm::Swizzle)
    style = outerStyle;
  if (*kind == CuteTerm::Integer &&
      (term.items.size() != 1 || term.items[0].kind != CuteTerm::Integer))
    return errorAt(position, "expected one integer");
  if (term.items.size() == 1 &&
      (*kind == CuteTerm::Integer || *kind == CuteTerm::Composition))
    return std::move(term.items.front());
  return term;
}

Expected<CuteTerm> detail::parseCuteTerm(StringRef text, CuteIntegers &style) {
  return Parser(text, style).parseAll();
}
