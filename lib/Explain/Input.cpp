//===- Input.cpp - Reading what users paste -------------------------------===//

#include "tile/Explain/Input.h"

#include "tile/Explain/TiledCopy.h"
#include "tile/Explain/TritonDump.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/CuteText.h"
#include "tile/Layout/LayoutText.h"
#include "tile/Layout/Pieces.h"
#include "tile/Layout/PlainText.h"
#include "tile/Layout/VerifiedSpecs.h"

using namespace tile;

Expected<TileShape> tile::parseShape(StringRef text) {
  Expected<Dims> extents = parseIntegers(text);
  if (!extents)
    return extents.takeError();
  if (Error error = TileShape::verify(*extents))
    return errorAt(text.data(), "{0}", llvm::toString(std::move(error)));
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
    return errorAt(text.data(), "expected a layout without a swizzle");
  return cute->layout;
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
  if (isRing(spec, shape))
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
  Expected<SwizzledLayout> cute = parseCuteLayout(text, context.elementBits);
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
static Expected<AnyLayout> readType(StringRef text,
                                    const LayoutContext &context) {
  Expected<std::vector<DumpedType>> types = readDumpedTypes(text);
  if (!types)
    return types.takeError();
  if (types->size() != 1)
    return errorAt(text.data(), "expected one type with a layout, got {0}",
                   types->size());
  DumpedType &type = types->front();
  if (!type.layout)
    return errorAt(type.fault ? type.fault : type.text.data(), "{0}",
                   type.refusal);
  // A ring may be given the shape of a stage, and a view that of its buffer.
  const AnyLayout &layout = *type.layout;
  if (const std::optional<TileShape> &shape = context.shape;
      shape && shape->getExtents() != ArrayRef(type.shape) &&
      shape != layout.shape &&
      !(layout.buffer && shape == layout.buffer->getShape()))
    return errorAt(type.text.data(),
                   "expected a type of the shape {0}, got one of {1}; give the "
                   "layout alone to put it on another shape",
                   shape->str(), layout.shape.str());
  if (Error error = parseDtype(type.dtype).moveInto(type.layout->dtype))
    return error;
  return std::move(*type.layout);
}

Expected<AnyLayout> tile::readLayout(StringRef text,
                                     const LayoutContext &context) {
  auto mentions = [&](StringRef part) { return text.contains(part); };
  if (llvm::any_of(ArrayRef<StringRef>{"tensor<", "memdesc<", "!tile.shared<"},
                   mentions))
    return readType(text, context);
  // A space after the sign starts a comment of Python's.
  bool hasAttribute = text.count('#') > text.count("# ");
  if (!hasAttribute &&
      llvm::none_of(ArrayRef<StringRef>{"tile.", "ttg.", "triton_gpu."},
                    mentions))
    return readCute(text, context);
  Expected<LayoutSpec> spec = parseLayout(text, nullptr, context.elementBits);
  if (!spec)
    return spec.takeError();
  if (context.elementBits)
    if (Error error = checkElementWidth(*spec, *context.elementBits))
      return errorAt(text.data(), "{0}", llvm::toString(std::move(error)));
  const auto *cute = spec->getIf<CuteSpec>();
  if (!cute)
    return context.shape ? applySpec(*spec, *context.shape) : askForShape();
  LayoutContext stage = {.shape = context.shape,
                         .elementBits = context.elementBits};
  if (context.shape && isRing(*spec, *context.shape))
    stage.shape = TileShape(context.shape->getExtents().drop_front());
  Expected<AnyLayout> layout = readCute(cute->text, stage);
  if (layout && layout->buffer) {
    layout->spec = *spec;
    layout->shape = context.shape.value_or(layout->shape);
  }
  return layout;
}
