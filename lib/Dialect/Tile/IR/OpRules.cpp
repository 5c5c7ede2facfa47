//===- OpRules.cpp - What the ops' verifiers and effects share ------------===//

#include "OpRules.h"

#include "tile/Dialect/Tile/IR/Verify.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

namespace {
struct KeepResource : SideEffects::Resource::Base<KeepResource> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(KeepResource)

  StringRef getName() final { return kKeepAttrName; }
};
} // namespace

void tile::detail::addKeepEffect(Operation *op, Effects &effects) {
  if (isKept(op))
    effects.emplace_back(MemoryEffects::Write::get(), KeepResource::get());
}

Speculation::Speculatability tile::detail::speculateIfPure(Operation *op) {
  return isMemoryEffectFree(op) ? Speculation::Speculatable
                                : Speculation::NotSpeculatable;
}

LogicalResult tile::detail::report(Operation *op, Error error) {
  if (!error)
    return success();
  return op->emitOpError(toString(std::move(error)));
}

std::string tile::detail::formatShape(ArrayRef<int64_t> shape) {
  return formatv("{0:$[x]}", llvm::iterator_range(shape));
}

std::string tile::detail::formatList(ArrayRef<int64_t> values) {
  return formatv("[{0}]", llvm::iterator_range(values));
}

/// A name without a dialect's prefix is a misspelt option, which must not be
/// ignored.
static Error verifyOptionNames(Operation *op) {
  for (NamedAttribute attribute : op->getDiscardableAttrs()) {
    StringRef name = attribute.getName();
    if (name.contains('.'))
      continue;
    SmallVector<StringRef> known;
    for (StringRef option : op->getName().getAttributeNames())
      if (option != "operandSegmentSizes")
        known.push_back(option);
    known.push_back(kKeepAttrName);
    return makeError("has no option '{0}'; expected one of: {1}", name,
                     llvm::join(known, ", "));
  }
  return Error::success();
}

Error tile::detail::verifyTilesAndOptions(Operation *op) {
  Type last;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())}) {
    for (Type type : types) {
      auto tile = dyn_cast<RankedTensorType>(type);
      if (!tile || std::exchange(last, type) == type)
        continue;
      if (Error error = verifyTile(tile, op))
        return makeError("has an invalid tile {0}: {1}",
                         Type(tile.dropEncoding()), toString(std::move(error)));
    }
  }
  return verifyOptionNames(op);
}

Error tile::detail::verifyChoice(StringRef name,
                                 std::optional<StringRef> option,
                                 ArrayRef<StringRef> choices) {
  if (!option || llvm::is_contained(choices, *option))
    return Error::success();
  return makeError("expected {0} to be \"{1}\", got \"{2}\"; leave it out to "
                   "let the compiler choose",
                   name, llvm::join(choices, "\" or \""), *option);
}

Error tile::detail::verifySameElementType(ShapedType source,
                                          ShapedType result) {
  if (source.getElementType() == result.getElementType())
    return Error::success();
  return makeError("expected {0} elements, got {1}; cast the tile with an "
                   "arith op of its own",
                   source.getElementType(), result.getElementType());
}

Error tile::detail::verifyResultShape(ShapedType source, ShapedType result,
                                      ArrayRef<int64_t> shape) {
  if (result.getShape() != shape)
    return makeError("expected the shape {0} after the arrow, got {1}; change "
                     "that type",
                     formatShape(shape), formatShape(result.getShape()));
  return verifySameElementType(source, result);
}

Error tile::detail::verifyWindow(ShapedType source, ShapedType window,
                                 ArrayRef<int64_t> offsets,
                                 ArrayRef<int64_t> steps) {
  size_t rank = source.getRank();
  if (window.getShape().size() != rank)
    return makeError("expected a window of rank {0}, got {1}; keep the "
                     "dimensions of extent 1",
                     rank, window.getRank());
  if (offsets.size() != rank)
    return makeError("expected {0} offsets, got {1}; give one for each "
                     "dimension",
                     rank, offsets.size());
  if (steps.size() != rank)
    return makeError("expected {0} steps, got {1}; give one for each dimension",
                     rank, steps.size());
  for (size_t dim = 0; dim < rank; ++dim) {
    int64_t first = offsets[dim];
    int64_t extent = source.getDimSize(dim), size = window.getDimSize(dim);
    if (steps[dim] < 1)
      return makeError("expected a step of at least 1 in dimension {0}, got "
                       "{1}; a window cannot repeat or reverse elements",
                       dim, steps[dim]);
    if (first < 0 || first >= extent ||
        size - 1 > (extent - 1 - first) / steps[dim])
      return makeError("window is out of bounds in dimension {0}: expected it "
                       "within the extent {1}, got {2} elements from offset "
                       "{3} with step {4}; move or shrink the window",
                       dim, extent, size, first, steps[dim]);
  }
  return verifySameElementType(source, window);
}

SmallVector<int64_t>
tile::detail::getStepsOrOnes(std::optional<ArrayRef<int64_t>> steps,
                             unsigned rank) {
  return steps ? SmallVector<int64_t>(*steps) : SmallVector<int64_t>(rank, 1);
}

void tile::detail::addScratchEffects(ScratchOp op, Effects &effects) {
  for (OpOperand &scratch : op.getScratchMutable()) {
    addEffect<MemoryEffects::Write>(scratch, effects);
    addEffect<MemoryEffects::Read>(scratch, effects);
  }
  addKeepEffect(op, effects);
}

Attribute tile::detail::foldSplat(Attribute source, ShapedType resultType) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(source);
  return splat ? splat.resizeSplat(resultType) : Attribute();
}

Error tile::detail::verifyDim(int64_t dim, int64_t rank) {
  if (dim >= 0 && dim < rank)
    return Error::success();
  return makeError(
      "expected a dimension from 0 to {0}, got {1}; count from the "
      "outermost",
      rank - 1, dim);
}
