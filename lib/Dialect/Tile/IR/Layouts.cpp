//===- Layouts.cpp - Between types and layout matrices --------------------===//

#include "tile/Dialect/Tile/IR/Layouts.h"

#include "tile/Dialect/Tile/IR/TileAttrs.h"
#include "tile/Layout/VerifiedSpecs.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace tile;

unsigned tile::getStorageBits(Type elementType) {
  if (!elementType.isIntOrFloat())
    return 64;
  unsigned width = elementType.getIntOrFloatBitWidth();
  return width <= 1 ? 8 : llvm::PowerOf2Ceil(width);
}

bool tile::isSubByte(Type elementType) {
  return getStorageBits(elementType) < 8;
}

int64_t tile::getAllocationBytes(SharedType type) {
  int64_t bits =
      getSharedLayout(type).getSize() * getStorageBits(type.getElementType());
  // A store of part of a byte is an atomic on the word around it.
  return llvm::alignTo(bits, isSubByte(type.getElementType()) ? 32 : 8) / 8;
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

static Error makeUnknownLayoutError(Attribute layout, StringRef example) {
  return makeError("expected a layout such as #tile.{0}, got {1}; write one, "
                   "or leave the layout to the compiler",
                   example, layout);
}

/// Checks what the planners take for granted of another dialect's matrix.
static Error verifyMatrix(Attribute layout, const ThreadLayout &threads,
                          const TileShape &shape) {
  constexpr unsigned kMaxThreadBits = 10;
  unsigned numThreadBits = threads.lanes.size() + threads.warps.size();
  if (numThreadBits > kMaxThreadBits ||
      threads.registers.size() > kMaxCoordinateBits)
    return makeError("expected at most {0} thread bits and {1} register bits "
                     "from {2}, got {3} and {4}",
                     kMaxThreadBits, kMaxCoordinateBits, layout, numThreadBits,
                     threads.registers.size());
  Bits support = threads.registers.concat(threads.getThreads()).getSupport();
  if (threads.shape != shape || support > lowBits(shape.getNumBits()) ||
      !threads.coversShape())
    return makeError("expected {0} to give every element of a {1} tile to some "
                     "thread, and nothing outside it",
                     layout, shape.str());
  return Error::success();
}

Expected<ThreadLayout> tile::getThreadLayout(Attribute layout,
                                             ArrayRef<int64_t> shape) {
  const LayoutSpec *spec = getLayoutSpec(layout);
  if (!spec && !isa_and_present<ThreadLayoutAttr>(layout))
    return makeUnknownLayoutError(layout, BlockedSpec::kName);
  if (Error error = TileShape::verify(shape))
    return error;
  TileShape extents(shape);
  if (spec)
    return toThreadLayout(*spec, extents);
  Expected<ThreadLayout> threads =
      cast<ThreadLayoutAttr>(layout).getThreadLayout(extents);
  if (threads)
    if (Error error = verifyMatrix(layout, *threads, extents))
      return error;
  return threads;
}

ThreadLayout tile::getThreadLayout(Type type) {
  auto tile = cast<RankedTensorType>(type);
  if (const LayoutSpec *spec = getLayoutSpec(tile.getEncoding()))
    return buildThreadLayout(*spec, TileShape(tile.getShape()));
  return llvm::cantFail(getThreadLayout(tile.getEncoding(), tile.getShape()));
}

Expected<SharedLayout> tile::getSharedLayout(Attribute layout,
                                             ArrayRef<int64_t> shape,
                                             unsigned elementBits) {
  if (Error error = TileShape::verify(shape))
    return error;
  TileShape extents(shape);
  if (!layout)
    return SharedLayout::getDense(extents, getRowMajorOrder(shape.size()));
  if (const LayoutSpec *spec = getLayoutSpec(layout))
    return toBufferLayout(*spec, extents, elementBits);
  auto foreign = dyn_cast<SharedLayoutAttr>(layout);
  if (!foreign)
    return makeUnknownLayoutError(layout, SwizzledSpec::kName);
  Expected<SharedLayout> offsets =
      foreign.getSharedLayout(extents, elementBits);
  if (offsets && offsets->getShape() != extents)
    return makeError("expected {0} to lay out a {1} buffer, got one of {2}",
                     layout, extents.str(), offsets->getShape().str());
  return offsets;
}

SharedLayout tile::getSharedLayout(SharedType type) {
  return llvm::cantFail(getSharedLayout(type.getLayout(), type.getShape(),
                                        getStorageBits(type.getElementType())));
}
