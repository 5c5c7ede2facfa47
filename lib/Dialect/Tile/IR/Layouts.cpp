//===- Layouts.cpp - Between types and layout matrices --------------------===//

#include "tile/Dialect/Tile/IR/Layouts.h"

#include "tile/Dialect/Tile/IR/TileAttrs.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace tile;

unsigned tile::getStorageBits(Type elementType) {
  if (!elementType.isIntOrFloat())
    return 64;
  unsigned width = elementType.getIntOrFloatBitWidth();
  return width <= 1 ? 8 : llvm::PowerOf2Ceil(width);
}

Attribute tile::getLayoutAttr(Type type) {
  if (auto tile = dyn_cast<RankedTensorType>(type))
    return tile.getEncoding();
  if (auto buffer = dyn_cast<SharedType>(type))
    return buffer.getLayout();
  return {};
}

Type tile::withLayout(Type type, Attribute layout) {
  auto shaped = cast<ShapedType>(type);
  if (isa<SharedType>(type))
    return SharedType::get(shaped.getShape(), shaped.getElementType(), layout);
  return RankedTensorType::get(shaped.getShape(), shaped.getElementType(),
                               layout);
}

const LayoutSpec *tile::getLayoutSpec(Attribute layout) {
  auto named = dyn_cast_if_present<LayoutAttr>(layout);
  return named ? &named.getSpec() : nullptr;
}

/// The one of `Attrs` that holds the kind of `spec`.
template <typename... Attrs>
static Attribute getAttrAmong(MLIRContext *context, const LayoutSpec &spec) {
  static_assert(sizeof...(Attrs) == std::variant_size_v<LayoutSpec::variant>);
  Attribute attr;
  ((attr =
        spec.getIf<typename Attrs::Spec>() ? Attrs::get(context, spec) : attr),
   ...);
  return attr;
}

Attribute tile::getLayoutAttr(MLIRContext *context, const LayoutSpec &spec) {
  return getAttrAmong<BlockedAttr, MmaAttr, DotOperandAttr, SliceAttr,
                      LinearAttr, SwizzledAttr, NvmmaAttr, SharedLinearAttr,
                      PaddedAttr, CuteAttr>(context, spec);
}

Attribute tile::getLayoutAttr(MLIRContext *context,
                              const ThreadLayout &layout) {
  return getLayoutAttr(context, toSpec(layout));
}

Attribute tile::getLayoutAttr(MLIRContext *context, const SharedLayout &layout,
                              unsigned elementBits) {
  return getLayoutAttr(context, toSpec(layout, elementBits));
}

static Error makeForeignLayoutError(Attribute layout, StringRef example) {
  return makeError("expected a layout such as #tile.{0}, got {1}; write one, "
                   "or leave the layout to the compiler",
                   example, layout);
}

Expected<ThreadLayout> tile::getThreadLayout(Attribute layout,
                                             ArrayRef<int64_t> shape) {
  const LayoutSpec *spec = getLayoutSpec(layout);
  if (!spec)
    return makeForeignLayoutError(layout, BlockedSpec::kName);
  if (Error error = TileShape::verify(shape))
    return error;
  return toThreadLayout(*spec, TileShape(shape));
}

ThreadLayout tile::getThreadLayout(Type type) {
  auto tile = cast<RankedTensorType>(type);
  return buildThreadLayout(cast<ThreadLayoutAttr>(tile.getEncoding()).getSpec(),
                           TileShape(tile.getShape()));
}

Expected<SharedLayout> tile::getSharedLayout(Attribute layout,
                                             ArrayRef<int64_t> shape,
                                             unsigned elementBits) {
  if (Error error = TileShape::verify(shape))
    return error;
  if (!layout)
    return SharedLayout::getDense(TileShape(shape),
                                  getRowMajorOrder(shape.size()));
  const LayoutSpec *spec = getLayoutSpec(layout);
  if (!spec)
    return makeForeignLayoutError(layout, SwizzledSpec::kName);
  return toBufferLayout(*spec, TileShape(shape), elementBits);
}

SharedLayout tile::getSharedLayout(SharedType type) {
  return llvm::cantFail(getSharedLayout(type.getLayout(), type.getShape(),
                                        getStorageBits(type.getElementType())));
}
