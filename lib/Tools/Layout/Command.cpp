//===- Command.cpp - What tile-layout's commands share --------------------===//

#include "Command.h"

#include "tile/Layout/CuteText.h"
#include "tile/Tools/Support/Output.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace tile;
using namespace tile::detail;

Expected<std::string> detail::readTextFile(StringRef path) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  Expected<std::string> text = toPlainText((*file)->getBuffer());
  if (!text)
    return makeError("cannot read '{0}': {1}", getFileName(path),
                     llvm::toString(text.takeError()));
  return llvm::json::isUTF8(*text) ? std::move(*text)
                                   : llvm::json::fixUTF8(*text);
}

void LayoutOptions::addTypeOptions(CommandLine &commandLine) {
  commandLine.addString("--shape", "RxC", "The extents of the tile", shape);
  commandLine.addString("--dtype", "TYPE", "The element type; f16 by default",
                        dtype);
}

void LayoutOptions::addTileOptions(CommandLine &commandLine) {
  addTypeOptions(commandLine);
  commandLine.addString("--values", "LAYOUT",
                        "CuTe text is the thread layout of make_tiled_copy, "
                        "and this is its value layout, such as 1x8",
                        values);
}

void LayoutOptions::addTargetOption(CommandLine &commandLine) {
  commandLine.addString("--target", "GPU",
                        "sm_80, sm_86, sm_89 or sm_90a, the default", target);
}

void LayoutOptions::addPitchOption(CommandLine &commandLine) {
  commandLine.addInteger("--pitch", "BYTES",
                         "The distance between rows of a cp.async's source; a "
                         "large power of two by default",
                         pitch, 1);
}

Expected<std::optional<TileShape>> LayoutOptions::getShape() const {
  if (shape.empty())
    return std::nullopt;
  return parsePlaced(parseShape, "--shape", shape);
}

Expected<Dtype>
LayoutOptions::getDtype(const std::optional<Dtype> &first,
                        const std::optional<Dtype> &second) const {
  if (!dtype.empty())
    return parsePlaced(parseDtype, "--dtype", dtype);
  if (first && second && first->bits != second->bits)
    return makeError(
        "expected layouts for elements of one width, got {0} and {1} bits; "
        "choose with --dtype",
        first->bits, second->bits);
  return first.value_or(second.value_or(Dtype()));
}

Expected<AnyLayout>
LayoutOptions::readLayout(StringRef name, StringRef text, Role role,
                          std::optional<TileShape> fallback) const {
  LayoutContext context;
  if (Error error = getShape().moveInto(context.shape))
    return error;
  if (!context.shape)
    context.shape = std::move(fallback);
  context.warpSize = warpSize;
  if (!dtype.empty()) {
    Expected<Dtype> named = getDtype();
    if (!named)
      return named.takeError();
    context.elementBits = named->bits;
  }
  if (role != Role::Buffer) {
    context.isThreadValue = isThreadValue || role == Role::Threads;
    if (!values.empty())
      if (Error error = parsePlaced(parseCuteOrShape, "--values", values)
                            .moveInto(context.values))
        return error;
  }

  std::string piped;
  if (text == "-") {
    if (Error error = readTextFile(text).moveInto(piped))
      return error;
    name = getFileName(std::exchange(text, piped));
  }
  Expected<AnyLayout> layout = tile::readLayout(text, context);
  if (!layout && piped.empty() && llvm::sys::fs::is_regular_file(text)) {
    llvm::consumeError(layout.takeError());
    return makeError("expected {0} to be a layout, got the file '{1}'; write - "
                     "and pipe it in, or list a dump with show -i",
                     name, text);
  }
  if (!layout)
    return placeError(layout.takeError(), name, text);
  if (role == Role::Threads && !layout->threads)
    return makeError("expected {0} to be a layout of threads, got one of a "
                     "buffer",
                     name);
  if (role == Role::Buffer && layout->threads)
    return makeError("expected {0} to be a layout of a buffer, got one of "
                     "threads",
                     name);
  if (role == Role::Buffer && !layout->buffer)
    return makeError("{0}", layout->refusal);
  return layout;
}

Error LayoutOptions::print(
    const Document &document,
    function_ref<void(llvm::raw_ostream &)> printJson) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  os.SetBuffered();
  if (format == "json") {
    printJson(os);
  } else if (format == "html") {
    printHtml(document, os);
  } else if (format == "svg") {
    if (Error error = printSvg(document, os))
      return error;
  } else {
    using llvm::sys::Process;
    bool isTerminal = output == "-" && Process::StandardOutIsDisplayed();
    bool wantsColours = isTerminal && Process::StandardOutHasColors() &&
                        Process::GetEnv("NO_COLOR").value_or("").empty();
    printText(document, os,
              {colour == "auto" ? wantsColours : colour == "always",
               isTerminal ? Process::StandardOutColumns() : 0});
  }
  os.flush();
  return writeFiles(
      OutputFile{output, [&](llvm::raw_ostream &file) { file << text; }});
}

Error LayoutOptions::print(Expected<Explanation> answer) const {
  if (!answer)
    return answer.takeError();
  return print(answer->document, [&](llvm::raw_ostream &os) {
    os << llvm::json::Value(std::move(answer->json)) << "\n";
  });
}
