//===- DocumentScreen.cpp - Keeps the server within the limits ------------===//

#include "DocumentScreen.h"

#include "mlir/IR/DialectImplementation.h"
#include "tile/Compiler/Source.h"
#include "tile/Tools/Opt/Dialects.h"
#include "tile/Tools/Support/Input.h"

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

/// What `screenSource` makes of a file.
struct Screening {
  std::string bytes;
  /// Empty if it passed.
  std::string refusal;
  unsigned line = 1;
};
} // namespace

static Screening screen(std::unique_ptr<llvm::MemoryBuffer> file,
                        MLIRContext &context) {
  Screening result;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) {
    result.refusal = error.str();
    result.line =
        std::max(cast<FileLineColLoc>(error.getLocation()).getLine(), 1u);
  });
  llvm::SourceMgr sources;
  if (auto bytes = screenSource(std::move(file), sources, context);
      succeeded(bytes))
    result.bytes = bytes->getBuffer();
  return result;
}

/// `text` as the parser is to get it, or what stands in for it.
static std::string screenText(const std::string &text) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  Screening result = screen(llvm::MemoryBuffer::getMemBuffer(text), context);
  if (result.refusal.empty())
    return std::move(result.bytes);
  return formatv("{0}#refused = #{1}<{2}>", std::string(result.line - 1, '\n'),
                 RefusalDialect::getDialectNamespace(),
                 Attribute(StringAttr::get(&context, result.refusal)));
}

/// The server reads the file at `uri` itself. If it should not, the reason is
/// added to the name, which the server then quotes as one that it cannot open.
static void screenBytecodeFile(json::Value &uri) {
  llvm::lsp::URIForFile file;
  json::Path::Root root;
  if (!fromJSON(uri, file, root))
    return;
  DialectRegistry registry;
  registerOptDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  auto bytes = readFile(file.file());
  std::string refusal = bytes ? screen(std::move(*bytes), context).refusal
                              : toString(bytes.takeError());
  if (!refusal.empty())
    uri = file.uri().str() + ": " +
          (json::isUTF8(refusal) ? refusal : json::fixUTF8(refusal));
}

/// Follows `message` in `texts`, by URI, and gives it the whole screened text
/// of its document. What is malformed is left for the server to report.
static void screenMessage(json::Object &message,
                          llvm::StringMap<std::string> &texts) {
  json::Object *parameters = message.getObject("params");
  if (parameters && message.getString("method") == "mlir/convertFromBytecode")
    return screenBytecodeFile((*parameters)["uri"]);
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
