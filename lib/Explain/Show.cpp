//===- Show.cpp - What a layout means -------------------------------------===//

#include "tile/Explain/Show.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/LayoutText.h"

using namespace tile;
namespace json = llvm::json;

/// The most holders or registers that an answer lists, as a logarithm.
constexpr unsigned kMaxListedBits = 16;

using NamedMatrix = std::pair<StringRef, BitMatrix>;

static SmallVector<NamedMatrix, 3> getMatrices(const AnyLayout &layout) {
  if (layout.threads)
    return {{"register", layout.threads->registers},
            {"lane", layout.threads->lanes},
            {"warp", layout.threads->warps}};
  if (layout.buffer)
    return {{"offset", layout.buffer->getOffsets()}};
  return {};
}

/// The shape that the matrices of `layout` are packed for.
static const TileShape &getStageShape(const AnyLayout &layout) {
  return layout.buffer ? layout.buffer->getShape() : layout.shape;
}

static int64_t getBytes(const SharedLayout &buffer, const Dtype &dtype) {
  return llvm::divideCeilSigned(buffer.getSize() * dtype.bits, 8);
}

json::Value tile::getBasesJson(const AnyLayout &layout) {
  json::Object bases;
  for (const auto &[name, matrix] : getMatrices(layout)) {
    json::Array columns;
    for (const Dims &column : toBases(matrix, getStageShape(layout)))
      columns.push_back(json::Array(column));
    bases[name] = std::move(columns);
  }
  return bases.empty() ? json::Value(nullptr) : json::Value(std::move(bases));
}

/// `swizzle` over bytes, unless it reorders the elements within one.
static std::optional<std::string>
printOverBytes(CuteSwizzle swizzle, std::optional<unsigned> elementBits) {
  if (!elementBits)
    return std::nullopt;
  swizzle.base += int(llvm::Log2_32(*elementBits)) - 3;
  return swizzle.base < 0 ? std::nullopt : std::optional(swizzle.str());
}

std::string tile::describeUnit(CuteSwizzle swizzle,
                               std::optional<unsigned> elementBits) {
  std::string text = swizzle.str() + " counts elements";
  if (!elementBits)
    return text + ", not bytes.";
  text += formatv(" of {0} bits", *elementBits);
  if (std::optional<std::string> bytes = printOverBytes(swizzle, elementBits))
    text += "; over bytes it is " + *bytes;
  return text + ".";
}

json::Value tile::getSwizzleJson(CuteSwizzle swizzle,
                                 std::optional<unsigned> elementBits) {
  if (swizzle.isIdentity())
    return nullptr;
  return json::Object{{"elements", swizzle.str()},
                      {"bytes", printOverBytes(swizzle, elementBits)}};
}

static Expected<SwizzledLayout> toCute(const AnyLayout &layout) {
  if (layout.threads)
    return toCuteLayout(*layout.threads);
  if (layout.buffer)
    return toCuteLayout(*layout.buffer);
  return *layout.cute;
}

/// The swizzle in the CuTe form of `layout`; the identity if there is none.
static CuteSwizzle getSwizzle(const AnyLayout &layout) {
  return llvm::expectedToOptional(toCute(layout))
      .value_or(SwizzledLayout())
      .swizzle;
}

namespace {
struct Notation {
  StringRef name;
  std::optional<std::string> text;
  /// Why there is no text.
  std::string refusal;
};
} // namespace

static Notation getTritonNotation(const LayoutSpec &spec,
                                  const TileShape &shape) {
  if (shape.hasExcess())
    return {"triton", {}, "Triton's extents are powers of two"};
  std::string text = printLayout(spec);
  constexpr StringRef kOurs = "#tile.";
  for (size_t at; (at = text.find(kOurs)) != std::string::npos;)
    text.replace(at, kOurs.size(), "#ttg.");
  return {"triton", text};
}

static SmallVector<Notation, 3> getNotations(const AnyLayout &layout,
                                             const Dtype &dtype) {
  if (!layout.threads && !layout.buffer)
    return {{"cute", layout.cute->str()}};
  LayoutSpec spec = layout.spec && !layout.spec->getIf<CuteSpec>()
                        ? *layout.spec
                    : layout.threads ? toSpec(*layout.threads)
                                     : toSpec(*layout.buffer, dtype.bits);
  Notation cute = {"cute"};
  if (Expected<SwizzledLayout> found = toCute(layout))
    cute.text = found->str();
  else
    cute.refusal = llvm::toString(found.takeError());
  return {{"tile", printLayout(spec)},
          getTritonNotation(spec, getStageShape(layout)),
          cute};
}

json::Object tile::getLayoutJson(const AnyLayout &layout, const Dtype &dtype) {
  json::Object notations;
  for (const Notation &notation : getNotations(layout, dtype))
    notations[notation.name] = notation.text;
  json::Object object{{"shape", json::Array(layout.shape.getExtents())},
                      {"dtype", dtype.name},
                      {"bases", getBasesJson(layout)},
                      {"notations", std::move(notations)}};
  if (!layout.threads)
    object["swizzle"] = getSwizzleJson(getSwizzle(layout), dtype.bits);
  if (layout.threads) {
    object["threads"] = layout.threads->getNumThreads();
    object["registers"] = int64_t(bit(layout.threads->registers.size()));
  } else if (layout.buffer) {
    object["stage_shape"] = json::Array(getStageShape(layout).getExtents());
    object["stage_bytes"] = getBytes(*layout.buffer, dtype);
    json::Array padding;
    for (Padding gap : layout.buffer->getPadding())
      padding.push_back(
          json::Object{{"interval", gap.interval}, {"amount", gap.amount}});
    object["padding"] = std::move(padding);
  }
  return object;
}

std::string tile::summarize(const AnyLayout &layout, const Dtype &dtype) {
  if (const std::optional<ThreadLayout> &threads = layout.threads) {
    std::string text =
        formatv("{0} of {1} lanes, {2} a thread",
                countOf(threads->getNumWarps(), "warp"), threads->getWarpSize(),
                countOf(int64_t(bit(threads->registers.size())), "element"));
    unsigned copies =
        threads->registers.concat(threads->getThreads()).getKernel().size();
    if (copies)
      text += formatv("; each element is held {0} times", bit(copies));
    return text + ".";
  }
  if (!layout.buffer)
    return "It has no bit matrix: " + layout.refusal + ".";
  bool isRing = layout.shape != layout.buffer->getShape();
  return formatv("{0} of shared memory{1}.",
                 countOf(getBytes(*layout.buffer, dtype), "byte"),
                 isRing ? " a stage" : "");
}

static void addDefinition(Document &document, const AnyLayout &layout,
                          const Dtype &dtype) {
  document.addParagraph(summarize(layout, dtype));
  Document::Table notations;
  for (const Notation &notation : getNotations(layout, dtype))
    notations.rows.push_back(
        {notation.name.str(),
         notation.text.value_or("none: " + notation.refusal)});
  document.addTable(std::move(notations));
  if (layout.threads)
    document.addParagraph("The CuTe layout takes (thread, value) to a "
                          "column-major index of the elements.");
  else if (CuteSwizzle swizzle = getSwizzle(layout); !swizzle.isIdentity())
    document.addParagraph(describeUnit(swizzle, dtype.bits));
  else
    document.addParagraph("Offsets count elements of " + Twine(dtype.bits) +
                          " bits.");

  if (layout.cute && layout.shape.getRank() == 2)
    document.addParagraph(
        "The text was read as a map from coordinates to offsets; --tv reads it "
        "as a (thread, value) layout.");

  Document::Table bases = {{"index", "what each bit XORs into the coordinate"}};
  for (const auto &[name, matrix] : getMatrices(layout)) {
    std::string columns;
    for (Bits column : matrix)
      columns += printCoordinate(getStageShape(layout), column) + " ";
    bases.rows.push_back({name.str(), columns});
  }
  if (!bases.rows.empty())
    document.addTable(std::move(bases));
}

static Error addHolders(Explanation &answer, const ThreadLayout &threads,
                        Bits coordinate) {
  BitMatrix holders = threads.registers.concat(threads.getThreads());
  if (holders.getKernel().size() > kMaxListedBits)
    return makeError("cannot list more than 2^{0} holders; take a layout with "
                     "fewer replicas",
                     kMaxListedBits);
  SmallVector<Bits> indices = holders.getKernel().enumerate();
  Bits first = *holders.solve(coordinate);
  for (Bits &index : indices)
    index ^= first;
  llvm::sort(indices);

  json::Array list;
  for (Bits index : indices) {
    Bits thread = index >> threads.registers.size();
    Bits number = index & lowBits(threads.registers.size());
    Bits warp = thread / threads.getWarpSize();
    Bits lane = thread % threads.getWarpSize();
    answer.document.addBullet(
        formatv("thread {0} (warp {1}, lane {2}), register {3}", thread, warp,
                lane, number));
    list.push_back(json::Object{{"thread", thread},
                                {"warp", warp},
                                {"lane", lane},
                                {"register", number}});
  }
  answer.json["holders"] = std::move(list);
  return Error::success();
}

static Error addElement(Explanation &answer, const ShowRequest &request) {
  const AnyLayout &layout = request.layout;
  const TileShape &shape = getStageShape(layout);
  ArrayRef<int64_t> indices = *request.element;
  if (!llvm::equal(indices, shape.getExtents(), std::less()))
    return makeError("expected an element of the {0} tile, got ({1})",
                     shape.str(), joinIntegers(indices));
  Bits coordinate = shape.pack(indices);
  answer.document.addHeading("Element " + printCoordinate(shape, coordinate));
  if (layout.threads)
    if (Error error = addHolders(answer, *layout.threads, coordinate))
      return error;

  const auto &buffer = layout.threads ? request.buffer : layout.buffer;
  if (!buffer && layout.threads)
    return Error::success();
  int64_t offset = 0;
  if (buffer) {
    offset = buffer->getOffset(coordinate);
  } else {
    for (unsigned dim = shape.getRank(); dim-- > 0;)
      offset = offset * shape[dim] + indices[dim];
    offset = layout.cute->apply(offset);
  }
  int64_t byte = llvm::divideFloorSigned(offset * request.dtype.bits, 8);
  int64_t bank = llvm::mod(byte, kLineBytes) / kBankBytes;
  answer.document.addBullet(
      formatv("offset {0}, byte address {1}, bank {2}", offset, byte, bank));
  answer.json["offset"] = offset;
  answer.json["byte_address"] = byte;
  answer.json["bank"] = bank;
  return Error::success();
}

static Error addThread(Explanation &answer, const AnyLayout &layout,
                       int64_t thread) {
  if (!layout.threads)
    return makeError("a buffer's layout has no threads; if this is a CuTe "
                     "(thread, value) layout, add --tv");
  const ThreadLayout &threads = *layout.threads;
  if (thread >= threads.getNumThreads())
    return makeError("expected a thread below {0}, got {1}",
                     threads.getNumThreads(), thread);
  if (threads.registers.size() > kMaxListedBits)
    return makeError(
        "cannot list more than 2^{0} registers; take a smaller shape",
        kMaxListedBits);

  answer.document.addHeading(formatv("Thread {0} (warp {1}, lane {2})", thread,
                                     thread / threads.getWarpSize(),
                                     thread % threads.getWarpSize()));
  constexpr size_t kPerRow = 8;
  Document::Table table = {{"from register", "elements"}};
  json::Array list;
  for (Bits offset : threads.registers.enumerate()) {
    if (list.size() % kPerRow == 0)
      table.rows.push_back({std::to_string(list.size())});
    Bits coordinate = offset ^ threads.getThreads().apply(thread);
    bool isHeld = threads.shape.contains(coordinate);
    table.rows.back().push_back(
        isHeld ? printCoordinate(threads.shape, coordinate) : "none");
    list.push_back(isHeld ? json::Array(threads.shape.unpack(coordinate))
                          : json::Value(nullptr));
  }
  answer.document.addTable(std::move(table));
  answer.json["elements"] = std::move(list);
  return Error::success();
}

static void addPictures(Document &document, const ShowRequest &request) {
  const AnyLayout &layout = request.layout;
  unsigned bits = request.dtype.bits;
  if (layout.threads)
    document.addPicture(drawThreads(*layout.threads, bits, request.buffer));
  if (const auto &buffer = layout.threads ? request.buffer : layout.buffer)
    document.addPicture(drawBuffer(*buffer, bits));
  else if (!layout.threads)
    document.addPicture(drawOffsets(*layout.cute));
}

Expected<Explanation> tile::explainLayout(const ShowRequest &request) {
  const AnyLayout &layout = request.layout;
  Explanation answer = {{}, getLayoutJson(layout, request.dtype)};
  answer.document.title =
      formatv("A {0} {1} of {2}", layout.shape.str(),
              layout.threads ? "tile" : "buffer", request.dtype.name);
  addDefinition(answer.document, layout, request.dtype);
  if (request.element)
    if (Error error = addElement(answer, request))
      return error;
  if (request.thread)
    if (Error error = addThread(answer, layout, *request.thread))
      return error;
  if (request.wantsPicture)
    addPictures(answer.document, request);
  return answer;
}
