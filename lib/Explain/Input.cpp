//===- Input.cpp - Reading what users paste -------------------------------===//

#include "tile/Explain/Input.h"

#include "tile/Explain/Document.h"
#include "tile/Explain/TiledCopy.h"
#include "tile/Explain/TritonDump.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/CuteText.h"
#include "tile/Layout/LayoutText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace tile;

char SourceError::ID;

static size_t countCharacters(StringRef text) {
  // Further bytes of a UTF-8 character start with the bits 10.
  return llvm::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

SourceError::SourceError(StringRef name, StringRef text, const char *position,
                         const Twine &message)
    : message(message.str()) {
  constexpr size_t kContext = 160;
  StringRef before = text.take_front(position - text.data());
  StringRef after = text.drop_front(before.size());
  size_t line = before.count('\n') + 1;
  before = before.substr(before.rfind('\n') + 1);
  before.consume_front("\xEF\xBB\xBF");
  place = formatv("{0}:{1}:{2}", name, line, countCharacters(before) + 1);
  before = before.take_back(kContext);
  after = after.take_front(kContext).split('\n').first.rtrim();
  excerpt = (before + after + "\n").str() +
            std::string(countCharacters(before), ' ') + "^";
}

void SourceError::log(llvm::raw_ostream &os) const {
  os << makePrintable(place + ": error: " + message + "\n" + excerpt);
}

Error tile::placeError(Error error, StringRef name, StringRef text) {
  return llvm::handleErrors(
      std::move(error), [&](const LayoutTextError &fault) -> Error {
        const char *position = fault.getPosition();
        if (position < text.begin() || position > text.end())
          position = text.begin();
        return llvm::make_error<SourceError>(name, text, position,
                                             fault.message());
      });
}

Error tile::errorAt(StringRef rest, const Twine &message) {
  return llvm::make_error<LayoutTextError>(rest.data(), message);
}

Expected<Dims> tile::parseIntegers(StringRef text) {
  StringRef rest = text.trim();
  if ((rest.starts_with('(') && rest.ends_with(')')) ||
      (rest.starts_with('[') && rest.ends_with(']')))
    rest = rest.drop_front().drop_back().rtrim(", ");
  Dims integers;
  do {
    rest = rest.ltrim();
    rest.consume_front("_");
    StringRef start = rest;
    if (rest.consumeInteger(10, integers.emplace_back()) || integers.back() < 0)
      return errorAt(start, "expected a whole number below 2^63, as in 256x128 "
                            "or 256,128");
    rest = rest.ltrim();
  } while (rest.consume_front_insensitive("x") || rest.consume_front(",") ||
           rest.consume_front("×"));
  if (!rest.empty())
    return errorAt(rest, "expected 'x' or ',' between numbers");
  return integers;
}

Expected<TileShape> tile::parseShape(StringRef text) {
  Expected<Dims> extents = parseIntegers(text);
  if (!extents)
    return extents.takeError();
  if (Error error = TileShape::verify(*extents))
    return errorAt(text, llvm::toString(std::move(error)));
  return TileShape(*extents);
}

Expected<CuteLayout> tile::parseCuteOrShape(StringRef text) {
  if (std::optional<TileShape> shape =
          llvm::expectedToOptional(parseShape(text))) {
    SmallVector<CuteLeaf> leaves;
    for (int64_t extent : shape->getExtents())
      leaves.push_back({extent, 1});
    return CuteLayout::getFlat(leaves).getColumnMajor();
  }
  Expected<SwizzledLayout> cute = parseCuteLayout(text);
  if (!cute)
    return cute.takeError();
  if (!cute->isPlain())
    return errorAt(text, "expected a layout without a swizzle");
  return cute->layout;
}

Dtype Dtype::getOfWidth(unsigned bits) {
  return bits == Dtype().bits ? Dtype()
                              : Dtype{"i" + std::to_string(bits), bits};
}

static std::optional<Dtype> getIntegerType(StringRef name) {
  for (StringRef prefix : {"uint", "int", "ui", "si", "i", "u", "s", "b"}) {
    unsigned bits;
    if (name.starts_with(prefix) &&
        !name.drop_front(prefix.size()).rtrim('b').getAsInteger(10, bits) &&
        llvm::isPowerOf2_32(bits) && bits <= 128)
      return Dtype{"i" + std::to_string(bits), bits == 1 ? 8 : bits};
  }
  return std::nullopt;
}

Expected<Dtype> tile::parseDtype(StringRef text) {
  StringRef written = text.trim();
  if (!llvm::json::isUTF8(written))
    return errorAt(written, "expected the name of an element type");
  if (written.starts_with("!tt.ptr<"))
    return Dtype{written.str(), 64};
  std::string lower = written.substr(written.find_last_of(".:") + 1).lower();
  StringRef name = lower;
  name.consume_back("_t");
  name.consume_front("__");
  name.consume_front("nv_");
  std::optional<Dtype> type =
      llvm::StringSwitch<std::optional<Dtype>>(name)
          .Cases({"f16", "fp16", "float16", "half"}, Dtype{"f16", 16})
          .Cases({"bf16", "bfloat16"}, Dtype{"bf16", 16})
          .Cases({"f32", "fp32", "float32", "float"}, Dtype{"f32", 32})
          .Cases({"tf32", "tfloat32"}, Dtype{"tf32", 32})
          .Cases({"f64", "fp64", "float64", "double"}, Dtype{"f64", 64})
          .Case("bool", Dtype{"i1", 8})
          .Case("int", Dtype{"i32", 32})
          .Case("index", Dtype{"index", 64})
          .Default(getIntegerType(name));
  if (type)
    return *type;
  for (StringRef prefix :
       {"f8", "fp8", "float8", "e4m3", "e5m2", "float_e4m3", "float_e5m2"})
    if (name.starts_with(prefix))
      return Dtype{written.str(), 8};
  for (StringRef prefix : {"f4", "fp4", "float4_", "e2m1", "float_e2m1"})
    if (name.starts_with(prefix))
      return Dtype{written.str(), 4};
  return errorAt(written, "unknown element type '" + written +
                              "'; expected one such as f16, bf16, f32, tf32, "
                              "f8E4M3FN, i8 or i4");
}

Expected<AnyLayout> tile::applySpec(const LayoutSpec &spec,
                                    const TileShape &shape) {
  AnyLayout layout = {shape, spec};
  if (!spec.isShared()) {
    if (Error error = toThreadLayout(spec, shape).moveInto(layout.threads))
      return error;
    return layout;
  }
  if (const auto *nvmma = spec.getIf<NvmmaSpec>())
    layout.dtype = Dtype::getOfWidth(nvmma->elementBitWidth);
  ArrayRef<int64_t> stage = shape.getExtents();
  if (std::optional<unsigned> rank = spec.getRank(); rank == stage.size() - 1)
    stage = stage.drop_front();
  if (Error error =
          toSharedLayout(spec, TileShape(stage)).moveInto(layout.buffer))
    return error;
  return layout;
}

static Error askForShape() {
  return makeError("this layout needs a shape; add one such as --shape 64x64");
}

static Expected<AnyLayout> applyCuteThreads(const SwizzledLayout &cute,
                                            const LayoutContext &context) {
  AnyLayout layout;
  if (context.values) {
    if (!cute.isPlain())
      return makeError("expected a thread layout without a swizzle, got {0}",
                       cute.str());
    Expected<TiledValues> tiled = tileValues(cute.layout, *context.values);
    if (!tiled)
      return tiled.takeError();
    if (Error error = repeatThreads(*tiled, context.shape.value_or(tiled->tile),
                                    context.warpSize)
                          .moveInto(layout.threads))
      return error;
  } else if (!context.shape) {
    return askForShape();
  } else if (Error error =
                 toThreadLayout(cute, *context.shape, context.warpSize)
                     .moveInto(layout.threads)) {
    return error;
  }
  layout.shape = layout.threads->shape;
  return layout;
}

static Expected<AnyLayout> readCute(StringRef text,
                                    const LayoutContext &context) {
  Expected<SwizzledLayout> cute = parseCuteLayout(text);
  if (!cute)
    return cute.takeError();
  if (context.isThreadValue || context.values)
    return applyCuteThreads(*cute, context);

  Dims own;
  for (const CuteLayout &mode : cute->layout.getModes())
    own.push_back(mode.getSize());
  if (!context.shape)
    if (Error error = TileShape::verify(own))
      return error;
  AnyLayout layout = {context.shape ? *context.shape : TileShape(own)};
  layout.cute = *cute;
  if (std::optional<unsigned> bits =
          llvm::cantFail(parseCuteOperand(text)).elementBits)
    layout.dtype = Dtype::getOfWidth(*bits);
  if (Error error =
          toSharedLayout(*cute, layout.shape).moveInto(layout.buffer)) {
    // On its own shape, any layout is still a table of values.
    if (layout.shape.getExtents() != ArrayRef(own))
      return error;
    layout.refusal = llvm::toString(std::move(error));
  }
  return layout;
}

/// Reads a whole tensor or buffer type, which brings its shape along.
static Expected<AnyLayout> readType(StringRef text) {
  Expected<std::vector<DumpedType>> types = readDumpedTypes(text);
  if (!types)
    return types.takeError();
  if (types->size() != 1)
    return errorAt(text, "expected one type with a layout, got " +
                             Twine(types->size()));
  DumpedType &type = types->front();
  if (!type.layout)
    return errorAt(type.text, type.refusal);
  if (Error error = parseDtype(type.dtype).moveInto(type.layout->dtype))
    return error;
  return std::move(*type.layout);
}

Expected<AnyLayout> tile::readLayout(StringRef text,
                                     const LayoutContext &context) {
  auto mentions = [&](StringRef part) { return text.contains(part); };
  if (llvm::any_of(ArrayRef<StringRef>{"tensor<", "memdesc<", "!tile.shared<"},
                   mentions))
    return readType(text);
  if (llvm::none_of(ArrayRef<StringRef>{"#", "tile.", "ttg.", "triton_gpu."},
                    mentions))
    return readCute(text, context);
  Expected<LayoutSpec> spec = parseLayout(text);
  if (!spec)
    return spec.takeError();
  if (context.shape)
    return applySpec(*spec, *context.shape);
  if (const auto *cute = spec->getIf<CuteSpec>())
    return readCute(cute->text, {});
  return askForShape();
}
