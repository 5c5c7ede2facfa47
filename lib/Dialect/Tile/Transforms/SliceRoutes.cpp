//===- SliceRoutes.cpp - Ways to slice and concatenate --------------------===//

#include "SliceRoutes.h"

#include "Queries.h"
#include "Slicing.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Dot.h"
#include "tile/Plan/Slice.h"
#include "tile/Plan/Swizzle.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

bool tile::detail::isFreeRoute(Operation *op, const FreeRoute &layouts) {
  if (auto slice = dyn_cast<ExtractSliceOp>(op))
    return matchRegisters(layouts[1], layouts[0], slice.getOffsets(),
                          slice.getSteps())
        .has_value();
  return matchConcat(ArrayRef(layouts).drop_front(), layouts[0],
                     cast<ConcatOp>(op).getDim())
      .has_value();
}

/// The route on which the larger side of `op` has the layout `whole`.
static std::optional<FreeRoute> deriveRoute(Operation *op,
                                            ArrayRef<SliceWindow> windows,
                                            const ThreadLayout &whole) {
  FreeRoute route;
  for (const SliceWindow &window : windows)
    route.push_back(restrictLayout(whole, window.shape, window.steps));
  route.insert(isa<ConcatOp>(op) ? route.begin() : route.end(), whole);
  return isFreeRoute(op, route) ? std::optional(route) : std::nullopt;
}

std::optional<FreeRoute>
tile::detail::findFreeRoute(Operation *op, unsigned index,
                            const ThreadLayout &layout) {
  SmallVector<SliceWindow, 1> windows = getWindows(op);
  bool isConcat = isa<ConcatOp>(op);
  Value large = isConcat ? op->getResult(0) : op->getOperand(0);
  ThreadLayout whole =
      isConcat == (index == 0)
          ? layout
          : extendLayout(layout, getTileShape(large), windows[0].steps);
  if (isTooLarge(whole))
    return std::nullopt;
  if (std::optional<FreeRoute> route = deriveRoute(op, windows, whole))
    return route;

  SlicePlan plan = planSlices(toSpec(whole), whole.shape, windows,
                              ReplicationLimit::get(getElementBits(large)));
  if (plan.repair == SliceRepair::Impossible)
    return std::nullopt;
  return deriveRoute(op, windows,
                     cantFail(toThreadLayout(plan.source, whole.shape)));
}

static Dims getSteps(Operation *op) {
  Dims steps(getTileShape(op->getResult(0)).getRank(), 1);
  if (auto slice = dyn_cast<ExtractSliceOp>(op))
    for (auto [dim, step] : llvm::enumerate(slice.getSteps()))
      steps[dim] = slice.getType().getDimSize(dim) > 1 ? step : 1;
  return steps;
}

/// The extents that `extents` elements cover at `steps`.
static Dims getSpans(ArrayRef<int64_t> extents, ArrayRef<int64_t> steps) {
  Dims spans;
  for (auto [extent, step] : llvm::zip_equal(extents, steps))
    spans.push_back((extent - 1) * step + 1);
  return spans;
}

Cost tile::detail::estimateSharedRoute(Operation *op,
                                       const ThreadLayout &result) {
  // A wavefront and an instruction for each word, as unaligned windows seldom
  // allow vectors, and two barriers.
  constexpr Cost kWordCost = 2, kBarriersCost = 16;
  uint64_t read = result.countLiveRegisters();
  uint64_t written = llvm::divideCeil(
      llvm::product_of(getSpans(result.shape.getExtents(), getSteps(op))),
      result.getNumThreads());
  uint64_t words = llvm::divideCeil(getElementBits(op->getResult(0)), 32);
  return kBarriersCost + kWordCost * words * (read + written);
}

namespace {
/// Builds the result of a slice or a concatenation as a grid of parts, each of
/// which is one trip through a buffer.
class SharedRoute {
public:
  SharedRoute(Operation *op, int64_t maxBytes, const Target &target);

  Value build() {
    if (isa<ConvertLayoutOp>(op) &&
        getType(whole.shape.getExtents()) != op->getResultTypes()[0])
      return {};
    return build(0, Dims(part.size()), Dims(whole.shape.getExtents()));
  }

private:
  void chooseParts(int64_t maxBytes);
  RankedTensorType getType(ArrayRef<int64_t> extents) const;
  Value build(unsigned dim, const Dims &offsets, const Dims &extents);
  Value buildPart(const Dims &offsets, const Dims &extents);
  Value allocate(const TileShape &shape, const ThreadLayout &reader);
  void store(Value tile, ArrayRef<int64_t> from, Value buffer);
  void storePieces(const Dims &offsets, Value buffer);

  Operation *op;
  const Target &target;
  ImplicitLocOpBuilder builder;
  Type elementType;
  Dims steps;
  /// The layout of the result, in which joining the parts is free.
  ThreadLayout whole;
  /// The extents of all parts but the last along each dimension.
  Dims part;
};
} // namespace

SharedRoute::SharedRoute(Operation *op, int64_t maxBytes, const Target &target)
    : op(op), target(target), builder(op->getLoc(), op),
      elementType(cast<ShapedType>(op->getResultTypes()[0]).getElementType()),
      steps(getSteps(op)), whole(getThreadLayout(op->getResultTypes()[0])),
      part(whole.shape.getExtents()) {
  chooseParts(maxBytes);
}

void SharedRoute::chooseParts(int64_t maxBytes) {
  unsigned elementBits = getStorageBits(elementType);
  Bits threads = whole.getThreads().getSupport(), dropped = 0;
  auto getHalf = [&](unsigned dim) {
    return llvm::PowerOf2Ceil(part[dim]) / 2;
  };
  // Halving a dimension between registers leaves the result's layout as it is.
  auto getMerit = [&](unsigned dim) {
    return std::tuple(part[dim] > 1,
                      !(threads & whole.shape.pack(dim, getHalf(dim))));
  };
  auto getBytes = [&] {
    return bit(TileShape(getSpans(part, steps)).getNumBits()) * elementBits / 8;
  };
  // Smaller parts would be too many.
  constexpr int64_t kMinBytes = 1024;
  while (int64_t(getBytes()) > std::max(maxBytes, kMinBytes)) {
    unsigned best = 0;
    for (unsigned dim = 1; dim < part.size(); ++dim)
      if (getMerit(dim) > getMerit(best))
        best = dim;
    part[best] = getHalf(best);
    dropped |= whole.shape.pack(best, part[best]);
  }
  if (threads & dropped)
    whole = extendLayout(
        getDefaultLayout(TileShape(part), elementBits, whole.getNumWarps()),
        whole.shape);
}

RankedTensorType SharedRoute::getType(ArrayRef<int64_t> extents) const {
  auto type = cast<RankedTensorType>(op->getResultTypes()[0]);
  ThreadLayout layout = restrictLayout(whole, TileShape(extents));
  if (haveSameRegisters(layout, getThreadLayout(type)))
    return type;
  return RankedTensorType::get(extents, elementType,
                               getLayoutAttr(op->getContext(), layout));
}

/// The window of the result at `offsets`, which is one part along each
/// dimension before `dim`.
Value SharedRoute::build(unsigned dim, const Dims &offsets,
                         const Dims &extents) {
  if (dim == part.size())
    return buildPart(offsets, extents);
  SmallVector<Value> pieces;
  Dims pieceOffsets = offsets, pieceExtents = extents;
  for (int64_t first = 0; first < extents[dim]; first += part[dim]) {
    pieceOffsets[dim] = first;
    pieceExtents[dim] = std::min(part[dim], extents[dim] - first);
    pieces.push_back(build(dim + 1, pieceOffsets, pieceExtents));
  }
  if (pieces.size() == 1)
    return pieces[0];
  return ConcatOp::create(builder, getType(extents), pieces, dim);
}

Value SharedRoute::allocate(const TileShape &shape,
                            const ThreadLayout &reader) {
  Window all = Window::getWhole(shape), read = all;
  read.shape = reader.shape;
  read.steps = steps;
  ThreadLayout writer =
      restrictLayout(getThreadLayout(op->getOperand(0).getType()), shape);
  unsigned elementBits = getStorageBits(elementType);
  SharedLayout layout = synthesizeSwizzle(
      shape, elementBits,
      {{writer, all, Direction::Store}, {reader, read, Direction::Load}},
      target);
  return AllocOp::create(
      builder,
      SharedType::get(shape.getExtents(), elementType,
                      getLayoutAttr(op->getContext(), layout, elementBits)));
}

void SharedRoute::store(Value tile, ArrayRef<int64_t> from, Value buffer) {
  auto store = LocalStoreOp::create(builder, tile, buffer);
  if (getTileShape(tile) != getTileShape(buffer))
    store.setFrom(from);
}

/// Fills `buffer` with the window of a concatenation at `offsets`.
void SharedRoute::storePieces(const Dims &offsets, Value buffer) {
  unsigned dim = cast<ConcatOp>(op).getDim();
  TileShape shape = getTileShape(buffer);
  for (auto [piece, window] :
       llvm::zip_equal(op->getOperands(), getWindows(op))) {
    int64_t first = std::max(offsets[dim], window.offsets[dim]);
    int64_t end = std::min(offsets[dim] + shape[dim],
                           window.offsets[dim] + window.shape[dim]);
    if (first >= end)
      continue;
    Dims extents(shape.getExtents()), inBuffer(extents.size()), from = offsets;
    extents[dim] = end - first;
    inBuffer[dim] = first - offsets[dim];
    from[dim] = first - window.offsets[dim];
    store(piece, from,
          createSubview(builder, op->getLoc(), buffer, inBuffer, extents));
  }
}

Value SharedRoute::buildPart(const Dims &offsets, const Dims &extents) {
  RankedTensorType type = getType(extents);
  Dims spans = getSpans(extents, steps);
  Value buffer = allocate(TileShape(spans), getThreadLayout(type));
  if (isa<ConcatOp>(op)) {
    storePieces(offsets, buffer);
  } else {
    auto slice = dyn_cast<ExtractSliceOp>(op);
    Dims from = slice ? Dims(slice.getOffsets()) : Dims(offsets.size());
    for (auto [dim, offset] : llvm::enumerate(offsets))
      from[dim] += offset * steps[dim];
    store(op->getOperand(0), from, buffer);
  }
  if (spans != extents) {
    auto view =
        SubviewOp::create(builder, SharedType::get(extents, elementType),
                          buffer, Dims(extents.size()));
    view.setStep(ArrayRef<int64_t>(steps));
    buffer = view;
  }
  return LocalLoadOp::create(builder, type, buffer);
}

Value tile::detail::buildSharedRoute(Operation *op, int64_t maxBytes,
                                     const Target &target) {
  return SharedRoute(op, maxBytes, target).build();
}
