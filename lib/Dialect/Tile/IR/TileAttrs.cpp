//===- TileAttrs.cpp - Layout attributes ----------------------------------===//

#include "tile/Dialect/Tile/IR/TileAttrs.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Layout/LayoutGrammar.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tile;

using EmitError = llvm::function_ref<InFlightDiagnostic()>;

namespace {
/// Feeds MLIR's tokens to the grammar of layouts.
class AsmTokens : public LayoutTokens {
public:
  explicit AsmTokens(AsmParser &parser) : parser(parser) {}

  const char *getPosition() override {
    return parser.getCurrentLocation().getPointer();
  }

  bool consume(char punctuation) override {
    return succeeded(parseOptional(punctuation));
  }

  std::optional<int64_t> readInteger() override {
    APInt value;
    OptionalParseResult result = parser.parseOptionalInteger(value);
    if (!result.has_value())
      return std::nullopt;
    reported = failed(*result);
    return reported ? std::nullopt : value.trySExtValue();
  }

  std::optional<StringRef> readKeyword() override {
    StringRef keyword;
    if (parser.parseOptionalKeyword(&keyword))
      return std::nullopt;
    return keyword;
  }

  std::optional<std::string> readString() override {
    std::string text;
    if (parser.parseOptionalString(&text))
      return std::nullopt;
    return text;
  }

  Expected<LayoutSpec> readLayout() override;

  /// Whether MLIR's parser has emitted an error of its own.
  bool hasReported() const { return reported; }

private:
  ParseResult parseOptional(char punctuation);

  AsmParser &parser;
  bool reported = false;
};
} // namespace

ParseResult AsmTokens::parseOptional(char punctuation) {
  switch (punctuation) {
  case '<':
    return parser.parseOptionalLess();
  case '>':
    return parser.parseOptionalGreater();
  case '{':
    return parser.parseOptionalLBrace();
  case '}':
    return parser.parseOptionalRBrace();
  case '[':
    return parser.parseOptionalLSquare();
  case ']':
    return parser.parseOptionalRSquare();
  case ',':
    return parser.parseOptionalComma();
  case '=':
    return parser.parseOptionalEqual();
  case ':':
    return parser.parseOptionalColon();
  case '+':
    return parser.parseOptionalPlus();
  default:
    llvm_unreachable("not in the grammar of layouts");
  }
}

Expected<LayoutSpec> AsmTokens::readLayout() {
  const char *position = getPosition();
  // MLIR's parser recurses without a limit, and has no place to keep one.
  static thread_local unsigned depth = 0;
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > kMaxLayoutNesting)
    return llvm::make_error<LayoutTextError>(
        position, "expected layouts nested at most " +
                      Twine(kMaxLayoutNesting) + " deep, got more");
  Attribute parent;
  reported = failed(parser.parseAttribute(parent));
  if (const LayoutSpec *spec = getLayoutSpec(parent))
    return *spec;
  return llvm::make_error<LayoutTextError>(
      position, "expected a layout such as #tile.blocked<{...}> as the parent");
}

static Attribute parseLayoutAttr(AsmParser &parser, StringRef kind) {
  AsmTokens tokens(parser);
  Expected<LayoutSpec> spec =
      parseLayoutBody(kind, parser.getNameLoc().getPointer(), tokens);
  if (spec)
    return getLayoutAttr(parser.getContext(), *spec);
  llvm::handleAllErrors(spec.takeError(), [&](const LayoutTextError &error) {
    if (!tokens.hasReported())
      parser.emitError(SMLoc::getFromPointer(error.getPosition()),
                       error.message());
  });
  return {};
}

static void printLayoutAttr(AsmPrinter &printer, LayoutAttr layout) {
  printLayoutBody(
      layout.getSpec(), printer.getStream(), [&](const LayoutSpec &parent) {
        printer.printAttribute(getLayoutAttr(layout.getContext(), parent));
      });
}

static OpAsmAliasResult printAlias(raw_ostream &os, StringRef alias) {
  os << alias;
  return alias.empty() ? OpAsmAliasResult::NoAlias
                       : OpAsmAliasResult::FinalAlias;
}

static LogicalResult report(EmitError emitError, Error error) {
  if (!error)
    return success();
  std::string message = llvm::toString(std::move(error));
  return emitError() << message;
}

static LogicalResult verifyLayoutAttr(EmitError emitError,
                                      const LayoutSpec &spec, StringRef kind) {
  if (spec.getName() != kind)
    return emitError() << "expected the fields of " << kind << ", got those of "
                       << spec.getName();
  return report(emitError, spec.verify());
}

static LogicalResult verifyTileLayout(EmitError emitError, Attribute layout,
                                      ArrayRef<int64_t> shape) {
  return report(emitError, getThreadLayout(layout, shape).takeError());
}

#include "tile/Dialect/Tile/IR/TileLayoutAttr.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/Tile/IR/TileAttrs.cpp.inc"

void TileDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tile/Dialect/Tile/IR/TileAttrs.cpp.inc"
      >();
}
