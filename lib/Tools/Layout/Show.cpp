//===- Show.cpp - tile-layout show ----------------------------------------===//

#include "tile/Explain/Show.h"

#include "Command.h"
#include "tile/Explain/TritonDump.h"
#include "tile/Layout/LayoutText.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace tile;
using namespace tile::detail;
namespace json = llvm::json;
using Role = LayoutOptions::Role;

static Error show(const LayoutOptions &options, ShowRequest request) {
  if (!options.element.empty())
    if (Error error = parsePlaced(parseIntegers, "--element", options.element)
                          .moveInto(request.element))
      return error;
  if (options.thread >= 0)
    request.thread = options.thread;
  bool asks = request.element || request.thread;
  request.wantsPicture =
      options.format != "json" && !(asks && options.format == "text");
  return options.print(explainLayout(request));
}

static Error showOperands(const LayoutOptions &options, Operands operands) {
  ShowRequest request;
  if (Error error =
          options
              .readLayout("LAYOUT", operands[0],
                          operands.size() > 1 ? Role::Threads : Role::ByOptions)
              .moveInto(request.layout))
    return error;
  std::optional<Dtype> ofBuffer;
  if (operands.size() > 1) {
    Expected<AnyLayout> buffer = options.readLayout(
        "BUFFER", operands[1], Role::Buffer, request.layout.shape);
    if (!buffer)
      return buffer.takeError();
    if (buffer->buffer->getShape() != request.layout.shape)
      return makeError("expected BUFFER to have the tile's {0}",
                       countOf(request.layout.shape.getRank(), "dimension"));
    request.buffer = buffer->buffer;
    ofBuffer = buffer->dtype;
  }
  if (Error error = options.getDtype(request.layout.dtype, ofBuffer)
                        .moveInto(request.dtype))
    return error;
  return show(options, request);
}

/// A type of unknown width is drawn as if it took a byte.
static Dtype getDtype(const DumpedType &type) {
  std::optional<Dtype> known = llvm::expectedToOptional(parseDtype(type.dtype));
  return {type.dtype.str(), known ? known->bits : 8};
}

static json::Object getEntryJson(const DumpedType &type) {
  json::Object entry =
      type.layout ? getLayoutJson(*type.layout, getDtype(type))
                  : json::Object{{"bases", nullptr}, {"error", type.refusal}};
  entry["shape"] = json::Array(type.shape);
  entry["dtype"] = type.dtype;
  entry["type"] = type.text;
  entry["line"] = type.line;
  return entry;
}

static Error listTypes(const LayoutOptions &options,
                       ArrayRef<DumpedType> types) {
  Document document = {formatv("{0} with a layout in {1}",
                               countOf(int64_t(types.size()), "type"),
                               getFileName(options.input))};
  Document::Table table = {{"entry", "line", "type", "what it is"}};
  json::Array entries;
  for (auto [index, type] : llvm::enumerate(types)) {
    entries.push_back(getEntryJson(type));
    table.rows.push_back({std::to_string(index), std::to_string(type.line),
                          type.text.str(),
                          type.layout ? summarize(*type.layout, getDtype(type))
                                      : "Skipped: " + type.refusal + "."});
    if (!type.layout && options.format == "json")
      llvm::errs() << makePrintable(
          formatv("{0}:{1}: warning: no bases for {2}: {3}\n",
                  getFileName(options.input), type.line, type.text,
                  type.refusal)
              .str());
  }
  if (!types.empty()) {
    document.addTable(std::move(table));
    document.addParagraph("--entry N draws and translates one of them.");
  }
  return options.print(document, [&](llvm::raw_ostream &os) {
    os << json::Value(std::move(entries)) << "\n";
  });
}

static Error showDump(const LayoutOptions &options) {
  Expected<std::string> dump = readTextFile(options.input);
  if (!dump)
    return dump.takeError();
  Expected<std::vector<DumpedType>> types =
      parsePlaced(readDumpedTypes, getFileName(options.input), *dump);
  if (!types)
    return types.takeError();
  llvm::SmallPtrSet<const char *, 4> faults;
  for (const DumpedType &type : *types) {
    if (!type.fault || !faults.insert(type.fault).second)
      continue;
    // The other types are still shown, so this is no error.
    std::string placed = llvm::toString(
        placeError(llvm::make_error<LayoutTextError>(type.fault, type.refusal),
                   getFileName(options.input), *dump));
    auto [place, text] = StringRef(placed).split(": error: ");
    llvm::errs() << makePrintable((place + ": note: " + text + "\n").str());
  }
  if (options.entry < 0) {
    if (!options.element.empty() || options.thread >= 0)
      return makeError("--element and --thread ask about one type; choose it "
                       "with --entry");
    return listTypes(options, *types);
  }
  if (size_t(options.entry) >= types->size())
    return makeError("expected --entry below {0}, got {1}", types->size(),
                     options.entry);
  const DumpedType &type = (*types)[options.entry];
  if (!type.layout)
    return makeError("cannot show {0}: {1}", type.text, type.refusal);
  return show(options, {*type.layout, getDtype(type)});
}

static Error run(const LayoutOptions &options, Operands operands) {
  if (options.input.empty() == operands.empty())
    return makeError("expected either a layout or -i FILE");
  return operands.empty() ? showDump(options) : showOperands(options, operands);
}

static void addOptions(CommandLine &commandLine, LayoutOptions &options) {
  options.addTileOptions(commandLine);
  commandLine.addFlag("--tv",
                      "CuTe text takes (thread, value) to a column-major "
                      "index. Without this or --values it lays out a buffer",
                      options.isThreadValue);
  commandLine.addOption("--warp-size", "32|64",
                        "The lanes of a warp, for CuTe text",
                        [&](StringRef value) -> Error {
                          if (value != "32" && value != "64")
                            return makeError("expected 32 or 64");
                          options.warpSize = value == "32" ? 32 : 64;
                          return Error::success();
                        });
  commandLine.addString("--element", "R,C",
                        "Say who holds this element, or where it lies",
                        options.element);
  commandLine.addInteger("--thread", "T", "Say what this thread holds",
                         options.thread);
  commandLine.addString("-i", "FILE",
                        "List the types of a Triton dump or a kernel",
                        options.input);
  commandLine.addInteger("--entry", "N", "Show one type of that list",
                         options.entry);
}

Command detail::getShowCommand() {
  return {"show",
          R"(
Usage: tile-layout show LAYOUT [BUFFER] --shape RxC [options]
       tile-layout show -i FILE [options]

Draws a layout, and gives it in our notation, Triton's and CuTe's. A thread
layout's elements get their addresses from the layout BUFFER.
)",
          R"(
  tile-layout show '#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4],
      warpsPerCTA = [2, 1], order = [1, 0]}>' --shape 16x16 --element 3,5
  tile-layout show 'Sw<3,3,3> o (8,64):(64,1)' --shape 64x64 --format html -o a.html
  tile-layout show '((4,8),(2,2,2)):((32,1),(16,8,128))' --tv --shape 16x16
  tile-layout show -i dump.ttgir --entry 3
)",    0, 2, addOptions, run};
}
