//===- DocumentScreen.cpp - Keeps the server within the limits ------------===//

#include "DocumentScreen.h"

#include "mlir/IR/DialectImplementation.h"
#include "tile/Compiler/Source.h"

#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace tile;
namespace json = llvm::json;
using llvm::lsp::JSONStreamStyle;

namespace {
/// Parses `#tile_refusal<"why">` to the error "why".
struct RefusalDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RefusalDialect)

  explicit RefusalDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<RefusalDialect>()) {
  }

  static StringRef getDialectNamespace() { return "tile_refusal"; }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const final {
    std::string reason;
    if (succeeded(parser.parseString(&reason)))
      parser.emitError(parser.getNameLoc(), reason);
    return {};
  }
};
} // namespace

/// `text`, or what stands in for it.
static std::string screenText(const std::string &text) {
  std::string screened;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) {
    auto place = dyn_cast<FileLineColLoc>(error.getLocation());
    screened.assign(place ? place.getLine() - 1 : 0, '\n');
    llvm::raw_string_ostream(screened)
        << "#refused = #" << RefusalDialect::getDialectNamespace() << '<'
        << StringAttr::get(&context, error.str()) << '>';
  });
  llvm::SourceMgr sources;
  FailureOr<llvm::MemoryBufferRef> plain = screenSource(
      llvm::MemoryBuffer::getMemBuffer(text, "the document"), sources, context);
  return succeeded(plain) ? plain->getBuffer().str() : screened;
}

/// Follows `message` in `texts`, by URI, and gives it the whole screened text
/// of its document. What is malformed is left for the server to report.
static void screenMessage(json::Object &message,
                          llvm::StringMap<std::string> &texts) {
  json::Object *parameters = message.getObject("params");
  json::Object *document =
      parameters ? parameters->getObject("textDocument") : nullptr;
  std::optional<StringRef> uri =
      document ? document->getString("uri") : std::nullopt;
  if (!uri)
    return;
  if (message.getString("method") == "textDocument/didClose") {
    texts.erase(*uri);
  } else if (std::optional<StringRef> text = document->getString("text")) {
    (*document)["text"] = screenText(texts[*uri] = *text);
  } else if (json::Value *edits = parameters->get("contentChanges")) {
    std::vector<llvm::lsp::TextDocumentContentChangeEvent> changes;
    json::Path::Root root;
    if (fromJSON(*edits, changes, root) &&
        succeeded(llvm::lsp::TextDocumentContentChangeEvent::applyTo(
            changes, texts[*uri])))
      *edits = json::Array{json::Object{{"text", screenText(texts[*uri])}}};
  }
}

static void forwardMessages(std::FILE *from, int to, JSONStreamStyle style) {
  llvm::lsp::JSONTransportInputOverFile input(from, style);
  llvm::raw_fd_ostream output(to, /*shouldClose=*/true);
  llvm::StringMap<std::string> texts;
  while (!input.isEndOfInput() && !input.hasError()) {
    std::string text;
    if (failed(input.readMessage(text)))
      continue;
    if (auto message = expectedToOptional(json::parse(text));
        message && message->getAsObject()) {
      screenMessage(*message->getAsObject(), texts);
      text = formatv("{0}", *message);
    }
    if (style == JSONStreamStyle::Delimited)
      output << text << (input.isEndOfInput() ? "\n" : "\n// -----\n");
    else
      output << "Content-Length: " << text.size() << "\r\n\r\n" << text;
    output.flush();
  }
}

Error tile::screenStandardInput(JSONStreamStyle style,
                                DialectRegistry &registry) {
  std::FILE *editor = fdopen(dup(STDIN_FILENO), "rb");
  int ends[2];
  if (!editor || pipe(ends) != 0 || dup2(ends[0], STDIN_FILENO) < 0)
    return makeError("cannot read standard input: {0}; let an editor start the "
                     "server",
                     llvm::errnoAsErrorCode().message());
  close(ends[0]);
  registry.insert<RefusalDialect>();
  // It may still wait for the editor when the server is told to exit.
  std::thread(forwardMessages, editor, ends[1], style).detach();
  return Error::success();
}
